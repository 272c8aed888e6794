#ifndef PIPELINE_RUN_CORE_TESTING_SUITE_H
#define PIPELINE_RUN_CORE_TESTING_SUITE_H

#include "core/testing/Environment.h"

namespace pipeline_run {

struct SuiteOptions {
  /// Recipe files and folders.
  std::vector<std::string> paths;
  std::string filter;
  /// Where to split the inputs of tests that don't say; empty for nowhere.
  std::string splitMarker;
  /// This machine's share of the tests, counted from 1.
  unsigned shard = 1, shardCount = 1;
  /// 0 for one a core.
  unsigned jobs = 0;
  /// For each test; 0 for none.
  double timeoutSeconds = 60;
  bool update = false;
  /// Show what passing tests print, too.
  bool verbose = false;
  /// Leave out the lines of passing tests.
  bool quiet = false;
  std::string junitPath, reportPath, baselinePath;
  double maxSlowdown = 1.5;
  /// What a command that repeats a test needs, each flag after a space.
  std::string flagsToRepeat;
  /// Those of them that `pipeline-run RECIPE INPUT` needs.
  std::string flagsOfPlainRun;
};

/// Runs each test in a process of its own, and tells `os` how they went, in a
/// fixed order. No thread may have been started.
ExitStatus runSuite(const SuiteOptions &options, const Environment &environment,
                    raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_SUITE_H
