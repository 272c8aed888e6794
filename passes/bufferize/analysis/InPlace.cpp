// Goes through a function in order. At each op it settles the operands that the
// op overwrites, and then finds the places of the op's results.
//
// One pass is enough for loops too, because a loop owns what it carries. Each
// init and each yielded tensor is claimed as if it were overwritten, so in the
// body every carried tensor is a buffer that nothing else needs.

#include "passes/bufferize/analysis/InPlace.h"

#include "passes/analysis/ControlFlow.h"
#include "passes/analysis/Effects.h"
#include "passes/analysis/Views.h"
#include "passes/bufferize/Tensors.h"
#include "passes/bufferize/analysis/Conflicts.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace pipeline_run::bufferize {

static auto getTensorOperands(Operation *op) {
  return llvm::make_filter_range(op->getOpOperands(), [](OpOperand &operand) {
    return isTensor(operand.get());
  });
}

namespace {
class InPlaceAnalysis {
public:
  InPlaceAnalysis(Operation *unit, const Accesses &accesses,
                  Summaries &summaries, EffectAnalysis &effects, Copies &copies)
      : unit(unit), accesses(accesses), summaries(summaries), effects(effects),
        copies(copies), liveness(unit, accesses),
        conflicts(accesses, liveness, places, copies) {}

  /// Adds to the copies, and to the summary of a function.
  LogicalResult run();

private:
  void visitRegions(Operation *op);
  void visit(Operation *op);
  void visitOrdinary(Operation *op);
  void visitControlFlow(Operation *op);
  void visitCall(CallOpInterface call);
  void visitReturn(Operation *op);
  void visitParallelInsertion(tensor::ParallelInsertSliceOp insertion);
  void visitToTensor(bufferization::ToTensorOp op);
  void visitToBuffer(bufferization::ToBufferOp op);
  void visitMaterialization(bufferization::MaterializeInDestinationOp op);
  void visitDeallocation(bufferization::DeallocTensorOp op);

  void claimWrittenOperands(Operation *op);
  void claimForwardedOperands(Operation *op);
  bool tryToTakeOver(OpOperand &operand, ArrayRef<OpOperand *> rivals = {});
  Place *createArgumentBuffer(BlockArgument argument);
  PlaceSet findPlacesAfterLoop(OpResult result);
  void mergeUnsharedBuffers(OpResult result);
  void addViews(OpOperand &operand, Operation *view, PlaceSet &to);
  bool hasOrigin(OpOperand &operand, Place::Origin origin);

  Operation *unit;
  const Accesses &accesses;
  Summaries &summaries;
  EffectAnalysis &effects;
  Copies &copies;
  TensorLiveness liveness;
  Places places;
  Conflicts conflicts;
  /// The innermost loop around the op at hand, or else the function.
  Operation *scope = nullptr;
  bool hasFailed = false;
};
} // namespace

LogicalResult InPlaceAnalysis::run() {
  visitRegions(unit);
  if (auto function = dyn_cast<FunctionOpInterface>(unit))
    for (auto [index, argument] : llvm::enumerate(function.getArguments())) {
      if (accesses.isRead(argument))
        summaries.of(function).reads.insert(index);
      if (places.of(argument).front()->isWritten)
        summaries.of(function).writes.insert(index);
    }
  return failure(hasFailed);
}

Place *InPlaceAnalysis::createArgumentBuffer(BlockArgument argument) {
  // Branches pass on only local buffers.
  Place *buffer = places.createBuffer(scope);
  if (!argument.getOwner()->isEntryBlock())
    return buffer;
  buffer->origin = Place::Origin::Argument;
  buffer->argument = argument;
  if (auto function = dyn_cast<FunctionOpInterface>(scope)) {
    auto mark = function.getArgAttrOfType<BoolAttr>(
        argument.getArgNumber(),
        bufferization::BufferizationDialect::kWritableAttrName);
    buffer->isWritable = !mark || mark.getValue();
  } else {
    buffer->isWritable = isSequentialLoop(scope) || isa<scf::ForallOp>(scope);
  }
  return buffer;
}

