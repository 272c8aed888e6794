#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_REQUESTS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_REQUESTS_H

#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/differentiate/Derivative.h"

#include "mlir/IR/BuiltinOps.h"

namespace pipeline_run::differentiate {

/// Reads Enzyme's activities into a request for `function`. Which results are
/// kept follows the rules of the derivative ops.
Request requestFromActivities(mlir::func::FuncOp function, Direction direction,
                              llvm::ArrayRef<enzyme::Activity> arguments,
                              llvm::ArrayRef<enzyme::Activity> results);

/// Serves the requests for derivatives in a module. They nest, so those that a
/// function reaches are served before it is differentiated itself.
class RequestServer {
public:
  RequestServer(mlir::ModuleOp module, Settings defaults)
      : module(module), defaults(defaults) {}

  /// Replaces each derivative op with a call.
  mlir::LogicalResult replaceDerivativeOps();

  /// Adds the derivative as a private function.
  mlir::FailureOr<mlir::func::FuncOp> serve(const Request &request,
                                            const llvm::Twine &name);

  /// Removes each `enzyme.ignore_derivatives`, disguised or not.
  void eraseBarriers();

  /// Turns each `enzyme.ignore_derivatives` into a marked call to an identity
  /// function: upstream IR, which a later run still reads as the same barrier.
  void disguiseBarriers();

  Program program;

private:
  template <typename Op>
  mlir::LogicalResult replace(Op op, Direction direction);
  mlir::LogicalResult replaceOpsIn(mlir::Operation *root);
  mlir::LogicalResult resolve(mlir::func::FuncOp function);

  mlir::ModuleOp module;
  Settings defaults;
  llvm::DenseSet<mlir::Operation *> resolved;
  /// The derivative ops that are being replaced.
  llvm::DenseSet<mlir::Operation *> pending;
  /// By callee, kind of op and settings.
  llvm::DenseMap<
      std::tuple<mlir::Operation *, mlir::OperationName, mlir::Attribute>,
      mlir::func::FuncOp>
      derivatives;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_REQUESTS_H
