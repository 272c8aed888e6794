#include "core/support/Diagnostics.h"

#include "core/support/Text.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Unicode.h"

using namespace pipeline_run;

StringRef pipeline_run::toString(Severity severity) {
  switch (severity) {
  case Severity::Note:
    return "note";
  case Severity::Remark:
    return "remark";
  case Severity::Warning:
    return "warning";
  case Severity::Error:
    return "error";
  }
  llvm_unreachable("unknown severity");
}

static raw_ostream::Colors colorOf(Severity severity) {
  if (severity == Severity::Error)
    return raw_ostream::RED;
  return severity == Severity::Warning ? raw_ostream::MAGENTA
                                       : raw_ostream::CYAN;
}

/// Prints the part of `line` around `column`, and a caret under that column.
static void printCaret(raw_ostream &os, StringRef line, unsigned column) {
  constexpr size_t reach = 100;
  auto startOfCharacter = [&](size_t at) {
    while (at > 0 && at < line.size() && (line[at] & 0xC0) == 0x80)
      --at;
    return at;
  };
  size_t caret = std::min<size_t>(column - 1, line.size());
  size_t begin = startOfCharacter(caret > reach ? caret - reach : 0);
  size_t end =
      std::max(caret, startOfCharacter(std::min(caret + reach, line.size())));

  std::string shown = (begin ? "..." : "") + line.slice(begin, end).str();
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  StringRef before = StringRef(shown).drop_back(end - caret);
  int width = llvm::sys::unicode::columnWidthUTF8(before);
  os << shown << (end < line.size() ? "..." : "") << '\n';
  os.indent(width < 0 ? before.size() : width);
  os.changeColor(raw_ostream::GREEN, /*Bold=*/true) << '^';
  os.resetColor() << '\n';
}

Diagnostic Diagnostic::at(const Place &place, Severity severity,
                          const Twine &message) {
  Diagnostic diagnostic{severity, message.str()};
  if (!place)
    return diagnostic;
  diagnostic.file = place.source->name();
  diagnostic.line = place.line();
  diagnostic.column = place.column();
  diagnostic.sourceLine = place.source->lineText(diagnostic.line);
  return diagnostic;
}

void Diagnostic::print(raw_ostream &os) const {
  os.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true);
  if (!file.empty())
    os << file << ':' << line << ':' << column << ": ";
  else if (severity != Severity::Note)
    os << "pipeline-run: ";
  os.changeColor(colorOf(severity), /*Bold=*/true)
      << toString(severity) << ": ";
  os.resetColor() << message << '\n';
  if (!sourceLine.empty() && column > 0)
    printCaret(os, sourceLine, column);
  for (const Diagnostic &note : notes)
    note.print(os);
}

Diagnostics::Builder::~Builder() {
  if (owner)
    owner->report(std::move(diagnostic));
}

Diagnostics::Builder &Diagnostics::Builder::note(const Twine &text,
                                                 const Place &place) {
  Diagnostic note = Diagnostic::at(place, Severity::Note, text);
  if (!note.message.empty())
    diagnostic.notes.push_back(std::move(note));
  return *this;
}

Diagnostics::Context::Context(Diagnostics &owner, const Twine &text,
                              const Place &place)
    : owner(owner) {
  owner.context.push_back(Diagnostic::at(place, Severity::Note, text));
  owner.context.back().sourceLine.clear();
}

void Diagnostics::report(Diagnostic diagnostic) {
  if (listener)
    listener(diagnostic);
  if (strict && diagnostic.severity == Severity::Warning)
    diagnostic.severity = Severity::Error;
  errors += diagnostic.severity == Severity::Error;

  std::string identity = (diagnostic.file + ":" + Twine(diagnostic.line) + ":" +
                          Twine(diagnostic.column) + diagnostic.message)
                             .str();
  if (!seen.insert(identity).second)
    return;
  // Whatever the message blames, the cause is then likely one that the user
  // cannot see.
  if (std::string odd = describeInvisible(diagnostic.sourceLine);
      !odd.empty() && diagnostic.severity >= Severity::Warning)
    diagnostic.notes.insert(
        diagnostic.notes.begin(),
        {Severity::Note, "this line holds " + odd + "; retype that part"});
  llvm::append_range(diagnostic.notes, llvm::reverse(context));
  if (!quiet || diagnostic.severity == Severity::Error) {
    if (beforePrinting)
      beforePrinting();
    uint64_t start = os.tell();
    diagnostic.print(os);
    printedBytes += os.tell() - start;
  }
  reported.push_back(std::move(diagnostic));
}
