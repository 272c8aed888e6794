#include "passes/deallocate/effects/Declarations.h"

#include "passes/deallocate/effects/BufferEffects.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace pipeline_run::deallocate {

/// In the order of `Effect`.
static constexpr std::array<StringLiteral, 10> effectNames = {
    "read",    "write",  "alloc",     "free",  "view",
    "capture", "manual", "runs-once", "loops", "none"};

bool Declaration::has(Effect effect, std::optional<unsigned> position) const {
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
  Declaration::Entry entry{static_cast<Effect>(found - effectNames.begin())};
  if (!text.contains(':'))
    return entry;
  if (entry.effect >= Effect::Manual)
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
  if (declaration.has(Effect::None) && declaration.entries.size() > 1)
    return fail("'none' cannot be combined with another effect");
  if (declaration.has(Effect::RunsOnce) && declaration.has(Effect::Loops))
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
      bool onResult = effect == Effect::Alloc;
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

/// The declaration that says what is assumed about `op` without one.
static std::string assumedEffects(Operation *op) {
  SmallVector<StringRef> words;
  if (llvm::any_of(op->getOperands(), isBuffer))
    words = {"read", "write"};
  if (op->getNumRegions() != 0)
    words.push_back("loops");
  std::string text =
      "[" + (words.empty() ? "none" : llvm::join(words, ", ")) + "]";
  if (llvm::any_of(op->getResults(), isBuffer))
    text += "  # its result is never freed: say 'alloc' if it is a new "
            "buffer, or 'view'";
  return text;
}

void reportUndeclared(ArrayRef<Operation *> ops, bool asError) {
  llvm::MapVector<OperationName, Operation *> firstOfKind;
  for (Operation *op : ops)
    firstOfKind.try_emplace(op->getName(), op);
  if (firstOfKind.empty())
    return;

  Location loc = ops.front()->getLoc();
  InFlightDiagnostic diagnostic = asError ? emitError(loc) : emitWarning(loc);
  diagnostic << "unknown memory effects: ";
  llvm::interleaveComma(firstOfKind, diagnostic, [&](auto &entry) {
    diagnostic << "'" << entry.first << "'";
  });
  if (!asError)
    diagnostic << "; assuming that each reads and writes its buffers while it "
                  "runs, and that its results may alias them";
  Diagnostic &remedy = diagnostic.attachNote();
  remedy << "declare what they do in the options of 'deallocate':\n  effects:";
  for (auto [name, op] : firstOfKind)
    remedy << "\n    " << name << ": " << assumedEffects(op);
  for (auto [name, op] : llvm::drop_begin(firstOfKind))
    diagnostic.attachNote(op->getLoc()) << "first use of '" << name << "'";
}

} // namespace pipeline_run::deallocate
