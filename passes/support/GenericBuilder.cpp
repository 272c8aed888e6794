#include "passes/support/GenericBuilder.h"

#include "passes/support/Ops.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

namespace pipeline_run {

bool spansLoop(AffineMap map, unsigned loop) {
  return llvm::is_contained(map.getResults(),
                            getAffineDimExpr(loop, map.getContext()));
}

bool overwritesInit(linalg::LinalgOp op, OpOperand &init) {
  // `payloadUsesValueFromOperand` denies that a `linalg.map` reads its init.
  return op.getMatchingBlockArgument(&init).use_empty() &&
         op.getMatchingIndexingMap(&init).isPermutation();
}

AffineMap getIdentityMap(Value array) {
  return AffineMap::getMultiDimIdentityMap(
      cast<ShapedType>(array.getType()).getRank(), array.getContext());
}

GenericBuilder::GenericBuilder(ImplicitLocOpBuilder &outside)
    : body(outside.getLoc(), outside.getContext()), outside(outside) {
  body.setInsertionPointToEnd(&region.emplaceBlock());
}

Value GenericBuilder::addElement(Value array) {
  return region.addArgument(getElementTypeOrSelf(array), body.getLoc());
}

Value GenericBuilder::read(Value array, AffineMap map) {
  if (!isArray(array.getType()))
    return array;
  if (Value scalar = getFillValue(array))
    return scalar;
  for (const Operand &input : inputs)
    if (input.array == array && input.map == map)
      return input.element;
  inputs.push_back({array, map, addElement(array)});
  return inputs.back().element;
}

void GenericBuilder::assign(Value array, AffineMap map, Value value) {
  update(array, map, [&](Value) { return value; });
}

void GenericBuilder::update(Value array, AffineMap map,
                            function_ref<Value(Value)> combine) {
  Value element = addElement(array);
  outputs.push_back({array, map, element, combine(element)});
}

void GenericBuilder::addTo(Value array, AffineMap map, Value value) {
  update(array, map, [&](Value sum) { return createAdd(body, sum, value); });
}

/// Ends the body, erases its dead ops and hoists its invariant ones.
void GenericBuilder::simplifyBody() {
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
Value GenericBuilder::foldToFillOrInput() {
  Operand &output = outputs.front();
  if (outputs.size() != 1 || !output.map.isPermutation())
    return {};
  if (output.stored.getParentRegion() != &region)
    return fill(outside, output.array, output.stored);
  for (const Operand &input : inputs)
    if (input.element == output.stored && input.map == output.map &&
        getStorage(input.array) == Storage::Tensor)
      return castTensor(outside, input.array, output.array.getType());
  return {};
}

Values GenericBuilder::finish(ArrayRef<OpFoldResult> extents) {
  simplifyBody();
  if (Value simple = foldToFillOrInput())
    return {simple};

  Storage storage = getStorage(outputs.front().array);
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
  // A generic op takes the length of each loop from an operand. For loops that
  // none spans, add one that is never read, like the window of a pooling op.
  Value window;
  if (!unspanned.empty()) {
    window =
        createScratch(outside, storage, unspannedExtents, outside.getI8Type());
    read(window, AffineMap::get(loops, 0, unspanned, outside.getContext()));
  }

  // The block arguments came in the order of use, but inputs must come first.
  Values arrays;
  SmallVector<AffineMap> maps;
  Block &block = region.front();
  unsigned provisional = block.getNumArguments();
  for (Operand &operand : llvm::concat<Operand>(inputs, outputs)) {
    arrays.push_back(operand.array);
    maps.push_back(operand.map);
    operand.element.replaceAllUsesWith(addElement(operand.array));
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

Value tabulate(ImplicitLocOpBuilder &b, Value array,
               function_ref<Value(ImplicitLocOpBuilder &, Values)> compute) {
  GenericBuilder generic(b);
  AffineMap identity = getIdentityMap(array);
  Values at;
  for (unsigned loop : llvm::seq(identity.getNumDims()))
    at.push_back(linalg::IndexOp::create(generic.body, loop));
  generic.assign(array, identity, compute(generic.body, at));
  return generic.finish().front();
}

Value mapElements(ImplicitLocOpBuilder &b, ValueRange operands,
                  function_ref<Value(ImplicitLocOpBuilder &, Values)> compute) {
  GenericBuilder generic(b);
  AffineMap identity = getIdentityMap(operands.back());
  Value element =
      compute(generic.body, llvm::map_to_vector(operands, [&](Value operand) {
                return generic.read(operand, identity);
              }));
  Sizes sizes = getSizes(b, operands.back());
  generic.assign(tensor::EmptyOp::create(b, sizes, element.getType()), identity,
                 element);
  return generic.finish().front();
}

} // namespace pipeline_run