void InPlaceAnalysis::visitRegions(Operation *op) {
  llvm::SaveAndRestore innermost(scope, mayRepeatRegions(op) ? op : scope);
  for (Region &region : op->getRegions())
    for (Block *block : getBlocksSortedByDominance(region)) {
      for (BlockArgument argument : block->getArguments())
        if (isTensor(argument))
          places.assign(argument, {createArgumentBuffer(argument)});
      for (Operation &child : *block)
        if (!isa<FunctionOpInterface>(child))
          visit(&child);
    }
}

void InPlaceAnalysis::visit(Operation *op) {
  if (!hasTensors(op))
    return visitRegions(op);
  if (isReturn(op))
    return visitReturn(op);
  if (forwardsTensors(op))
    return visitControlFlow(op);
  using namespace bufferization;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](CallOpInterface call) { visitCall(call); })
      .Case(
          [&](tensor::ParallelInsertSliceOp op) { visitParallelInsertion(op); })
      .Case([&](ToTensorOp op) { visitToTensor(op); })
      .Case([&](ToBufferOp op) { visitToBuffer(op); })
      .Case([&](MaterializeInDestinationOp op) { visitMaterialization(op); })
      .Case([&](DeallocTensorOp op) { visitDeallocation(op); })
      .Default([&](Operation *op) { visitOrdinary(op); });
}

bool InPlaceAnalysis::hasOrigin(OpOperand &operand, Place::Origin origin) {
  return llvm::any_of(conflicts.getPlaces(operand), [&](Place *place) {
    return place->getBuffer().origin == origin;
  });
}

/// Adds a view of each place of `operand`: any part of it, if `view` is null.
void InPlaceAnalysis::addViews(OpOperand &operand, Operation *view,
                               PlaceSet &to) {
  for (Place *place : conflicts.getPlaces(operand))
    to.push_back(
        place == places.getReadOnly() ? place : places.createView(place, view));
}

/// Claims a buffer for good, and loses track of it. That is only safe if it is
/// nobody else's: neither the caller's, nor a part of a larger tensor.
bool InPlaceAnalysis::tryToTakeOver(OpOperand &operand,
                                    ArrayRef<OpOperand *> rivals) {
  return llvm::all_of(conflicts.getPlaces(operand),
                      [](Place *place) {
                        return !place->parent &&
                               place->origin == Place::Origin::Local;
                      }) &&
         conflicts.tryToClaim(operand, rivals, scope);
}

//===----------------------------------------------------------------------===//
// Ordinary ops and calls
//===----------------------------------------------------------------------===//

void InPlaceAnalysis::claimWrittenOperands(Operation *op) {
  SmallVector<OpOperand *> rivals;
  for (OpOperand &operand : getTensorOperands(op))
    if (const Access &access = accesses.of(operand);
        access.reads && !access.writes)
      rivals.push_back(&operand);
  for (OpOperand &operand : getTensorOperands(op)) {
    if (!accesses.of(operand).writes)
      continue;
    if (conflicts.tryToClaim(operand, rivals, scope))
      rivals.push_back(&operand);
    else
      conflicts.copy(operand, scope);
  }
}

