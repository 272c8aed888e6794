#include "core/testing/TestCase.h"

#include "core/support/Files.h"
#include "core/testing/Glob.h"
#include "core/testing/Matrix.h"

#include "mlir/Support/ToolUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

namespace pipeline_run {
namespace {

/// Reads as much as it can; the caller notices errors by their count.
class TestReader {
public:
  TestReader(StringRef recipePath, Diagnostics &diagnostics)
      : recipePath(recipePath),
        folder(llvm::sys::path::parent_path(recipePath)),
        diagnostics(diagnostics) {}

  void read(const Node &node) {
    if (!isMapOf(node,
                 {"name", "input", "ir", "split-input-file",
                  "allow-unregistered-dialect", "with", "matrix", "expect"},
                 "a test"))
      return;
    if (!node.find("name"))
      diagnostics.error(node.place, "a test needs a 'name'");
    std::optional name = readText(node, "name");
    for (const MatrixCell &cell : expandMatrix(node, diagnostics)) {
      std::string fullName = name ? name->value + cell.suffix : "";
      if (name && !names.insert(fullName).second)
        diagnostics.error(name->place,
                          "another test is already named '" + fullName + "'");
      readCell(cell.test, fullName);
    }
  }

  std::vector<TestCase> tests;

private:
  void readCell(const Node &node, const std::string &name) {
    TestCase test{recipePath.str(), name, node.place};
    test.allowsUnregisteredDialects =
        readFlag(node, "allow-unregistered-dialect");
    if (const Node *with = node.find("with");
        with && !with->isNull() &&
        succeeded(expectMap(*with, "'with'", diagnostics)))
      test.with = *with;
    if (const Node *split = node.find("split-input-file"))
      if (std::optional<bool> splits =
              expectBool(*split, "'split-input-file'", diagnostics))
        test.splitMarker = *splits ? mlir::kDefaultSplitMarker : "";
    readExpectations(node, test);

    std::optional input = readText(node, "input");
    std::optional ir = readText(node, "ir");
    if (!node.find("input") == !node.find("ir")) {
      diagnostics.error(node.place, "a test needs either 'input' or 'ir'");
    } else if (ir) {
      test.inlineIR = ir->value;
      tests.push_back(std::move(test));
    } else if (input) {
      addPerInput(std::move(test), *input);
    }
  }

  bool isMapOf(const Node &node, ArrayRef<std::string> keys, StringRef what) {
    if (failed(expectMap(node, what, diagnostics)))
      return false;
    // The known keys are still worth checking.
    (void)expectKeys(node, keys, what, diagnostics);
    return true;
  }

  std::optional<Placed<std::string>> readText(const Node &map, StringRef key) {
    const Node *node = map.find(key);
    if (!node || failed(expectScalar(*node, "'" + key + "'", diagnostics)))
      return std::nullopt;
    if (node->text.empty()) {
      diagnostics.error(node->place, "'" + key + "' is empty");
      return std::nullopt;
    }
    return {{node->text, node->place}};
  }

  std::optional<Placed<std::string>> readPath(const Node &map, StringRef key) {
    std::optional path = readText(map, key);
    if (path)
      path->value = resolvePath(folder, path->value);
    return path;
  }

  bool readFlag(const Node &map, StringRef key) {
    const Node *node = map.find(key);
    return node && expectBool(*node, "'" + key + "'", diagnostics) == true;
  }

  std::vector<std::string> readTexts(const Node &map, StringRef key) {
    std::vector<std::string> texts;
    if (const Node *node = map.find(key))
      for (const Node &item : node->asList())
        if (succeeded(
                expectScalar(item, "an item of '" + key + "'", diagnostics)))
          texts.push_back(item.text);
    return texts;
  }

