// The types that a callee implies for each op, and the verifiers that hold the
// ops to them.

#include "passes/dialects/enzyme/EnzymeOps.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace pipeline_run::enzyme {

SmallVector<Activity> getActivities(ArrayAttr activities) {
  return llvm::map_to_vector(
      activities.getAsRange<ActivityAttr>(),
      [](ActivityAttr activity) { return activity.getValue(); });
}

Type getBatchedType(Type type, ArrayRef<int64_t> sizes) {
  SmallVector<int64_t> shape(sizes);
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    llvm::append_range(shape, tensor.getShape());
    return tensor.getEncoding() ? Type() : tensor.clone(shape);
  }
  if (auto memref = dyn_cast<MemRefType>(type)) {
    llvm::append_range(shape, memref.getShape());
    return MemRefType::get(shape, memref.getElementType(), AffineMap(),
                           memref.getMemorySpace());
  }
  if (!TensorType::isValidElementType(type))
    return {};
  return RankedTensorType::get(shape, type);
}

Type getShadowType(Type type, int64_t width) {
  return width == 1 ? type : getBatchedType(type, width);
}

static FunctionType getTypeUnlessNull(MLIRContext *context,
                                      ArrayRef<Type> inputs,
                                      ArrayRef<Type> outputs) {
  if (llvm::is_contained(inputs, Type()) || llvm::is_contained(outputs, Type()))
    return {};
  return FunctionType::get(context, inputs, outputs);
}

/// The callee's arguments, each duplicated one followed by its shadow.
static SmallVector<Type> getArgumentsWithShadows(FunctionType callee,
                                                 ArrayRef<Activity> arguments,
                                                 int64_t width) {
  SmallVector<Type> types;
  for (auto [type, activity] : llvm::zip_equal(callee.getInputs(), arguments)) {
    types.push_back(type);
    if (isDuplicated(activity))
      types.push_back(getShadowType(type, width));
  }
  return types;
}

FunctionType getForwardDiffType(FunctionType callee,
                                ArrayRef<Activity> arguments,
                                ArrayRef<Activity> results, int64_t width) {
  SmallVector<Type> outputs;
  for (auto [type, activity] : llvm::zip_equal(callee.getResults(), results)) {
    if (isPrimalNeeded(activity))
      outputs.push_back(type);
    if (isDuplicated(activity))
      outputs.push_back(getShadowType(type, width));
  }
  return getTypeUnlessNull(callee.getContext(),
                           getArgumentsWithShadows(callee, arguments, width),
                           outputs);
}

FunctionType getAutoDiffType(FunctionType callee, ArrayRef<Activity> arguments,
                             ArrayRef<Activity> results, int64_t width) {
  SmallVector<Type> inputs = getArgumentsWithShadows(callee, arguments, width);
  SmallVector<Type> outputs;
  for (auto [type, activity] : llvm::zip_equal(callee.getResults(), results)) {
    if (isPrimalNeeded(activity))
      outputs.push_back(type);
    if (isActive(activity))
      inputs.push_back(getShadowType(type, width));
  }
  for (auto [type, activity] : llvm::zip_equal(callee.getInputs(), arguments))
    if (isActive(activity))
      outputs.push_back(getShadowType(type, width));
  return getTypeUnlessNull(callee.getContext(), inputs, outputs);
}

FunctionType getBatchType(FunctionType callee, ArrayRef<int64_t> sizes,
                          const llvm::SmallBitVector &shared,
                          const llvm::SmallBitVector &sharedResults) {
  SmallVector<Type> inputs, outputs;
  for (auto [index, type] : llvm::enumerate(callee.getInputs()))
    inputs.push_back(shared[index] ? type : getBatchedType(type, sizes));
  for (auto [index, type] : llvm::enumerate(callee.getResults())) {
    Type batched = getBatchedType(type, sizes);
    outputs.push_back(batched && sharedResults[index] ? type : batched);
  }
  return getTypeUnlessNull(callee.getContext(), inputs, outputs);
}

static FailureOr<FunctionOpInterface>
findCallee(Operation *op, FlatSymbolRefAttr name,
           SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, name);
  if (!callee)
    return op->emitOpError()
           << "refers to " << name << ", which is no function";
  return callee;
}

static FunctionType getSignature(FunctionOpInterface callee) {
  return FunctionType::get(callee.getContext(), callee.getArgumentTypes(),
                           callee.getResultTypes());
}

