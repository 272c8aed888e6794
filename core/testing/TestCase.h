#ifndef PIPELINE_RUN_CORE_TESTING_TESTCASE_H
#define PIPELINE_RUN_CORE_TESTING_TESTCASE_H

#include "core/recipe/Node.h"
#include "core/testing/Bound.h"
#include "core/values/Values.h"

namespace pipeline_run {

/// Something that a test says, and where it says it.
template <typename T>
struct Placed {
  T value;
  Place place;
};

struct OpCountExpectation {
  /// An op or a dialect.
  std::string name;
  Bound bound;
  Place place;
};

/// A file of FileCheck's patterns, with the flags of those names.
struct PatternExpectation {
  Placed<std::string> path;
  std::vector<std::string> checkPrefixes, implicitCheckNot, defines;
  bool allowUnusedPrefixes = false, enableVarScope = false, ignoreCase = false,
       matchFullLines = false, strictWhitespace = false;
};

struct HeapExpectation {
  enum class Figure { LeakedBytes, PeakBytes, Allocations };
  Figure figure;
  std::string key;
  Bound bound;
  Place place;
};

struct RunExpectation {
  Place place;
  std::string entry = "main";
  std::vector<ValueText> arguments;
  std::optional<Placed<std::vector<ValueText>>> results;
  std::optional<double> tolerance;
  /// Where `same-as-input: true` stands, if it does.
  Place sameAsInput;
  std::vector<HeapExpectation> heap;
  /// For what the function prints.
  std::optional<PatternExpectation> fileCheck;
};

/// One test on one input. Paths are relative to the current folder.
struct TestCase {
  std::string recipePath;
  /// Unique in its recipe. It ends in the values of a matrix, and then in the
  /// file that a glob has matched.
  std::string name;
  Place place;

  /// Empty for inline IR.
  std::string inputPath;
  std::string inlineIR;
  /// Where the input is split into chunks, if the test says; empty for nowhere.
  std::optional<std::string> splitMarker;
  bool allowsUnregisteredDialects = false;
  /// A map of parameters, or null.
  Node with;
  /// Why it fails without running, if it does.
  std::string defect;

  std::vector<OpCountExpectation> ops;
  std::optional<PatternExpectation> fileCheck;
  std::optional<Placed<std::string>> goldenPath;
  std::optional<Placed<std::string>> error;
  /// Where `verify-diagnostics: true` stands, if it does.
  Place verifyDiagnostics;
  std::vector<RunExpectation> runs;
};

/// Reads the value of a recipe's `tests` key, and reports all that is wrong.
FailureOr<std::vector<TestCase>>
readTests(const Node &tests, StringRef recipePath, Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_TESTCASE_H