  /// Takes a list, or `A,B` as FileCheck does.
  std::vector<std::string> readPrefixes(const Node &map) {
    std::vector<std::string> prefixes;
    for (const std::string &text : readTexts(map, "check-prefixes")) {
      for (StringRef part : llvm::split(text, ',')) {
        StringRef prefix = part.trim();
        if (prefix.empty() || llvm::is_contained({"RUN", "COM"}, prefix) ||
            llvm::any_of(prefix, [](char c) {
              return !llvm::isAlnum(c) && c != '-' && c != '_';
            }))
          diagnostics
              .error(map.find("check-prefixes")->place,
                     "'" + prefix + "' cannot be a check prefix")
              .note("use letters, digits, '-' and '_', and no colon; RUN and "
                    "COM start comments");
        else if (!llvm::is_contained(prefixes, prefix))
          prefixes.push_back(prefix.str());
      }
    }
    return prefixes;
  }

  /// Reads `filecheck: FILE`, or `filecheck: {file: FILE, FLAG: VALUE}`.
  std::optional<PatternExpectation> readPatternFile(const Node &parent) {
    const Node *node = parent.find("filecheck");
    if (!node || !node->isMap()) {
      std::optional path = readPath(parent, "filecheck");
      return path ? std::optional(PatternExpectation{*path}) : std::nullopt;
    }
    (void)expectKeys(*node,
                     {"file", "check-prefixes", "implicit-check-not", "defines",
                      "allow-unused-prefixes", "enable-var-scope",
                      "ignore-case", "match-full-lines", "strict-whitespace"},
                     "'filecheck'", diagnostics);
    if (!node->find("file"))
      diagnostics.error(node->place, "'filecheck' needs a 'file'");
    return PatternExpectation{
        readPath(*node, "file").value_or(Placed<std::string>()),
        readPrefixes(*node),
        readTexts(*node, "implicit-check-not"),
        readTexts(*node, "defines"),
        readFlag(*node, "allow-unused-prefixes"),
        readFlag(*node, "enable-var-scope"),
        readFlag(*node, "ignore-case"),
        readFlag(*node, "match-full-lines"),
        readFlag(*node, "strict-whitespace")};
  }

  void addPerInput(TestCase test, const Placed<std::string> &input) {
    if (!isGlob(input.value)) {
      test.inputPath = resolvePath(folder, input.value);
      tests.push_back(std::move(test));
      return;
    }
    llvm::Expected matches = expandGlob(folder, input.value);
    if (!matches) {
      diagnostics.error(input.place, toString(matches.takeError()));
      return;
    }
    for (const std::string &match : *matches) {
      TestCase &copy = tests.emplace_back(test);
      copy.name += " [" + match + "]";
      copy.inputPath = resolvePath(folder, match);
    }
    if (matches->empty()) {
      test.defect = "the glob '" + input.value + "' matches no file";
      test.place = input.place;
      tests.push_back(std::move(test));
    }
  }

  void readExpectations(const Node &node, TestCase &test) {
    const Node *expect = node.find("expect");
    unsigned errorsBefore = diagnostics.errorCount();
    if (expect && !expect->isNull() &&
        isMapOf(*expect,
                {"ops", "filecheck", "golden", "error", "verify-diagnostics",
                 "run"},
                "'expect'")) {
      if (const Node *ops = expect->find("ops"))
        readOpCounts(*ops, test);
      test.fileCheck = readPatternFile(*expect);
      test.goldenPath = readPath(*expect, "golden");
      test.error = readText(*expect, "error");
      if (readFlag(*expect, "verify-diagnostics"))
        test.verifyDiagnostics = expect->find("verify-diagnostics")->place;
      if (const Node *runs = expect->find("run"))
        for (const Node &run : runs->asList())
          test.runs.push_back(readRun(run));
    }

    bool needsOutput = !test.ops.empty() || test.fileCheck || test.goldenPath ||
                       !test.runs.empty();
    if (test.error && needsOutput)
      diagnostics
          .error(test.error->place, "a run that fails has no output to check")
          .note("move the other expectations to a test of their own");
    if (test.verifyDiagnostics && (test.error || !test.runs.empty()))
      diagnostics
          .error(test.verifyDiagnostics,
                 "'verify-diagnostics' does not go with 'error' or 'run'")
          .note("move those to a test of their own");
    if (!test.error && !test.verifyDiagnostics && !needsOutput &&
        diagnostics.errorCount() == errorsBefore)
      diagnostics.error(node.place, "this test expects nothing")
          .note("add 'expect' with 'ops', 'filecheck', 'golden', 'error' or "
                "'run'");
  }