void InPlaceAnalysis::visitOrdinary(Operation *op) {
  // Nothing tells where the parent of an unknown terminator puts its tensors.
  if (op->hasTrait<OpTrait::IsTerminator>()) {
    for (OpOperand &operand : getTensorOperands(op))
      conflicts.copy(operand, scope);
    return;
  }
  claimWrittenOperands(op);
  visitRegions(op);

  bool keepsElements =
      isa<DestinationStyleOpInterface, arith::SelectOp, tensor::CastOp>(op);
  bool isKnownView = isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                         tensor::ExtractSliceOp>(op);
  SmallVector<PlaceSet> found(op->getNumResults());
  for (OpOperand &operand : getTensorOperands(op))
    for (Value alias : accesses.of(operand).aliases) {
      auto result = dyn_cast<OpResult>(alias);
      if (!result || result.getOwner() != op)
        continue;
      PlaceSet &set = found[result.getResultNumber()];
      if (keepsElements)
        set.append(conflicts.getPlaces(operand));
      else
        addViews(operand, isKnownView ? op : nullptr, set);
    }
  for (auto [result, set] : llvm::zip_equal(op->getResults(), found)) {
    if (!isTensor(result))
      continue;
    if (set.empty())
      set = {hasWritableResult(result) ? places.createBuffer(scope)
                                       : places.getReadOnly()};
    places.assign(result, set);
    mergeUnsharedBuffers(result);
  }
}

void InPlaceAnalysis::visitCall(CallOpInterface call) {
  claimWrittenOperands(call);
  const FunctionSummary &callee = summaries.ofCallee(call);
  OpOperand *arguments = call.getArgOperands().getBase();
  SmallVector<Place *> newBuffers;
  for (OpResult result : call->getResults()) {
    PlaceSet set{newBuffers.emplace_back(places.createBuffer(scope))};
    if (!isTensor(result))
      continue;
    if (auto entry = callee.results.find(result.getResultNumber());
        entry != callee.results.end()) {
      const FunctionSummary::Result &known = entry->second;
      for (unsigned index : known.arguments)
        set.append(conflicts.getPlaces(arguments[index]));
      for (unsigned index : known.partsOfArguments)
        addViews(arguments[index], nullptr, set);
      for (unsigned index : known.partsOfResults)
        set.push_back(places.createView(newBuffers[index], nullptr));
      if (known.isReadOnly)
        set.push_back(places.getReadOnly());
    }
    places.assign(result, set);
  }
  for (OpResult result : call->getResults())
    mergeUnsharedBuffers(result);
}

