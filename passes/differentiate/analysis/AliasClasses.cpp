#include "passes/differentiate/analysis/AliasClasses.h"

#include "passes/differentiate/IgnoreDerivatives.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace pipeline_run::differentiate {

static bool isMemRefView(Operation *op) {
  return isa_and_present<memref::MemRefDialect>(op->getDialect()) &&
         op->getNumResults() != 0 && getViewedOperand(op->getResult(0));
}

bool isRepeatableView(Operation *op) {
  if (isa<arith::SelectOp>(op))
    return isReference(op->getResult(0));
  // A reshape reads its sizes from a buffer.
  return isMemRefView(op) && !isa<memref::ReshapeOp>(op);
}

bool isStructuredControlFlow(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp>(op);
}

SmallVector<ControlFlowEdge, 2> getStructuredEdges(Operation *op) {
  bool isTerminator = op->hasTrait<OpTrait::IsTerminator>();
  if (!isStructuredControlFlow(isTerminator ? op->getParentOp() : op))
    return {};
  return getEdgesFrom(op);
}

static bool isAllocation(Value value) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
      value.getDefiningOp());
}

static bool holdsReferences(Value value) {
  auto type = dyn_cast<BaseMemRefType>(value.getType());
  return isReference(value) && (!type || isReference(type.getElementType()));
}

AliasClasses::AliasClasses(func::FuncOp function, FunctionTable &functions)
    : entry(function.front()) {
  DenseMap<Attribute, Value> globals;
  entry.walk([&](Operation *op) {
    if (auto get = dyn_cast<memref::GetGlobalOp>(op))
      join({get, globals.try_emplace(get.getNameAttr(), get).first->second});
    joinAliases(op);
  });
  findEscapesAndWrites(functions);
}

Value AliasClasses::leader(Value value) const {
  auto found = classes.findLeader(value);
  return found == classes.member_end() ? value : *found;
}

void AliasClasses::join(ValueRange values) {
  auto references = llvm::filter_to_vector(
      values, [](Value value) { return isReference(value); });
  for (Value reference : references)
    classes.unionSets(references.front(), reference);
}

void AliasClasses::joinAliases(Operation *op) {
  for (const ControlFlowEdge &edge : getStructuredEdges(op))
    for (auto [operand, input] : llvm::zip(edge.operands, edge.inputs))
      join({operand, input});
  if (isStructuredControlFlow(op) || op->hasTrait<OpTrait::IsTerminator>() ||
      ignoresDerivatives(op))
    return;
  if (isMemRefView(op)) {
    for (Value result : op->getResults())
      if (OpOperand *source = getViewedOperand(result))
        join({source->get(), result});
    return;
  }

  // Any other op may derive each reference that it makes from any that it gets.
  SmallVector<Value> produced(op->getResults()), consumed(op->getOperands());
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      llvm::append_range(produced, block.getArguments());
      if (block.mightHaveTerminator())
        llvm::append_range(consumed, block.back().getOperands());
    }
  if (llvm::any_of(produced, [](Value value) { return isReference(value); }) ||
      llvm::any_of(consumed, holdsReferences)) {
    llvm::append_range(produced, consumed);
    // A buffer of integers can only turn into one of floats through a view.
    if (isa<func::CallOp>(op))
      llvm::erase_if(produced, [](Value value) {
        return isa<BaseMemRefType>(value.getType()) &&
               !holdsFloats(value.getType()) && !holdsReferences(value);
      });
    join(produced);
  }
}

void AliasClasses::findEscapesAndWrites(FunctionTable &functions) {
  for (Value argument : entry.getArguments())
    foreign.insert(leader(argument));
  entry.walk([&](Operation *op) {
    bool passesOn = isa<CallOpInterface, func::ReturnOp>(op);
    for (Value operand : op->getOperands()) {
      if (isReference(operand) && (passesOn || holdsReferences(operand)))
        escaping.insert(leader(operand));
      if (ignoresDerivatives(op) ||
          (passesOn && llvm::any_of(op->getResultTypes(), [](Type type) {
             return isReference(type);
           })))
        foreign.insert(leader(operand));
    }
    if (isRepeatableView(op))
      return;
    for (Value result : op->getResults()) {
      if (!isReference(result) || isAllocation(result))
        continue;
      foreign.insert(leader(result));
      if (!isa<memref::GetGlobalOp>(op))
        escaping.insert(leader(result));
    }
    for (Region &region : op->getRegions())
      for (Value argument : region.getArguments())
        if (isReference(argument))
          escaping.insert(leader(argument));
  });

  for (auto [index, top] : llvm::enumerate(entry)) {
    unsigned position = index + 1;
    if (isa<memref::DeallocOp>(top))
      continue;
    top.walk([&](Operation *op) {
      positions[op] = position;
      for (OpOperand &operand : op->getOpOperands())
        if (functions.effects.mayWrite(operand)) {
          written.insert(leader(operand.get()));
          lastWrites[overlapGroup(operand.get())] = position;
        }
      if (auto call = dyn_cast<func::CallOp>(op))
        if (functions.effects.usesMutableGlobals(functions.getCallee(call)))
          lastWrites[Value()] = position;
    });
  }
}

/// The buffers that a write to `buffer` may change: its class, or for null, all
/// foreign memory.
Value AliasClasses::overlapGroup(Value buffer) const {
  return foreign.contains(leader(buffer)) ? Value() : leader(buffer);
}

bool AliasClasses::isUnchangedAfter(Value buffer, Operation *reader) const {
  if (lastWrites.lookup(overlapGroup(buffer)) >= positions.lookup(reader))
    return false;
  if (buffer.getParentBlock() == &entry)
    return true;
  Operation *origin = buffer.getDefiningOp();
  if (!origin ||
      !(isRepeatableView(origin) || isa<memref::GetGlobalOp>(origin)))
    return false;
  return llvm::all_of(origin->getOperands(), [&](Value source) {
    return !isReference(source) || isUnchangedAfter(source, reader);
  });
}

} // namespace pipeline_run::differentiate
