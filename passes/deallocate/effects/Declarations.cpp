#include "passes/deallocate/effects/Declarations.h"

#include "passes/analysis/Views.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace pipeline_run::deallocate {

/// In the order of `DeclaredEffect`.
static constexpr std::array<StringLiteral, 10> effectNames = {
    "read",    "write",  "alloc",     "free",  "view",
    "capture", "manual", "runs-once", "loops", "none"};

bool Declaration::has(DeclaredEffect effect,
                      std::optional<unsigned> position) const {
  return llvm::any_of(entries, [&](const Entry &entry) {
    return entry.effect == effect &&
           (!entry.position || entry.position == position);
  });
}

static FailureOr<Declaration::Entry>
parseEntry(StringRef text, Declarations::ErrorHandler fail) {
  auto [name, position] = text.trim().split(':');
  const auto *found = llvm::find(effectNames, name);
  if (found == effectNames.end())
    return fail("unknown effect '" + name + "'; the effects are " +
                llvm::join(effectNames, ", "));
  Declaration::Entry entry{
      static_cast<DeclaredEffect>(found - effectNames.begin())};
  if (!text.contains(':'))
    return entry;
  if (entry.effect >= DeclaredEffect::Manual)
    return fail("'" + name + "' describes the whole op and takes no position");
  if (position.trim().getAsInteger(10, entry.position.emplace()))
    return fail("expected an operand or result number after '" + name + ":'");
  return entry;
}

static FailureOr<Declaration>
parseDeclaration(StringRef text, Declarations::ErrorHandler fail) {
  Declaration declaration;
  for (StringRef word : llvm::split(text, '+')) {
    FailureOr<Declaration::Entry> entry = parseEntry(word, fail);
    if (failed(entry))
      return failure();
    declaration.entries.push_back(*entry);
  }
  if (declaration.has(DeclaredEffect::None) && declaration.entries.size() > 1)
    return fail("'none' cannot be combined with another effect");
  if (declaration.has(DeclaredEffect::RunsOnce) &&
      declaration.has(DeclaredEffect::Loops))
    return fail("'runs-once' and 'loops' exclude each other");
  return declaration;
}

FailureOr<Declarations> Declarations::parse(ArrayRef<std::string> entries,
                                            ErrorHandler fail) {
  Declarations declarations;
  for (StringRef entry : entries) {
    auto [key, effects] = entry.split('=');
    StringRef name = key.trim();
    auto failHere = [&](const Twine &message) {
      return fail("in the effects of '" + name + "': " + message);
    };
    if (!name.contains('.'))
      return failHere("expected an op's full name, such as 'dev.sample'");
    if (effects.trim().empty())
      return failHere("no effect is given; write 'none' if the op has none");
    FailureOr<Declaration> declaration = parseDeclaration(effects, failHere);
    if (failed(declaration))
      return failure();
    if (!declarations.byName.try_emplace(name, *declaration).second)
      return failHere("the op is declared twice");
  }
  return declarations;
}

const Declaration *Declarations::find(Operation *op) const {
  auto found = byName.find(op->getName().getStringRef());
  return found == byName.end() ? nullptr : &found->second;
}

LogicalResult Declarations::verifyAgainst(Operation *root) const {
  if (byName.empty())
    return success();
  bool valid = true;
  root->walk([&](Operation *op) {
    const Declaration *declaration = find(op);
    if (!declaration)
      return;
    for (auto [effect, position] : declaration->entries) {
      bool onResult = effect == DeclaredEffect::Alloc;
      ValueRange values = onResult ? ValueRange(op->getResults())
                                   : ValueRange(op->getOperands());
      if (!position ||
          (*position < values.size() && isBuffer(values[*position])))
        continue;
      valid = false;
      emitError(op->getLoc())
          << "'" << op->getName() << "' is declared with '"
          << effectNames[static_cast<size_t>(effect)] << ":" << *position
          << "', but has no buffer as " << (onResult ? "result " : "operand ")
          << *position << "; positions count all "
          << (onResult ? "results" : "operands") << ", from 0";
    }
  });
  return success(valid);
}

} // namespace pipeline_run::deallocate