/// Checks that `op` has the type `expected`, which `callee` implies.
static LogicalResult verifyType(Operation *op, FunctionOpInterface callee,
                                FunctionType expected) {
  if (!expected)
    return op->emitOpError()
           << "can't put a leading axis on every type of @" << callee.getName()
           << ", which is " << getSignature(callee);

  auto verify = [&](StringRef kind, TypeRange actual,
                    TypeRange wanted) -> LogicalResult {
    if (llvm::equal(actual, wanted))
      return success();
    InFlightDiagnostic error = op->emitOpError();
    if (actual.size() != wanted.size()) {
      error << "has " << actual.size() << " " << kind << "(s), but needs "
            << wanted.size();
    } else {
      size_t index = 0;
      while (actual[index] == wanted[index])
        ++index;
      error << kind << " " << index << " has type " << actual[index]
            << ", but needs " << wanted[index];
    }
    error.attachNote(callee.getLoc())
        << "for this callee and these settings, the op's type is " << expected;
    return error;
  };
  return success(
      succeeded(
          verify("operand", op->getOperandTypes(), expected.getInputs())) &&
      succeeded(verify("result", op->getResultTypes(), expected.getResults())));
}

/// Checks that there are `count` activities, all of them `allowed`.
static LogicalResult verifyActivities(Operation *op, StringRef key,
                                      StringRef kind,
                                      ArrayRef<Activity> activities,
                                      size_t count,
                                      ArrayRef<Activity> allowed) {
  if (activities.size() != count)
    return op->emitOpError()
           << "lists " << activities.size() << " in '" << key
           << "', but the callee has " << count << " " << kind << "(s)";
  for (auto [index, activity] : llvm::enumerate(activities)) {
    if (llvm::is_contained(allowed, activity))
      continue;
    return op->emitOpError()
           << "can't take " << stringifyActivity(activity) << " for " << kind
           << " " << index << "; use one of "
           << llvm::join(llvm::map_range(allowed, stringifyActivity), ", ");
  }
  return success();
}

template <typename DerivativeOp>
static LogicalResult verifyDerivative(DerivativeOp op,
                                      SymbolTableCollection &symbols,
                                      ArrayRef<Activity> allowedArguments,
                                      ArrayRef<Activity> allowedResults,
                                      decltype(getAutoDiffType) getType) {
  FailureOr<FunctionOpInterface> callee =
      findCallee(op, op.getFnAttr(), symbols);
  if (failed(callee))
    return failure();
  SmallVector<Activity> arguments = op.getArgumentActivities();
  SmallVector<Activity> results = op.getResultActivities();
  if (failed(verifyActivities(op, "activity", "argument", arguments,
                              callee->getNumArguments(), allowedArguments)) ||
      failed(verifyActivities(op, "ret_activity", "result", results,
                              callee->getNumResults(), allowedResults)))
    return failure();
  return verifyType(
      op, *callee,
      getType(getSignature(*callee), arguments, results, op.getWidth()));
}

LogicalResult ForwardDiffOp::verifySymbolUses(SymbolTableCollection &symbols) {
  using enum Activity;
  return verifyDerivative(*this, symbols, {Const, Dup, DupNoNeed},
                          {Const, ConstNoNeed, Dup, DupNoNeed},
                          getForwardDiffType);
}

LogicalResult AutoDiffOp::verifySymbolUses(SymbolTableCollection &symbols) {
  using enum Activity;
  return verifyDerivative(
      *this, symbols, {Active, Const, Dup, DupNoNeed},
      {Active, ActiveNoNeed, Const, ConstNoNeed, Dup, DupNoNeed},
      getAutoDiffType);
}

static llvm::SmallBitVector findUnchanged(TypeRange own, TypeRange callee) {
  llvm::SmallBitVector unchanged(callee.size());
  for (auto [index, type] : llvm::enumerate(callee))
    unchanged[index] = index < own.size() && own[index] == type;
  return unchanged;
}

llvm::SmallBitVector BatchOp::getSharedOperands(FunctionType callee) {
  return findUnchanged(getOperandTypes(), callee.getInputs());
}

llvm::SmallBitVector BatchOp::getSharedResults(FunctionType callee) {
  return findUnchanged(getResultTypes(), callee.getResults());
}

LogicalResult BatchOp::verify() {
  if (getBatchShape().empty())
    return emitOpError("needs at least one size in 'batch_shape'");
  for (int64_t size : getBatchShape())
    if (size < 1 && ShapedType::isStatic(size))
      return emitOpError() << "has the size " << size
                           << " in 'batch_shape'; a size must be at least 1";
  return success();
}

LogicalResult BatchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FailureOr<FunctionOpInterface> callee =
      findCallee(*this, getFnAttr(), symbols);
  if (failed(callee))
    return failure();
  FunctionType type = getSignature(*callee);
  return verifyType(*this, *callee,
                    getBatchType(type, getBatchShape(), getSharedOperands(type),
                                 getSharedResults(type)));
}

} // namespace pipeline_run::enzyme
