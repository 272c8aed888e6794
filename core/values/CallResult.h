#ifndef PIPELINE_RUN_CORE_VALUES_CALLRESULT_H
#define PIPELINE_RUN_CORE_VALUES_CALLRESULT_H

// How a call went, whether its function was compiled or interpreted.

#include "core/support/Child.h"
#include "core/support/ExitStatus.h"
#include "core/values/Array.h"

#include "mlir/IR/Location.h"

namespace pipeline_run {

/// What one call asked of the heap, in the bytes that it requested.
struct HeapUse {
  uint64_t allocations = 0;
  uint64_t peakBytes = 0;
  uint64_t leakedBytes = 0;
};

struct CallResult {
  enum class Status {
    Returned,
    MisusedHeap,
    Crashed,
    /// The interpreter has found undefined behaviour.
    Undefined,
    /// It lacks a rule.
    Unsupported,
    /// It has reached a limit on work, memory or depth.
    TooLong,
  };
  struct Note {
    mlir::Location location;
    std::string text;
  };

  Status status = Status::Returned;
  /// Unless it returned, a predicate such as "crashed (Aborted)", or else the
  /// kind of undefined behaviour.
  std::string problem;
  /// The op that has the problem, if that is known.
  mlir::LocationAttr location;
  std::vector<Note> notes;

  std::vector<Array> results;
  /// What each argument holds after the call, and those that it changed.
  std::vector<Array> arguments;
  llvm::SmallVector<unsigned> writtenPositions;
  /// What it printed, if that was captured.
  std::string output;
  HeapUse heap;
  /// How many ops and elements the interpreter got through.
  uint64_t work = 0;
  /// The time of one compilation to machine code.
  double compileMs = 0;
  /// Of each repeated call, or else of the checked one. Sorted.
  std::vector<double> timesMs;

  bool hasReturned() const { return status == Status::Returned; }
  /// Whether the interpreter stopped through no fault of the program.
  bool wasGivenUp() const {
    return status == Status::Unsupported || status == Status::TooLong;
  }
  ExitStatus getExitStatus() const {
    return hasReturned()               ? ExitStatus::Done
           : status == Status::Crashed ? ExitStatus::Crashed
                                       : ExitStatus::Failed;
  }
  /// The problem as a sentence about a call of `function`.
  std::string describeProblem(llvm::StringRef function) const;
  /// Fills in `writtenPositions`, from the arguments as they were `given`.
  void findWrittenArguments(llvm::ArrayRef<Array> given);
};

/// Hands `call` from a fork to its parent. Its types and locations must be
/// older than the fork.
void sendCall(const CallResult &call, const Channel &channel);
/// What `child` has sent, or else how it crashed.
CallResult receiveCall(ChildResult child, llvm::ArrayRef<Array> given);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_VALUES_CALLRESULT_H
