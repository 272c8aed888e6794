#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_SUMMARIES_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_SUMMARIES_H

#include "passes/analysis/Calls.h"

#include <map>
#include <set>

namespace pipeline_run::bufferize {

/// What a caller must know of a function's tensors. Arguments and results are
/// known by their positions.
struct FunctionSummary {
  /// The buffers that a result may be in.
  struct Result {
    /// Those of these arguments, or any part of those of these.
    std::set<unsigned> arguments, partsOfArguments;
    /// Any part of those of these earlier results.
    std::set<unsigned> partsOfResults;
    /// One that may never be written, such as a constant's.
    bool isReadOnly = false;

    bool operator==(const Result &) const = default;
  };

  /// The arguments whose contents it needs, and those that it may overwrite.
  std::set<unsigned> reads, writes;
  /// A result that is not listed has a new buffer.
  std::map<unsigned, Result> results;

  bool operator==(const FunctionSummary &) const = default;
};

/// The summaries of a module's functions. That of a function with a body starts
/// out empty, and grows as the function is analyzed.
class Summaries {
public:
  explicit Summaries(const CallAnalysis &calls) : calls(calls) {}

  FunctionSummary &of(mlir::FunctionOpInterface function) {
    return summaries[function];
  }

  /// Assumes the worst of a callee that is unknown or has no body, except for
  /// what the `bufferization.access` of its arguments says.
  const FunctionSummary &ofCallee(mlir::CallOpInterface call);

private:
  const CallAnalysis &calls;
  /// By function, or by call if the callee's body is unknown.
  std::map<mlir::Operation *, FunctionSummary> summaries;
};

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_SUMMARIES_H
