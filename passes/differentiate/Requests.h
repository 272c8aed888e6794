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

/// Makes the derivatives that a module asks for. Requests nest, so those that a
/// function reaches are resolved before it is differentiated itself.
class RequestResolver {
public:
  RequestResolver(mlir::ModuleOp module, Settings defaults)
      : module(module), defaults(defaults) {}

  /// Replaces each derivative op with a call.
  mlir::LogicalResult replaceDerivativeOps();

  /// Adds the derivative as a private function.
  mlir::FailureOr<mlir::func::FuncOp> derive(const Request &request,
                                             const llvm::Twine &name);

  FunctionTable functions;

private:
  template <typename Op>
  mlir::LogicalResult replace(Op op, Direction direction);
  mlir::LogicalResult replaceOpsIn(mlir::Operation *requester);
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
