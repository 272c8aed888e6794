#include "passes/fusion/FusedOp.h"

#include "passes/support/LoopBounds.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::fusion {

bool overwrites(LinalgOp op, OpOperand &init) {
  return op.getNumReductionLoops() == 0 &&
         op.getMatchingIndexingMap(&init).isPermutation();
}

AffineMap getProducerLoops(OpOperand &read) {
  auto result = cast<OpResult>(read.get());
  AffineMap written =
      cast<LinalgOp>(result.getOwner()).getIndexingMapMatchingResult(result);
  return inversePermutation(written).compose(
      cast<LinalgOp>(read.getOwner()).getMatchingIndexingMap(&read));
}

/// The destination of a structured op's result, which has the same shape.
static Value getDestination(Value result) {
  auto op = result.getDefiningOp<LinalgOp>();
  return op ? op.getDpsInits()[cast<OpResult>(result).getResultNumber()]
            : result;
}

FusedOp::FusedOp(LinalgOp other, LinalgOp model)
    : model(model), iterators(model.getIteratorTypesArray()),
      loc(FusedLoc::get(model.getContext(), {other.getLoc(), model.getLoc()})),
      body(std::make_unique<Block>()) {}

FusedOp FusedOp::recompute(LinalgOp producer, LinalgOp consumer) {
  FusedOp fused(producer, consumer);
  auto readOperand = [&](OpOperand &operand, AffineMap map) {
    return fused.read({operand.get(), map});
  };
  auto isProduced = [&](Value value) {
    return value.getDefiningOp() == producer.getOperation();
  };
  fused.takeOver(consumer, [&](OpOperand &operand, AffineMap) -> Value {
    if (!isProduced(operand.get()) ||
        (consumer.isDpsInit(&operand) && !overwrites(consumer, operand)))
      return nullptr;
    SmallVector<Value> elements =
        fused.evaluate(producer, getProducerLoops(operand), readOperand);
    return elements[cast<OpResult>(operand.get()).getResultNumber()];
  });
  // A destination that is overwritten only lends its shape, which the
  // producer's own destination has too.
  for (auto [output, init] :
       llvm::zip_equal(fused.outputs, consumer.getDpsInitsMutable()))
    if (isProduced(init.get()) && overwrites(consumer, init))
      output.access.value = getDestination(init.get());
  fused.prune();
  return fused;
}

FusedOp FusedOp::merge(LinalgOp first, LinalgOp second) {
  FusedOp fused(first, second);
  for (auto [loop, iterator] : llvm::enumerate(first.getIteratorTypesArray()))
    if (linalg::isReductionIterator(iterator))
      fused.iterators[loop] = iterator;
  SmallVector<Value> finished =
      fused.takeOver(first, [](OpOperand &, AffineMap) { return Value(); });
  fused.takeOver(second, [&](OpOperand &operand, AffineMap) -> Value {
    if (operand.get().getDefiningOp() != first.getOperation())
      return nullptr;
    return finished[cast<OpResult>(operand.get()).getResultNumber()];
  });
  fused.prune();
  return fused;
}

/// The element of `access`, which becomes an input unless it already is one.
Value FusedOp::read(Access access) {
  for (const Input &input : inputs)
    if (input.access == access)
      return input.element;
  Type type = access.value.getType();
  if (auto tensor = dyn_cast<TensorType>(type))
    type = tensor.getElementType();
  inputs.push_back({access, body->addArgument(type, access.value.getLoc())});
  return inputs.back().element;
}

/// Adds the detached `op` to the body, unless an equivalent op is there
/// already. Returns the op that stays.
Operation *FusedOp::append(Operation *op) {
  llvm::hash_code hash = OperationEquivalence::computeHash(
      op, OperationEquivalence::directHashValue,
      OperationEquivalence::ignoreHashValue,
      OperationEquivalence::IgnoreLocations);
  Operation *&earlier = known[hash];
  if (earlier && OperationEquivalence::isEquivalentTo(
                     earlier, op, OperationEquivalence::IgnoreLocations)) {
    op->erase();
    return earlier;
  }
  body->push_back(op);
  return earlier = op;
}

