#include "passes/differentiate/Buffers.h"

#include "passes/support/Buffers.h"
#include "passes/support/GenericBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace pipeline_run::differentiate {

Value createPlaceholder(ImplicitLocOpBuilder &b, Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    Values sizes(tensor.getNumDynamicDims(), createIndex(b, 0));
    return tensor::EmptyOp::create(b, type, sizes);
  }
  if (type.isSignlessIntOrIndexOrFloat())
    return createConstant(b, type, 0);
  return ub::PoisonOp::create(b, type, nullptr);
}

/// Whether `size` is a sum of what has been loaded, and so can't be folded.
static bool comesFromMemory(Value size) {
  Operation *op = size.getDefiningOp();
  if (isa_and_present<arith::AddIOp, memref::DimOp>(op))
    return comesFromMemory(op->getOperand(0));
  return isa_and_present<memref::LoadOp>(op);
}

void protectManualAllocations(Block &function) {
  SmallVector<OpOperand *> sizes;
  function.walk([&](memref::AllocOp alloc) {
    if (alloc->hasAttr(
            bufferization::BufferizationDialect::kManualDeallocation))
      for (OpOperand &size : alloc.getDynamicSizesMutable())
        if (!comesFromMemory(size.get()))
          sizes.push_back(&size);
  });
  if (sizes.empty())
    return;
  auto b = ImplicitLocOpBuilder::atBlockBegin(function.getParent()->getLoc(),
                                              &function);
  Value cell = createScratch(b, Storage::Buffer, {}, b.getIndexType());
  for (OpOperand *size : sizes) {
    b.setInsertionPoint(size->getOwner());
    memref::StoreOp::create(b, size->get(), cell, ValueRange());
    size->set(readElement(b, cell, {}));
  }
  b.setInsertionPoint(function.getTerminator());
  release(b, cell);
}

/// Whether anything after `op` in the block of `value` uses that.
static bool isUsedAfter(Value value, Operation *op) {
  Block *block = value.getParentBlock();
  op = block->findAncestorOpInBlock(*op);
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return op->isBeforeInBlock(block->findAncestorOpInBlock(*user));
  });
}

void shortenAliasChains(Block &function) {
  constexpr unsigned mostNames = 4;
  DenseMap<Value, unsigned> earlierNames;
  SmallVector<OpOperand *> copied;
  auto passOn = [&](OpOperand &use, Value result) {
    Operation *op = result.getDefiningOp();
    unsigned names = earlierNames.lookup(use.get());
    if (!op->isAncestor(use.get().getParentBlock()->getParentOp()))
      names += isUsedAfter(use.get(), op);
    if (names < mostNames)
      earlierNames[result] = std::max(earlierNames.lookup(result), names);
    else
      copied.push_back(&use);
  };
  function.walk([&](Operation *op) {
    for (OpResult result : op->getResults()) {
      if (!isa<RankedTensorType>(result.getType()))
        continue;
      if (isa<arith::SelectOp>(op) && op->getOperand(0).getType().isInteger())
        for (OpOperand &choice : op->getOpOperands().drop_front())
          passOn(choice, result);
      if (isa<scf::IfOp, scf::IndexSwitchOp>(op))
        for (Region &branch : op->getRegions())
          passOn(branch.front().back().getOpOperand(result.getResultNumber()),
                 result);
    }
  });
  for (OpOperand *use : copied) {
    ImplicitLocOpBuilder b(use->getOwner()->getLoc(), use->getOwner());
    use->set(bufferization::AllocTensorOp::create(
        b, cast<RankedTensorType>(use->get().getType()), ValueRange(),
        use->get()));
  }
}

Value sumLeadingAxes(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  auto kept = dyn_cast<RankedTensorType>(type);
  unsigned rank = kept ? kept.getRank() : 0;
  Sizes sizes = getSizes(b, tensor);
  Type element = getElementTypeOrSelf(tensor);
  AffineMap all = getIdentityMap(tensor);
  Value sum = clear(b, createScratch(b, Storage::Tensor,
                                     ArrayRef(sizes).take_back(rank), element));
  GenericBuilder generic(b);
  generic.addTo(sum, all.getSliceMap(sizes.size() - rank, rank),
                generic.read(tensor, all));
  sum = generic.finish(sizes).front();
  return kept ? castTensor(b, sum, type) : readElement(b, sum, {});
}

Value clear(ImplicitLocOpBuilder &b, Value array) {
  Type element = getElementTypeOrSelf(array);
  if (isReference(element))
    return array;
  return fill(b, array, createConstant(b, element, 0));
}

void record(ImplicitLocOpBuilder &b, Value value, Value tape, ValueRange at) {
  auto store = memref::StoreOp::create(b, value, tape, at);
  if (isReference(value))
    store->setAttr(borrowedMark, b.getUnitAttr());
}

Value copyToBuffer(ImplicitLocOpBuilder &b, Value array) {
  Value copy = createScratch(b, Storage::Buffer, getSizes(b, array),
                             getElementTypeOrSelf(array));
  copyInto(b, array, copy);
  return copy;
}

Value copyToTensor(ImplicitLocOpBuilder &b, Value buffer) {
  auto type = cast<RankedTensorType>(
      memref::getTensorTypeFromMemRefType(buffer.getType()));
  Value view = bufferization::ToTensorOp::create(b, type, buffer,
                                                 /*restrict=*/true);
  return bufferization::AllocTensorOp::create(b, type, ValueRange(), view);
}

void copyInto(ImplicitLocOpBuilder &b, Value array, Value buffer) {
  // Unlike `memref.copy`, this needs no run-time library for strided buffers.
  if (getStorage(array) == Storage::Buffer) {
    linalg::CopyOp::create(b, array, buffer);
    return;
  }
  bufferization::MaterializeInDestinationOp::create(
      b, Type(), array, buffer, /*restrict=*/false, /*writable=*/true);
}

ZeroBuffer createZeroBufferLike(ImplicitLocOpBuilder &b, Value buffer,
                                Type element) {
  auto type = cast<MemRefType>(buffer.getType());
  if (element)
    type = MemRefType::Builder(type).setElementType(element);
  Value view, allocation;
  if (type.getLayout().isIdentity() || !type.isStrided()) {
    view = allocation = memref::AllocOp::create(
        b, type, decomposeMixedValues(getSizes(b, buffer)).second);
  } else {
    memref::ReinterpretCastOp strided =
        allocateStrided(b, b.getLoc(), buffer, element);
    view = strided;
    allocation = strided.getSource();
  }
  markManual(allocation.getDefiningOp());
  return {view, clear(b, allocation)};
}

} // namespace pipeline_run::differentiate
