#include "core/authoring/fix/Fixes.h"

#include "core/authoring/fix/StepEdits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace pipeline_run;

/// The names between single quotes in a message.
static SmallVector<StringRef> quotedNames(StringRef message) {
  SmallVector<StringRef> names;
  bool isQuoted = false;
  for (StringRef part : llvm::split(message, '\''))
    if (std::exchange(isQuoted, !isQuoted) && !part.empty())
      names.push_back(part);
  return names;
}

/// Whether `typo` is so near to `name` that nothing else can be meant: it
/// differs in case and in `_` for `-`, and by one slip, or by two in a long
/// name. Another number, or another file, is always another thing.
static bool isSlipOfTheHand(StringRef typo, StringRef name) {
  auto normalize = [](StringRef word) {
    std::string text = word.lower();
    std::ranges::replace(text, '_', '-');
    return text;
  };
  auto digitsOf = [](StringRef word) {
    return llvm::to_vector(llvm::make_filter_range(word, llvm::isDigit));
  };
  std::string a = normalize(typo), b = normalize(name);
  StringRef extension = llvm::sys::path::extension(name);
  if (digitsOf(a) != digitsOf(b) ||
      llvm::is_contained({".yaml", ".yml", ".json", ".mlir"}, extension))
    return false;
  unsigned slips = StringRef(a).edit_distance(b);
  bool isSwap = slips == 2 && std::ranges::is_permutation(a, b);
  if (slips <= 1 || isSwap)
    return true;
  // Two letters may be all of a dialect's name: `convert-tt-to-llvm`.
  auto [typed, meant] = std::pair(llvm::to_vector(llvm::split(a, '-')),
                                  llvm::to_vector(llvm::split(b, '-')));
  return slips == 2 && b.size() >= 8 &&
         (typed.size() != meant.size() ||
          llvm::all_of(llvm::zip(typed, meant), [](const auto &words) {
            auto [x, y] = words;
            return x.edit_distance(y) < 2 || y.size() >= 8;
          }));
}

/// The first `word` from `offset` on that is no part of a longer one.
static size_t findWholeWord(StringRef text, StringRef word, size_t offset) {
  auto continuesWord = [&](size_t at) {
    return at < text.size() &&
           (llvm::isAlnum(text[at]) || text[at] == '_' || text[at] == '-');
  };
  size_t at = text.find(word, offset);
  while (at != StringRef::npos && ((at > offset && continuesWord(at - 1)) ||
                                   continuesWord(at + word.size())))
    at = text.find(word, at + 1);
  return at;
}

/// Every layer reports an unknown name alike: the message holds it, in quotes
/// or as its last word, and `didYouMean` words a note.
static void proposeRespellings(const Draft &draft, size_t index,
                               std::vector<Fix> &fixes) {
  const Diagnostic &diagnostic = draft.diagnostics[index];
  std::optional<size_t> offset = draft.offsetOf(diagnostic);
  StringRef message = diagnostic.message;
  SmallVector<StringRef> suspects = quotedNames(message);
  suspects.push_back(message.rsplit(' ').second.trim("'\""));
  auto propose = [&](StringRef typo, StringRef name, bool isCertain) {
    if (size_t at = findWholeWord(draft.source->text(), typo, *offset);
        at != StringRef::npos)
      fixes.push_back({index,
                       ("change '" + typo + "' to '" + name + "'").str(),
                       {{at, at + typo.size(), name.str()}},
                       isCertain,
                       /*isRespelling=*/true});
  };
  for (const Diagnostic &note : diagnostic.notes) {
    // A contract says this of a pass that only has a new name.
    if (StringRef text = note.message;
        offset && text.consume_front("it was renamed `")) {
      auto [name, more] = text.split('`');
      propose(suspects.front(), name, more.empty());
    }
    if (!offset || !note.message.starts_with("did you mean"))
      continue;
    SmallVector<StringRef> names = quotedNames(note.message);
    for (StringRef name : names) {
      auto distance = [&](StringRef word) {
        return word == name || word.empty()
                   ? UINT_MAX
                   : word.edit_distance_insensitive(name) *
                         !name.contains_insensitive(word);
      };
      StringRef typo = *llvm::min_element(
          suspects, [&](auto a, auto b) { return distance(a) < distance(b); });
      if (distance(typo) != UINT_MAX)
        propose(typo, name, names.size() == 1 && isSlipOfTheHand(typo, name));
    }
  }
}

std::vector<Fix> pipeline_run::proposeFixes(const Draft &draft) {
  std::vector<Fix> fixes;
  for (size_t index = 0; index < draft.diagnostics.size(); ++index)
    proposeRespellings(draft, index, fixes);
  for (const Remedy &remedy : draft.report.remedies)
    if (std::optional replacements = spellEdits(remedy.edits, draft);
        replacements && !replacements->empty() &&
        remedy.diagnostic < draft.diagnostics.size())
      fixes.push_back({remedy.diagnostic, remedy.text, std::move(*replacements),
                       remedy.isCertain, /*isRespelling=*/false});
  return fixes;
}

static bool hasCured(const Fix &fix, const Draft &before, const Draft &after) {
  const Diagnostic &old = before.diagnostics[fix.diagnostic];
  if (fix.isRespelling)
    return after.recipe &&
           llvm::none_of(after.diagnostics, [&](const Diagnostic &other) {
             return other.file == old.file && other.line == old.line &&
                    other.column == old.column &&
                    (other.message == old.message ||
                     other.message.starts_with("the key"));
           });
  auto severityOf = [](const Draft &draft) {
    return std::pair(draft.count(Severity::Error),
                     draft.count(Severity::Warning));
  };
  return after.plan && severityOf(after) < severityOf(before);
}

std::vector<Diagnostic>
pipeline_run::applyCertainFixes(StringRef path, EditedText &file,
                                const DraftContext &context) {
  // A fix moves the text under the others, so they are proposed anew each time.
  constexpr size_t maxFixes = 1000;
  std::vector<Diagnostic> remarks;
  auto draft = std::make_unique<Draft>(path, file.text(), context);
  auto tryOut = [&](const Fix &fix) {
    if (!fix.isCertain)
      return false;
    EditedText edited = file;
    edited.apply(fix.replacements);
    auto next = std::make_unique<Draft>(path, edited.text(), context);
    if (!hasCured(fix, *draft, *next))
      return false;
    size_t offset = draft->offsetOf(draft->diagnostics[fix.diagnostic])
                        .value_or(fix.replacements.front().begin);
    remarks.push_back(
        Diagnostic::at({draft->source, offset}, Severity::Remark, fix.title));
    file = std::move(edited);
    draft = std::move(next);
    return true;
  };
  while (remarks.size() < maxFixes &&
         llvm::any_of(proposeFixes(*draft), tryOut))
    continue;
  return remarks;
}