  std::optional<Bound> readBound(const Node &node) {
    std::optional bound = Bound::parse(node.text);
    if (!bound)
      diagnostics.error(node.place, "'" + node.str() + "' is not a bound")
          .note("write a number, or quoted text such as \">= 1\" or "
                "\"<= 2 MiB\"");
    return bound;
  }

  void readOpCounts(const Node &ops, TestCase &test) {
    if (failed(expectMap(ops, "'ops'", diagnostics)))
      return;
    for (const Node::Entry &entry : ops.entries)
      if (std::optional bound = readBound(entry.value))
        test.ops.push_back({entry.key, *bound, entry.keyPlace});
  }

  /// A YAML list becomes the same list as text.
  std::string readValueText(const Node &node) {
    if (node.isList())
      return "[" +
             llvm::join(llvm::map_range(node.items,
                                        [&](const Node &item) {
                                          return readValueText(item);
                                        }),
                        ", ") +
             "]";
    if (!node.isScalar())
      diagnostics
          .error(node.place, "a value is a number, a list, a literal, a .npy "
                             "file or 'random'")
          .note(node.isMap() ? "quote this if it is an MLIR literal" : "");
    return node.text;
  }

  std::vector<ValueText> readValues(const Node &list) {
    std::vector<ValueText> values;
    for (const Node &item : list.asList())
      values.push_back({readValueText(item), folder.str()});
    return values;
  }

  RunExpectation readRun(const Node &node) {
    RunExpectation run{node.place};
    if (!isMapOf(node,
                 {"entry", "args", "results", "tolerance", "same-as-input",
                  "leaked-bytes", "peak-bytes", "allocations", "filecheck"},
                 "'run'"))
      return run;

    if (std::optional entry = readText(node, "entry"))
      run.entry = entry->value;
    if (const Node *arguments = node.find("args"))
      run.arguments = readValues(*arguments);
    if (const Node *results = node.find("results"))
      run.results = {readValues(*results), results->place};
    if (std::optional tolerance = readText(node, "tolerance"))
      if (!llvm::to_float(tolerance->value, run.tolerance.emplace()) ||
          !std::isfinite(*run.tolerance) || *run.tolerance < 0)
        diagnostics.error(tolerance->place,
                          "'tolerance' must be a number of at least 0");
    if (readFlag(node, "same-as-input"))
      run.sameAsInput = node.find("same-as-input")->place;
    run.fileCheck = readPatternFile(node);

    using enum HeapExpectation::Figure;
    for (auto [figure, key] : {std::pair(LeakedBytes, "leaked-bytes"),
                               std::pair(PeakBytes, "peak-bytes"),
                               std::pair(Allocations, "allocations")})
      if (const Node *value = node.find(key))
        if (std::optional bound = readBound(*value))
          run.heap.push_back({figure, key, *bound, value->place});
    return run;
  }

  StringRef recipePath;
  StringRef folder;
  Diagnostics &diagnostics;
  llvm::StringSet<> names;
};

} // namespace

FailureOr<std::vector<TestCase>>
readTests(const Node &tests, StringRef recipePath, Diagnostics &diagnostics) {
  if (!tests.isList() && !tests.isNull())
    return LogicalResult(
        diagnostics.error(tests.place, "'tests' must be a list"));
  unsigned errorsBefore = diagnostics.errorCount();
  TestReader reader(recipePath, diagnostics);
  for (const Node &test : tests.items)
    reader.read(test);
  if (diagnostics.errorCount() > errorsBefore)
    return failure();
  return std::move(reader.tests);
}

} // namespace pipeline_run
