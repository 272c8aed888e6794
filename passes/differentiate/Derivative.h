#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_DERIVATIVE_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_DERIVATIVE_H

#include "passes/differentiate/analysis/Activity.h"
#include "passes/support/Builders.h"

#include <map>

namespace pipeline_run::differentiate {

constexpr llvm::StringLiteral passName = "differentiate";

enum class Direction { Forward, Reverse };

/// How many states a loop keeps in order to replay its trips in reverse mode.
struct Checkpoints {
  enum Kind {
    None,
    SquareRoot,
    /// `count` of them.
    Count,
    /// `count` levels of them, each within the segments of the one above.
    Levels
  } kind = None;
  int64_t count = 0;
};

struct CheckpointPlan;

struct Settings {
  bool strongZero = false;
  Checkpoints checkpoints;
  /// Set if there is a limit on the heap.
  CheckpointPlan *plan = nullptr;
};

/// A derivative of `function`, and how it is to be called.
///
/// Forwards, each active argument is followed by its tangent, and so is each
/// active result. In reverse, each active memref is followed by its shadow and
/// the seeds come last; the gradients of the other active arguments follow the
/// results.
struct Request {
  mlir::func::FuncOp function;
  Direction direction = Direction::Forward;
  Signature signature;
  /// Which of the function's own results are returned.
  std::vector<bool> keptResults;
  /// Seeds with 1 instead of taking seeds as arguments.
  bool unitSeed = false;
  int64_t width = 1;
  Settings settings;
  /// The op that asks for it, if any.
  std::optional<mlir::Location> origin;
};

/// A derivative of a callee that needs no tape, as the user may give it.
struct CustomRule {
  /// The arguments and results that it has derivatives for.
  Signature signature;
  /// Forwards, it takes and returns each value with its tangent. In reverse, it
  /// takes the residuals and the seeds, and returns the gradients last.
  mlir::func::FuncOp derivative;
  /// Runs in place of the callee, and returns the residuals after its results.
  /// If it is null, the residuals are the callee's arguments.
  mlir::func::FuncOp augmented;
};

/// The size of a callee once its own calls are inlined.
struct InlinedSize {
  size_t ops = 0;
  /// With a function that is called several times counted once.
  size_t distinctOps = 0;
};
using InlinedSizes = llvm::DenseMap<mlir::Operation *, InlinedSize>;

/// Builds the derivative of width 1 for one request, and the derivatives of the
/// functions that it calls.
class Differentiator {
public:
  Differentiator(const Request &request, FunctionTable &functions)
      : request(request), functions(functions) {}

  /// Adds the derivative as a private function.
  mlir::FailureOr<mlir::func::FuncOp> run(const llvm::Twine &name);

  const Settings &settings() const { return request.settings; }

  /// Starts an error at `op`, which makes `run` fail.
  mlir::InFlightDiagnostic fail(mlir::Operation *op) {
    hasFailed = true;
    return mlir::emitError(op->getLoc());
  }

  /// The rule for an active `call`, or null if its callee is differentiated.
  const CustomRule *getCustomRule(mlir::Operation *call) const {
    return rulesByCall.lookup(call);
  }

  /// Whether `call` depends on its operands alone, and touches no memory of its
  /// caller's.
  bool isPure(mlir::func::CallOp call);

  /// What `call` has to call instead. Forwards, that is the derivative of its
  /// callee. In reverse, it is the augmented callee, which has shadows and
  /// fills a tape.
  mlir::StringAttr getDerivedCallee(mlir::func::CallOp call,
                                    const Signature &signature);

  /// The function that holds the adjoint of `augmented`. It takes the
  /// cotangents of the active results and arguments, and returns the latter
  /// updated.
  mlir::func::FuncOp getReverseFunction(mlir::StringAttr augmented) const {
    return reverseFunctions.lookup(augmented);
  }

private:
  mlir::func::FuncOp copy(mlir::func::FuncOp function, const llvm::Twine &name);
  std::unique_ptr<ActivityAnalysis> prepare(mlir::func::FuncOp function,
                                            const Signature &signature);
  mlir::LogicalResult findRule(mlir::func::CallOp call,
                               const Signature &needed);

  void buildForward(mlir::func::FuncOp function, const Signature &signature,
                    const std::vector<bool> &keptResults);
  void buildReverse(mlir::func::FuncOp function, const Signature &signature);
  void declareReverseFunction(mlir::func::FuncOp augmented,
                              mlir::func::CallOp call,
                              const Signature &signature);

  const Request &request;
  FunctionTable &functions;
  InlinedSizes inlinedSizes;
  bool hasFailed = false;
  /// The calls that lead to the function being built, outermost first.
  llvm::SmallVector<mlir::Location> callers;
  std::map<std::pair<mlir::Operation *, Signature>, mlir::StringAttr> callees;
  std::map<std::pair<mlir::Operation *, Signature>, CustomRule> rules;
  llvm::DenseMap<mlir::Operation *, const CustomRule *> rulesByCall;
  llvm::DenseMap<mlir::StringAttr, mlir::func::FuncOp> reverseFunctions;
  /// The derivative, and then the functions that were made for it.
  llvm::SmallVector<mlir::func::FuncOp> created;
};

/// Adds the derivative that `request` describes, of any width, as a private
/// function.
mlir::FailureOr<mlir::func::FuncOp> createDerivative(const Request &request,
                                                     const llvm::Twine &name,
                                                     FunctionTable &functions);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_DERIVATIVE_H
