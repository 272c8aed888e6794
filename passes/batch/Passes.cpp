// Turns a function into one that handles many inputs at once, as JAX's `vmap`
// does. Each input is a *lane*. A value that differs between lanes becomes a
// *batch*: an array with a row for each lane. Any other value is *shared*.
//
//   @f(%x: f32, %w: f32)             @batched_f(%x: tensor<8xf32>, %w: f32)
//     %s = math.exp %w                 %s = math.exp %w
//     %y = arith.mulf %x, %s    =>     %y = linalg.generic ins(%x) {
//     return %y                               arith.mulf %element, %s }
//                                      return %y
//
// 1. analysis/ finds how each value varies between lanes, through calls.
// 2. rules/ gives the batched form of each kind of op.
// 3. rewrite/ builds the new function block by block. It copies shared ops,
//    applies the rules, and runs all else in a loop over the lanes.

#include "passes/Registration.h"
#include "passes/batch/Batching.h"
#include "passes/batch/rewrite/BatchedFunctions.h"
#include "passes/batch/rewrite/LaneLoop.h"
#include "passes/batch/rules/Rules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run::batch {
#define GEN_PASS_DECL
#define GEN_PASS_DEF_BATCHPASS
#define GEN_PASS_DEF_ENZYMEBATCHPASS
#define GEN_PASS_REGISTRATION_BATCHPASS
#define GEN_PASS_REGISTRATION_ENZYMEBATCHPASS
#include "passes/batch/Passes.h.inc"

void insertDependentDialects(DialectRegistry &registry) {
  registry
      .insert<arith::ArithDialect, cf::ControlFlowDialect, func::FuncDialect,
              linalg::LinalgDialect, memref::MemRefDialect, scf::SCFDialect,
              tensor::TensorDialect, vector::VectorDialect>();
}

/// The function `name` of `module`, or else the only one in a nested module.
static FailureOr<func::FuncOp> findFunction(ModuleOp module, StringRef name) {
  if (auto function = module.lookupSymbol<func::FuncOp>(name))
    return function;
  SmallVector<func::FuncOp> matches;
  SmallVector<StringRef> others;
  module.walk([&](func::FuncOp function) {
    if (function.getName() == name)
      matches.push_back(function);
    else if (others.size() < 10)
      others.push_back(function.getName());
  });
  if (matches.size() == 1)
    return matches.front();

  InFlightDiagnostic error = emitError(module.getLoc());
  error << "can't batch @" << name << ": ";
  if (!matches.empty())
    return error << "several nested modules have such a function; anchor the "
                    "pass on a nested module, or use enzyme.batch";
  error << "there is no such function";
  if (!others.empty())
    error.attachNote() << "the module's functions include "
                       << llvm::join(others, ", ");
  return error;
}

static FailureOr<SmallVector<int64_t>> parseSizes(func::FuncOp function,
                                                  ArrayRef<std::string> texts) {
  if (texts.empty())
    return emitCannotBatch(function.getLoc(), function)
           << "'sizes' needs a number or 'dynamic' for each batch axis";
  SmallVector<int64_t> sizes;
  for (StringRef text : texts) {
    int64_t &size = sizes.emplace_back(ShapedType::kDynamic);
    if (text != "dynamic" && (text.getAsInteger(10, size) || size < 1))
      return emitCannotBatch(function.getLoc(), function)
             << "'sizes' holds " << text
             << ", but a size is a number of at least 1, or 'dynamic'";
  }
  return sizes;
}

static FailureOr<llvm::SmallBitVector>
parseShared(func::FuncOp function, ArrayRef<int64_t> positions) {
  int64_t count = function.getNumArguments();
  llvm::SmallBitVector shared(count);
  for (int64_t position : positions) {
    if (position < 0 || position >= count)
      return emitCannotBatch(function.getLoc(), function)
             << "'shared' holds " << position << ", which is out of range for "
             << count << " argument(s); positions start at 0";
    shared.set(position);
  }
  return shared;
}

