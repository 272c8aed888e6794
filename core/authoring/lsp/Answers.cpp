#include "core/authoring/lsp/Answers.h"

#include "core/authoring/fix/Fixes.h"
#include "core/authoring/lsp/Vocabulary.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace pipeline_run;

//===----------------------------------------------------------------------===//
// Positions
//===----------------------------------------------------------------------===//

/// How many UTF-16 code units start at this byte of UTF-8.
static int codeUnitsOf(unsigned char byte) {
  return (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1;
}

static lsp::Position toPosition(unsigned line, StringRef before) {
  int units = 0;
  for (char byte : before)
    units += codeUnitsOf(byte);
  return {int(line) - 1, units};
}

static lsp::Position toPosition(const Place &place) {
  return toPosition(
      place.line(),
      place.source->lineText(place.line()).take_front(place.column() - 1));
}

static lsp::Range toRange(const SourcePtr &source, size_t begin, size_t end) {
  return {toPosition({source, begin}), toPosition({source, end})};
}

static size_t toOffset(const Source &source, lsp::Position position) {
  StringRef text = source.text();
  if (position.line < 0 ||
      unsigned(position.line) >= source.lineOf(text.size()))
    return text.size();
  StringRef line = source.lineText(position.line + 1);
  size_t column = 0;
  for (int units = 0; column < line.size() && (units < position.character ||
                                               !codeUnitsOf(line[column]));)
    units += codeUnitsOf(line[column++]);
  return line.data() - text.data() + column;
}

static std::optional<lsp::Location> toLocation(StringRef path,
                                               lsp::Position position) {
  llvm::SmallString<256> absolute(path);
  if (path.empty() || llvm::sys::fs::make_absolute(absolute))
    return std::nullopt;
  llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  std::optional uri =
      llvm::expectedToOptional(lsp::URIForFile::fromFile(absolute));
  return uri ? std::optional(lsp::Location(*uri, position)) : std::nullopt;
}

//===----------------------------------------------------------------------===//
// Findings
//===----------------------------------------------------------------------===//

/// A diagnostic has only a start. It is shown on the word there, or else on the
/// rest of the line.
static lsp::Range rangeOfFinding(const SourcePtr &source, size_t offset) {
  StringRef line = source->text().substr(offset).split('\n').first.rtrim();
  StringRef word = line.take_until([](char c) {
    return llvm::isSpace(c) || StringRef(":,{}[]()\"'=").contains(c);
  });
  return toRange(source, offset, offset + (word.empty() ? line : word).size());
}

static lsp::Diagnostic toFinding(const Diagnostic &diagnostic,
                                 const Draft &draft) {
  lsp::Diagnostic finding;
  finding.source = "pipeline-run";
  finding.severity = diagnostic.severity == Severity::Error
                         ? lsp::DiagnosticSeverity::Error
                     : diagnostic.severity == Severity::Warning
                         ? lsp::DiagnosticSeverity::Warning
                         : lsp::DiagnosticSeverity::Information;
  std::vector<lsp::DiagnosticRelatedInformation> related;
  auto relate = [&](const Diagnostic &part) {
    // Only a built-in recipe or the command line has no absolute path here.
    bool isRelative = !llvm::sys::path::is_absolute(part.file);
    StringRef before = StringRef(part.sourceLine).take_front(part.column - 1);
    if (std::optional location =
            isRelative ? std::nullopt
                       : toLocation(part.file, toPosition(part.line, before)))
      related.emplace_back(*location, validUTF8(part.message));
  };
  auto withPlace = [&](const Diagnostic &part) {
    if (part.file.empty() || draft.offsetOf(part))
      return part.message;
    return (llvm::sys::path::filename(part.file) + ":" + Twine(part.line) +
            ": " + part.message)
        .str();
  };

  // A finding in another file is shown at the include, which its last note on
  // this file names.
  std::optional<size_t> offset = draft.offsetOf(diagnostic);
  bool isElsewhere = !offset;
  if (isElsewhere)
    relate(diagnostic);
  std::string message = withPlace(diagnostic);
  for (const Diagnostic &note : diagnostic.notes) {
    if (isElsewhere && draft.offsetOf(note))
      offset = draft.offsetOf(note);
    message += "\n" + withPlace(note);
    relate(note);
  }
  finding.message = validUTF8(message);
  finding.range = rangeOfFinding(draft.source, offset.value_or(0));
  if (!related.empty())
    finding.relatedInformation = std::move(related);
  return finding;
}

std::vector<lsp::Diagnostic>
pipeline_run::listFindings(const Document &document) {
  std::vector<lsp::Diagnostic> findings;
  for (const Diagnostic &diagnostic : document.draft().diagnostics)
    findings.push_back(toFinding(diagnostic, document.draft()));
  return findings;
}

std::vector<lsp::CodeAction>
pipeline_run::listQuickFixes(const Document &document,
                             const lsp::CodeActionParams &where) {
  const Draft &draft = document.draft();
  std::vector<lsp::CodeAction> actions;
  for (const Fix &fix : proposeFixes(draft)) {
    lsp::Diagnostic finding =
        toFinding(draft.diagnostics[fix.diagnostic], draft);
    if (finding.range.start.line < where.range.start.line ||
        finding.range.start.line > where.range.end.line)
      continue;
    lsp::CodeAction &action = actions.emplace_back();
    action.title = llvm::toUpper(fix.title.front()) + fix.title.substr(1);
    action.kind = "quickfix";
    action.diagnostics = std::vector{finding};
    action.isPreferred = fix.isCertain;
    auto &edits =
        action.edit.emplace().changes[where.textDocument.uri.uri().str()];
    for (const Replacement &change : fix.replacements)
      edits.push_back(
          {toRange(draft.source, change.begin, change.end), change.text});
  }
  return actions;
}

std::vector<lsp::InlayHint>
pipeline_run::listDialectHints(const Document &document, lsp::Range range) {
  const Draft &draft = document.draft();
  // Of the steps on one line, or under one include, the last counts.
  std::map<unsigned, const DialectsLeft *> lines;
  for (const Step &step :
       draft.plan ? ArrayRef(draft.plan->steps) : ArrayRef<Step>()) {
    std::optional<size_t> offset = draft.offsetOf(step);
    auto left = draft.report.dialectsAfter.find(&step);
    if (offset && left != draft.report.dialectsAfter.end())
      lines[draft.source->lineOf(*offset)] = &left->second;
  }

  std::vector<lsp::InlayHint> hints;
  for (auto [line, left] : lines) {
    lsp::Position end = toPosition(line, draft.source->lineText(line).rtrim());
    if (left->names.empty() || end.line < range.start.line ||
        end.line > range.end.line)
      continue;
    lsp::InlayHint &hint = hints.emplace_back(lsp::InlayHintKind::Type, end);
    hint.label =
        "→ " + llvm::join(left->names, " ") + (left->mayHoldOthers ? " …" : "");
    hint.paddingLeft = true;
  }
  return hints;
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

static Vocabulary vocabularyAt(const Document &document,
                               lsp::Position position) {
  return {document.draft(), toOffset(*document.draft().source, position),
          document.parameters(), document.context()};
}

static lsp::CompletionItemKind iconOf(Term::Kind kind) {
  switch (kind) {
  case Term::Kind::Pass:
    return lsp::CompletionItemKind::Function;
  case Term::Kind::Key:
    return lsp::CompletionItemKind::Keyword;
  case Term::Kind::Option:
    return lsp::CompletionItemKind::Property;
  case Term::Kind::Value:
    return lsp::CompletionItemKind::Value;
  case Term::Kind::Parameter:
    return lsp::CompletionItemKind::Variable;
  case Term::Kind::Recipe:
    return lsp::CompletionItemKind::Module;
  case Term::Kind::File:
    return lsp::CompletionItemKind::File;
  }
  llvm_unreachable("unknown kind of term");
}

lsp::CompletionList pipeline_run::complete(const Document &document,
                                           lsp::Position position) {
  const SourcePtr &source = document.draft().source;
  Vocabulary vocabulary = vocabularyAt(document, position);
  lsp::CompletionList list;
  if (toOffset(*source, position) < vocabulary.begin)
    return list;
  StringRef next = source->text().substr(vocabulary.end).ltrim("\"'");
  bool hasSuffix = next.starts_with(":") || next.starts_with("=");
  bool isQuoted = source->text().substr(vocabulary.end).starts_with("\"");
  for (const Term &term : vocabulary.terms) {
    lsp::CompletionItem &item =
        list.items.emplace_back(validUTF8(term.name), iconOf(term.kind));
    item.detail = term.detail;
    if (!term.summary.empty())
      item.documentation = {lsp::MarkupKind::PlainText, term.summary};
    bool addsSuffix = !hasSuffix && !(isQuoted && term.suffix == ": ");
    item.textEdit = {toRange(source, vocabulary.begin, vocabulary.end),
                     item.label + (addsSuffix ? term.suffix : "")};
  }
  return list;
}

std::optional<lsp::Hover> pipeline_run::hover(const Document &document,
                                              lsp::Position position) {
  Vocabulary vocabulary = vocabularyAt(document, position);
  if (!vocabulary.current)
    return std::nullopt;
  lsp::Hover answer(
      toRange(document.draft().source, vocabulary.begin, vocabulary.end));
  answer.contents.value = validUTF8(
      describeTerm(*vocabulary.current, document.draft(), document.context()));
  return answer.contents.value.empty() ? std::nullopt : std::optional(answer);
}

/// An editor can open only a file, so a built-in recipe gets a copy.
static std::string copyBuiltIn(const Source &source) {
  llvm::SmallString<256> path;
  if (!llvm::sys::path::cache_directory(path))
    return "";
  llvm::sys::path::append(path, "pipeline-run", "built-in", source.name());
  Diagnostics ignored(llvm::nulls());
  if (succeeded(createFolder(llvm::sys::path::parent_path(path), ignored)))
    (void)writeFile(path, ignored, source.text());
  return path.str().str();
}

std::vector<lsp::Location>
pipeline_run::findDefinition(const Document &document, lsp::Position position) {
  Vocabulary vocabulary = vocabularyAt(document, position);
  if (!vocabulary.current || !vocabulary.current->definition)
    return {};
  const Place &place = vocabulary.current->definition;
  std::string path = place.isBuiltIn() ? copyBuiltIn(*place.source)
                                       : place.source->name().str();
  std::optional location = toLocation(path, toPosition(place));
  return location ? std::vector{*location} : std::vector<lsp::Location>();
}
