#include "passes/differentiate/Kernel.h"

#include "passes/support/Ops.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

namespace pipeline_run::differentiate {

bool spansLoop(AffineMap map, unsigned loop) {
  return llvm::is_contained(map.getResults(),
                            getAffineDimExpr(loop, map.getContext()));
}

Kernel::Kernel(Emitter &outside)
    : outside(outside), body(outside.getLoc(), outside.getContext()) {
  body.setInsertionPointToEnd(&region.emplaceBlock());
}

Value Kernel::newElement(Value array) {
  return region.addArgument(getElementTypeOrSelf(array), body.getLoc());
}

Value Kernel::read(Value array, AffineMap map) {
  if (!isa<RankedTensorType, MemRefType>(array.getType()))
    return array;
  if (Value scalar = splatOf(array))
    return scalar;
  for (const Operand &input : inputs)
    if (input.array == array && input.map == map)
      return input.element;
  inputs.push_back({array, map, newElement(array)});
  return inputs.back().element;
}

void Kernel::assign(Value array, AffineMap map, Value value) {
  update(array, map, [&](Value) { return value; });
}

void Kernel::update(Value array, AffineMap map,
                    function_ref<Value(Value)> combine) {
  Value element = newElement(array);
  outputs.push_back({array, map, element, combine(element)});
}

void Kernel::addTo(Value array, AffineMap map, Value value) {
  update(array, map, [&](Value sum) { return add(body, sum, value); });
}

/// Ends the body, and leaves in it only what is needed and varies.
void Kernel::simplifyBody() {
  Block &block = region.front();
  linalg::YieldOp::create(
      body, llvm::map_to_vector(outputs, [](auto &out) { return out.stored; }));
  eraseDeadOps(block);
  auto varies = [&](Value value) { return value.getParentBlock() == &block; };
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator()))
    if (isPure(&op) && !op.getNumRegions() && !isa<linalg::IndexOp>(op) &&
        llvm::none_of(op.getOperands(), varies))
      op.moveBefore(outside.getBlock(), outside.getInsertionPoint());
  llvm::erase_if(inputs, [](auto &input) { return input.element.use_empty(); });
}

/// The only output, if it is just a fill or one of the input tensors.
Value Kernel::withoutLoops() {
  Operand &output = outputs.front();
  if (outputs.size() != 1 || !output.map.isPermutation())
    return {};
  if (output.stored.getParentRegion() != &region)
    return fill(outside, output.array, output.stored);
  for (const Operand &input : inputs)
    if (input.element == output.stored && input.map == output.map &&
        storageOf(input.array) == Storage::Tensor)
      return castTensor(outside, input.array, output.array.getType());
  return {};
}

SmallVector<Value> Kernel::finish(ArrayRef<OpFoldResult> extents) {
  simplifyBody();
  if (Value simple = withoutLoops())
    return {simple};

  Storage storage = storageOf(outputs.front().array);
  unsigned loops = outputs.front().map.getNumDims();
  SmallVector<utils::IteratorType> iterators;
  SmallVector<AffineExpr> unspanned;
  Sizes unspannedExtents;
  for (unsigned loop = 0; loop < loops; ++loop) {
    auto spans = [&](auto &operand) { return spansLoop(operand.map, loop); };
    iterators.push_back(llvm::all_of(outputs, spans)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
    if (llvm::none_of(inputs, spans) && llvm::none_of(outputs, spans)) {
      unspanned.push_back(outside.getAffineDimExpr(loop));
      unspannedExtents.push_back(extents[loop]);
    }
  }
  // As in a pooling op, an operand that is never read gives their lengths.
  Value window;
  if (!unspanned.empty()) {
    window = newArray(outside, storage, unspannedExtents, outside.getI8Type());
    read(window, AffineMap::get(loops, 0, unspanned, outside.getContext()));
  }

  SmallVector<Value> arrays;
  SmallVector<AffineMap> maps;
  Block &block = region.front();
  unsigned provisional = block.getNumArguments();
  for (Operand &operand : llvm::concat<Operand>(inputs, outputs)) {
    arrays.push_back(operand.array);
    maps.push_back(operand.map);
    operand.element.replaceAllUsesWith(newElement(operand.array));
  }
  block.eraseArguments(0, provisional);

  ValueRange inits = ValueRange(arrays).take_back(outputs.size());
  bool onTensors = storage == Storage::Tensor;
  auto generic = linalg::GenericOp::create(
      outside, onTensors ? TypeRange(inits) : TypeRange(),
      ValueRange(arrays).drop_back(inits.size()), inits, maps, iterators);
  generic.getRegion().takeBody(region);
  if (window)
    release(outside, window);
  return onTensors ? ValueRange(generic.getResults()) : inits;
}

} // namespace pipeline_run::differentiate