/// Only a private definition can be renamed without anyone noticing.
static LogicalResult checkNameIsAvailable(func::FuncOp function, StringRef name,
                                          SymbolTable &table) {
  auto owner = table.lookup<SymbolOpInterface>(name);
  if (!owner || (owner.isPrivate() && !owner.isDeclaration()))
    return success();
  InFlightDiagnostic error = emitCannotBatch(function.getLoc(), function);
  error << "the name @" << name << " is taken; choose another with 'name'";
  error.attachNote(owner.getLoc()) << "it is taken here";
  return error;
}

/// Makes `batched` public under `name`, which a private function gives up.
static LogicalResult publish(func::FuncOp batched, StringRef name,
                             SymbolTable &table) {
  batched.setPublic();
  Operation *owner = table.lookup(name);
  if (owner == batched)
    return success();
  if ((owner && failed(table.renameToUnique(owner, {}))) ||
      failed(table.rename(batched, name)))
    return emitError(batched.getLoc())
           << "can't name the batched function @" << name;
  return success();
}

/// Has `batched` assert that its arguments agree on the dynamic batch sizes.
static void checkLaneCounts(func::FuncOp batched, ArrayRef<int64_t> sizes,
                            const llvm::SmallBitVector &shared) {
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(batched.getLoc(), &batched.front());
  SmallVector<BlockArgument> batches = llvm::filter_to_vector(
      batched.getArguments(),
      [&](BlockArgument argument) { return !shared[argument.getArgNumber()]; });
  if (batches.size() < 2 || !ShapedType::isDynamicShape(sizes))
    return;
  Sizes expected = getSizes(b, batches.front());
  expected.truncate(sizes.size());
  for (BlockArgument batch : llvm::drop_begin(batches))
    assertEqualSizes(
        b, ArrayRef(getSizes(b, batch)).take_front(sizes.size()), expected,
        "@" + batched.getName() + ": arguments " +
            Twine(batches.front().getArgNumber()) + " and " +
            Twine(batch.getArgNumber()) + " have different batch sizes");
}

namespace {
struct BatchPass : impl::BatchPassBase<BatchPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    insertDependentDialects(registry);
  }

  void runOnOperation() override {
    SymbolTableCollection symbols;
    BatchedFunctions functions(symbols);
    if (failed(addNamedFunction(functions, symbols)) ||
        failed(functions.replaceAllIn(getOperation())))
      signalPassFailure();
  }

  LogicalResult addNamedFunction(BatchedFunctions &functions,
                                 SymbolTableCollection &symbols) {
    if (function.empty()) {
      if (sizes.empty() && shared.empty() && name.empty())
        return success();
      return emitError(getOperation().getLoc())
             << "batch has 'sizes', 'shared' or 'name', but no 'function' to "
                "apply them to";
    }
    FailureOr<func::FuncOp> original = findFunction(getOperation(), function);
    if (failed(original))
      return failure();
    SymbolTable &table = symbols.getSymbolTable((*original)->getParentOp());
    std::string newName =
        name.empty() ? "batched_" + function : name.getValue();
    auto axes = parseSizes(*original, *sizes);
    auto sharedArguments = parseShared(*original, *shared);
    if (failed(checkNameIsAvailable(*original, newName, table)) ||
        failed(axes) || failed(sharedArguments))
      return failure();

    FailureOr<func::FuncOp> batched = functions.request(
        original->getLoc(), *original, *axes, *sharedArguments,
        llvm::SmallBitVector(original->getNumResults()));
    if (failed(batched) || failed(publish(*batched, newName, table)))
      return failure();
    checkLaneCounts(*batched, *axes, *sharedArguments);
    return success();
  }
};

struct EnzymeBatchPass : impl::EnzymeBatchPassBase<EnzymeBatchPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    insertDependentDialects(registry);
  }

  void runOnOperation() override {
    SymbolTableCollection symbols;
    if (failed(replaceBatchOps(getOperation(), symbols)))
      signalPassFailure();
  }
};
} // namespace
} // namespace pipeline_run::batch

void pipeline_run::registerBatch(DialectRegistry &registry) {
  batch::registerBatchPass();
  if (!PassInfo::lookup("enzyme-batch"))
    batch::registerEnzymeBatchPass();

  batch::registerCallRules(registry);
  batch::registerControlFlowRules(registry);
  batch::registerLinalgRules(registry);
  batch::registerScalarRules(registry);
  batch::registerTensorRules(registry);
}