/// Appends a copy of the body of `op`, and returns what it yields. `loops` maps
/// an iteration of the draft to the iteration of `op` that is to be computed.
SmallVector<Value> FusedOp::evaluate(LinalgOp op, AffineMap loops,
                                     ElementFn getElement) {
  IRMapping mapping;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs())
    if (BlockArgument element = op.getMatchingBlockArgument(operand);
        !element.use_empty())
      mapping.map(
          element,
          getElement(*operand,
                     op.getMatchingIndexingMap(operand).compose(loops)));

  OpBuilder detached(op.getContext());
  auto getIndex = [&](unsigned loop) -> Value {
    return append(linalg::IndexOp::create(detached, loc, loop))->getResult(0);
  };
  for (Operation &scalar : op.getBlock()->without_terminator()) {
    auto index = dyn_cast<linalg::IndexOp>(scalar);
    if (!index) {
      Operation *copy = append(scalar.clone(mapping));
      mapping.map(scalar.getResults(), copy->getResults());
      continue;
    }
    AffineExpr position = loops.getResult(index.getDim());
    if (auto loop = dyn_cast<AffineDimExpr>(position)) {
      mapping.map(index.getResult(), getIndex(loop.getPosition()));
      continue;
    }
    SmallVector<Value> indices =
        llvm::map_to_vector(llvm::seq(loops.getNumDims()), getIndex);
    Operation *applied = append(affine::AffineApplyOp::create(
        detached, index.getLoc(), loops.getSubMap(index.getDim()), indices));
    mapping.map(index.getResult(), applied->getResult(0));
  }
  return llvm::map_to_vector(
      op.getBlock()->getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

/// Makes the results of `op` results of the draft. An operand for which
/// `getElement` gives nothing is read as `op` reads it.
SmallVector<Value> FusedOp::takeOver(LinalgOp op, ElementFn getElement) {
  size_t first = outputs.size();
  for (OpOperand &init : op.getDpsInitsMutable())
    outputs.push_back(
        {.access = {init.get(), op.getMatchingIndexingMap(&init)},
         .element = body->addArgument(getElementTypeOrSelf(init.get()), loc),
         .replaces = op.getTiedOpResult(&init)});

  auto loops =
      AffineMap::getMultiDimIdentityMap(op.getNumLoops(), op.getContext());
  SmallVector<Value> yielded =
      evaluate(op, loops, [&](OpOperand &operand, AffineMap map) -> Value {
        if (Value element = getElement(operand, map))
          return element;
        if (!op.isDpsInit(&operand))
          return read({operand.get(), map});
        return outputs[first + op.getTiedOpResult(&operand).getResultNumber()]
            .element;
      });
  for (auto [output, value] :
       llvm::zip_equal(llvm::drop_begin(outputs, first), yielded))
    output.yielded = value;
  replaced.push_back(op);
  return yielded;
}

/// Drops the results, scalar ops and inputs that nothing needs. An output is
/// needed if its result is used, or if the body reads its running value.
void FusedOp::prune() {
  DenseSet<Value> needed;
  SmallVector<Value> pending;
  auto need = [&](Value value) {
    if (value.getParentBlock() == body.get() && needed.insert(value).second)
      pending.push_back(value);
  };
  auto isUsedElsewhere = [&](const Output &output) {
    return llvm::any_of(output.replaces.getUsers(), [&](Operation *user) {
      return !llvm::is_contained(replaced, user);
    });
  };
  // A structured op needs at least one result.
  bool keepAll = llvm::none_of(outputs, isUsedElsewhere);
  for (const Output &output : outputs)
    if (keepAll || isUsedElsewhere(output))
      need(output.element);
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (Operation *op = value.getDefiningOp())
      op->walk([&](Operation *inner) {
        llvm::for_each(inner->getOperands(), need);
      });
    for (const Output &output : outputs)
      if (output.element == value)
        need(output.yielded);
  }

  auto isNeeded = [&](Value value) { return needed.contains(value); };
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*body)))
    if (llvm::none_of(op.getResults(), isNeeded))
      op.erase();
  llvm::erase_if(inputs, [&](Input &in) { return !isNeeded(in.element); });
  llvm::erase_if(outputs, [&](Output &out) { return !isNeeded(out.element); });
  known.clear();
}

SmallVector<Access> FusedOp::getInputs() const {
  return llvm::map_to_vector(inputs, [](const Input &in) { return in.access; });
}

SmallVector<Access> FusedOp::getOutputs() const {
  return llvm::map_to_vector(outputs,
                             [](const Output &out) { return out.access; });
}

unsigned FusedOp::size() const {
  unsigned count = 0;
  body->walk([&](Operation *) { ++count; });
  return count;
}

/// A structured op takes its loop bounds from its operands. Gives each loop
/// that has lost its last such operand an empty one, which is never read.
void FusedOp::addMissingLoopBounds(OpBuilder &builder) {
  unsigned numLoops = model.getNumLoops();
  for (unsigned loop : llvm::seq(numLoops)) {
    AffineExpr index = builder.getAffineDimExpr(loop);
    auto bounds = [&](const auto &operand) {
      return llvm::is_contained(operand.access.map.getResults(), index);
    };
    if (llvm::any_of(inputs, bounds) || llvm::any_of(outputs, bounds))
      continue;
    auto [source, axis] = findLoopBound(model, loop);
    OpFoldResult size =
        tensor::getMixedSize(builder, loc, getDestination(source), axis);
    read({tensor::EmptyOp::create(builder, loc, {size}, builder.getI8Type()),
          AffineMap::get(numLoops, 0, index)});
  }
}

linalg::GenericOp FusedOp::commit(RewriterBase &rewriter) && {
  addMissingLoopBounds(rewriter);
  SmallVector<Value> ins, outs, elements, yielded;
  SmallVector<AffineMap> maps;
  for (const Input &input : inputs) {
    ins.push_back(input.access.value);
    maps.push_back(input.access.map);
    elements.push_back(input.element);
  }
  for (const Output &output : outputs) {
    outs.push_back(output.access.value);
    maps.push_back(output.access.map);
    elements.push_back(output.element);
    yielded.push_back(output.yielded);
  }

  auto generic = linalg::GenericOp::create(rewriter, loc, TypeRange(outs), ins,
                                           outs, maps, iterators);
  Block &block = generic.getRegion().emplaceBlock();
  block.getOperations().splice(block.end(), body->getOperations());
  OpBuilder atEnd = OpBuilder::atBlockEnd(&block);
  linalg::YieldOp::create(atEnd, loc, yielded);
  for (Value element : elements)
    element.replaceAllUsesWith(
        block.addArgument(element.getType(), element.getLoc()));

  generic->setDiscardableAttrs(model->getDiscardableAttrDictionary());
  generic->removeDiscardableAttr(
      linalg::LinalgDialect::kMemoizedIndexingMapsAttrName);
  if (auto original = dyn_cast<linalg::GenericOp>(*model))
    generic.setDocAttr(original.getDocAttr());

  for (auto [output, result] : llvm::zip_equal(outputs, generic.getResults()))
    rewriter.replaceAllUsesWith(output.replaces, result);
  for (Operation *op : llvm::reverse(replaced))
    rewriter.eraseOp(op);
  return generic;
}

} // namespace pipeline_run::fusion
