#include "core/testing/OutputChecks.h"

#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/FileCheck/FileCheck.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"

namespace pipeline_run {
namespace {

/// A misspelt name would count 0 forever, and so could never fail.
LogicalResult checkName(const OpCountExpectation &expectation,
                        mlir::MLIRContext &context, Diagnostics &diagnostics) {
  StringRef name = expectation.name;
  StringRef dialectName = name.split('.').first;
  mlir::Dialect *dialect = context.getOrLoadDialect(dialectName);
  if (dialect ? name == dialectName || dialect->allowsUnknownOperations() ||
                    context.isOperationRegistered(name)
              : context.allowsUnregisteredDialects())
    return success();

  std::vector<std::string> known;
  if (dialect)
    for (mlir::RegisteredOperationName op : context.getRegisteredOperations())
      known.push_back(op.getStringRef().str());
  else
    for (StringRef available : context.getAvailableDialects())
      known.push_back(available.str());
  StringRef unknown = dialect ? name : dialectName;
  return diagnostics
      .error(expectation.place, Twine("unknown ") +
                                    (dialect ? "op" : "dialect") + " '" +
                                    unknown + "'")
      .note(didYouMean(unknown, known));
}

/// Adds `text` as FileCheck wants to see it.
StringRef addCanonical(llvm::FileCheck &check, llvm::SourceMgr &sources,
                       StringRef text, StringRef name) {
  llvm::SmallString<0> storage;
  StringRef canonical = check.CanonicalizeFile(
      *llvm::MemoryBuffer::getMemBufferCopy(text), storage);
  unsigned id = sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(canonical, name), {});
  return sources.getMemoryBuffer(id)->getBuffer();
}

/// MLIR ends some lines with a space, which editors remove.
std::string normalize(StringRef text) {
  SmallVector<StringRef> lines;
  for (StringRef line : llvm::split(text.rtrim(), '\n'))
    lines.push_back(line.rtrim());
  return llvm::join(lines, "\n");
}

/// The lines from the first difference to the last, as in a diff.
std::string describeChange(StringRef expected, StringRef actual) {
  SmallVector<StringRef> expectedLines, actualLines;
  expected.split(expectedLines, '\n');
  actual.split(actualLines, '\n');
  ArrayRef<StringRef> removed = expectedLines, added = actualLines;
  size_t line = 1;
  auto bothRemain = [&] { return !removed.empty() && !added.empty(); };
  for (; bothRemain() && removed.front() == added.front(); ++line) {
    removed.consume_front();
    added.consume_front();
  }
  while (bothRemain() && removed.back() == added.back()) {
    removed.consume_back();
    added.consume_back();
  }

  constexpr size_t maxLines = 20;
  std::string text;
  llvm::raw_string_ostream os(text);
  os << "from line " << line << ", expected (-) and got (+):";
  for (auto [sign, lines] : {std::pair('-', removed), std::pair('+', added)}) {
    for (StringRef shown : lines.take_front(maxLines))
      os << '\n' << sign << shown;
    if (lines.size() > maxLines)
      os << '\n' << sign << "... " << lines.size() - maxLines << " more";
  }
  return text;
}

} // namespace

void checkOpCounts(ArrayRef<OpCountExpectation> expectations,
                   ArrayRef<mlir::ModuleOp> outputs, Diagnostics &diagnostics) {
  llvm::StringMap<uint64_t> counts;
  for (mlir::ModuleOp output : outputs)
    output.getBodyRegion().walk([&](mlir::Operation *op) {
      ++counts[op->getName().getStringRef()];
      ++counts[op->getName().getDialectNamespace()];
    });
  for (const OpCountExpectation &expectation : expectations) {
    uint64_t count = counts.lookup(expectation.name);
    if (count == 0 &&
        failed(checkName(expectation, *outputs.front()->getContext(),
                         diagnostics)))
      continue;
    if (!expectation.bound.holds(count))
      diagnostics.error(expectation.place,
                        "count of " + expectation.name + ": expected " +
                            expectation.bound.str() + ", got " + Twine(count));
  }
}

void checkPatterns(const PatternExpectation &expectation, StringRef output,
                   Diagnostics &diagnostics) {
  const Placed<std::string> &path = expectation.path;
  std::optional<std::string> patterns =
      readTextFile(path.value, diagnostics, path.place);
  if (!patterns)
    return;
  llvm::FileCheckRequest request;
  llvm::append_range(request.CheckPrefixes, expectation.checkPrefixes);
  llvm::append_range(request.ImplicitCheckNot, expectation.implicitCheckNot);
  llvm::append_range(request.GlobalDefines, expectation.defines);
  request.AllowUnusedPrefixes = expectation.allowUnusedPrefixes;
  request.EnableVarScope = expectation.enableVarScope;
  request.IgnoreCase = expectation.ignoreCase;
  request.MatchFullLines = expectation.matchFullLines;
  request.NoCanonicalizeWhiteSpace = expectation.strictWhitespace;
  llvm::FileCheck check(request);
  llvm::SourceMgr sources;
  if (check.readCheckFile(sources,
                          addCanonical(check, sources, *patterns, path.value)))
    diagnostics.error(
        path.place,
        "'" + path.value + "' has no valid " +
            (expectation.checkPrefixes.empty()
                 ? "CHECK"
                 : listInWords(expectation.checkPrefixes, "or no valid")) +
            " lines");
  else if (!check.checkInput(sources,
                             addCanonical(check, sources, output, "<output>")))
    diagnostics.error(path.place,
                      "the output does not match '" + path.value + "'");
}

bool isGoldenCurrent(StringRef path, StringRef output) {
  Diagnostics ignored(llvm::nulls());
  std::optional<std::string> text = readTextFile(path, ignored);
  return text && normalize(*text) == normalize(output);
}

void checkGolden(const Placed<std::string> &path, StringRef output,
                 Diagnostics &diagnostics) {
  if (isGoldenCurrent(path.value, output))
    return;
  if (!llvm::sys::fs::exists(path.value))
    diagnostics.error(path.place, "'" + path.value + "' does not exist")
        .note("add --update to write it");
  else if (auto text = readTextFile(path.value, diagnostics, path.place))
    diagnostics
        .error(path.place, "the output differs from '" + path.value + "'")
        .note(describeChange(normalize(*text), normalize(output)))
        .note("add --update to accept the new output");
}

} // namespace pipeline_run