void InPlaceAnalysis::visitReturn(Operation *op) {
  FunctionSummary &summary = summaries.of(cast<FunctionOpInterface>(unit));
  DenseMap<Place *, unsigned> firstResultIn;
  for (OpOperand &operand : getTensorOperands(op)) {
    // The caller could change the memref without knowing of the tensor.
    if (hasOrigin(operand, Place::Origin::MemRef))
      conflicts.copy(operand, scope);
    unsigned index = operand.getOperandNumber();
    FunctionSummary::Result &result = summary.results[index];
    for (Place *place : conflicts.getPlaces(operand)) {
      Place &buffer = place->getBuffer();
      result.isReadOnly |= !buffer.isWritable;
      if (buffer.argument && buffer.scope == unit)
        (place == &buffer ? result.arguments : result.partsOfArguments)
            .insert(buffer.argument.getArgNumber());
      else if (unsigned first =
                   firstResultIn.try_emplace(&buffer, index).first->second;
               first != index && buffer.isWritable)
        result.partsOfResults.insert(first);
    }
  }
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void InPlaceAnalysis::claimForwardedOperands(Operation *op) {
  bool isBranch = isa<BranchOpInterface>(op);
  for (const ControlFlowEdge &edge : getEdgesFrom(op)) {
    SmallVector<OpOperand *> rivals;
    for (OpOperand &operand :
         MutableArrayRef(edge.operands.getBase(), edge.operands.size())) {
      if (!isTensor(operand.get()))
        continue;
      if (isBranch ? tryToTakeOver(operand, rivals)
                   : conflicts.tryToClaim(operand, rivals, scope))
        rivals.push_back(&operand);
      else
        conflicts.copy(operand, scope);
    }
  }
}

/// Follows `result` back through the trips of its loop. It may end up in the
/// place of any init that it meets, or in a buffer that the body has made.
PlaceSet InPlaceAnalysis::findPlacesAfterLoop(OpResult result) {
  Operation *loop = result.getOwner();
  PlaceSet set;
  Place *madeInBody = places.createBuffer(scope);
  // Each input comes with whether the result is all of it, not just a part.
  llvm::SmallSetVector<std::pair<Value, unsigned>, 4> inputs;
  inputs.insert({result, true});
  for (size_t i = 0; i < inputs.size(); ++i) {
    auto [input, isWhole] = inputs[i];
    for (OpOperand *operand : getIncomingOperands(input)) {
      if (operand->getOwner() == loop && isWhole)
        set.append(conflicts.getPlaces(*operand));
      else if (operand->getOwner() == loop)
        addViews(*operand, nullptr, set);
      else
        for (Place *place : conflicts.getPlaces(*operand)) {
          if (BlockArgument carried = place->getBuffer().argument)
            inputs.insert({carried, isWhole && !place->parent});
          else
            set.push_back(madeInBody);
        }
    }
  }
  return set;
}

/// Of the buffers that `result` may be in, those that no other tensor can reach
/// need not be told apart. Without this, a row of n branches would give its
/// last result n places.
void InPlaceAnalysis::mergeUnsharedBuffers(OpResult result) {
  Operation *op = result.getOwner();
  PlaceSet set = places.of(result);
  if (set.size() < 2)
    return;
  auto isUnshared = [&](Place *place) {
    Place &buffer = place->getBuffer();
    return buffer.origin == Place::Origin::Local && buffer.isWritable &&
           buffer.scope == scope &&
           llvm::all_of(buffer.holders, [&](Value holder) {
             // A loop's results never overlap, whichever buffers they are in.
             return holder == result || liveness.isUnusedAfter(holder, op) ||
                    !places.mayBeIn(holder, buffer) ||
                    (isSequentialLoop(op) && holder.getDefiningOp() == op);
           });
  };
  size_t count = set.size();
  llvm::erase_if(set, isUnshared);
  if (set.size() == count)
    return;
  set.push_back(places.createBuffer(scope));
  places.assign(result, set);
}

void InPlaceAnalysis::visitControlFlow(Operation *op) {
  if (isa<BranchOpInterface>(op) || isSequentialLoop(op) ||
      (op->hasTrait<OpTrait::IsTerminator>() &&
       isSequentialLoop(op->getParentOp())))
    claimForwardedOperands(op);
  visitRegions(op);

  auto results = llvm::make_filter_range(op->getResults(), isTensor);
  for (OpResult result : results) {
    PlaceSet set;
    if (isSequentialLoop(op))
      set = findPlacesAfterLoop(result);
    else
      for (OpOperand *yielded : getIncomingOperands(result))
        set.append(conflicts.getPlaces(*yielded));
    places.assign(result, set);
  }
  for (OpResult result : results)
    mergeUnsharedBuffers(result);
}

/// The destination is always written in place, so it is the source that must be
/// out of the way.
void InPlaceAnalysis::visitParallelInsertion(
    tensor::ParallelInsertSliceOp insertion) {
  auto loop = insertion->getParentOfType<scf::ForallOp>();
  Place &whole = *places.of(insertion.getDest()).front();
  if (llvm::any_of(places.of(insertion.getSource()), [&](Place *place) {
        return place->getBuffer().argument &&
               place->getBuffer().scope == loop &&
               !place->isSliceOf(whole, insertion);
      }))
    conflicts.copy(insertion.getSourceMutable(), scope);
}

//===----------------------------------------------------------------------===//
// The border with memrefs
//===----------------------------------------------------------------------===//

static bool isCopiedAtOnce(Operation *op) {
  return op->hasOneUse() && *op->user_begin() == op->getNextNode() &&
         isa<bufferization::AllocTensorOp>(op->getNextNode());
}

/// The tensor stays in the memref only if the user promises that no other
/// tensor does, and either allows writes to it or makes none.
void InPlaceAnalysis::visitToTensor(bufferization::ToTensorOp op) {
  Place *buffer = places.createBuffer(scope);
  places.assign(op.getResult(), {buffer});
  if (isCopiedAtOnce(op))
    return;
  if (!op.getRestrict() ||
      (!op.getWritable() &&
       effects.mayWriteThrough(getUnderlyingBuffer(op.getBuffer())))) {
    copies.results.push_back(op.getResult());
    return;
  }
  buffer->origin = Place::Origin::MemRef;
  buffer->isWritable = op.getWritable();
}

void InPlaceAnalysis::visitToBuffer(bufferization::ToBufferOp op) {
  OpOperand &tensor = op.getTensorMutable();
  if (getDirectAccesses(op.getBuffer())) {
    claimWrittenOperands(op);
    return places.assign(op.getBuffer(), conflicts.getPlaces(tensor));
  }
  // The memref may be used at any later time, so no tensor can share with it.
  if (!tryToTakeOver(tensor))
    conflicts.copy(tensor, scope);
  for (Place *place : conflicts.getPlaces(tensor))
    place->isWritable = false;
}

/// Where the destination is a memref of the user's, a copy of it won't do.
void InPlaceAnalysis::visitMaterialization(
    bufferization::MaterializeInDestinationOp op) {
  OpOperand &destination = op.getDestMutable();
  if (!isTensor(destination.get()) ||
      !hasOrigin(destination, Place::Origin::MemRef))
    return visitOrdinary(op);
  PlaceSet set = places.of(destination.get());
  if (conflicts.tryToClaim(destination, &op.getSourceMutable(),
                           set.front()->getBuffer().scope))
    return places.assign(op.getResult(), set);
  emitError(op.getLoc())
      << "cannot write this destination in place: its memref "
         "is read-only, or its old contents are read later";
  hasFailed = true;
}

void InPlaceAnalysis::visitDeallocation(bufferization::DeallocTensorOp op) {
  OpOperand &tensor = op.getTensorMutable();
  if (!tryToTakeOver(tensor))
    return copies.unsafeDeallocations.push_back(op);
  for (Place *place : conflicts.getPlaces(tensor))
    place->isWritable = false;
}

//===----------------------------------------------------------------------===//
// The module
//===----------------------------------------------------------------------===//

FailureOr<Copies> decideCopies(Operation *module, const CallAnalysis &calls) {
  Summaries summaries(calls);
  SymbolTableCollection symbols;
  EffectAnalysis effects(symbols);
  Copies copies;
  auto analyze = [&](Operation *unit, Copies &into) {
    Accesses accesses;
    return success(
        succeeded(accesses.analyze(unit, summaries)) &&
        succeeded(
            InPlaceAnalysis(unit, accesses, summaries, effects, into).run()));
  };

  ArrayRef<FunctionOpInterface> rest = calls.getCalleesFirst();
  while (!rest.empty()) {
    // Recursive functions depend on their own summaries, so first let those
    // grow until they are stable.
    ArrayRef<FunctionOpInterface> recursive =
        rest.take_while([&](FunctionOpInterface function) {
          return calls.isRecursive(function);
        });
    for (bool changed = true; std::exchange(changed, false);)
      for (FunctionOpInterface function : recursive) {
        FunctionSummary before = summaries.of(function);
        Copies discarded;
        if (failed(analyze(function, discarded)))
          return failure();
        changed |= summaries.of(function) != before;
      }
    size_t count = std::max<size_t>(recursive.size(), 1);
    for (FunctionOpInterface function : rest.take_front(count))
      if (failed(analyze(function, copies)))
        return failure();
    rest = rest.drop_front(count);
  }
  if (failed(analyze(module, copies)))
    return failure();
  return copies;
}

} // namespace pipeline_run::bufferize
