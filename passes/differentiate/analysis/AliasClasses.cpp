#include "passes/differentiate/analysis/AliasClasses.h"

#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/Junction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::differentiate {

bool isView(Operation *op) {
  return isa<arith::SelectOp, memref::AssumeAlignmentOp, memref::CastOp,
             memref::CollapseShapeOp, memref::DistinctObjectsOp,
             memref::ExpandShapeOp, memref::ExtractStridedMetadataOp,
             memref::MemorySpaceCastOp, memref::ReinterpretCastOp,
             memref::SubViewOp, memref::TransposeOp, memref::ViewOp>(op) &&
         isReference(op->getResult(0));
}

static bool isAllocation(Value value) {
  return isa_and_present<memref::AllocOp, memref::AllocaOp>(
      value.getDefiningOp());
}

static bool holdsReferences(Value value) {
  auto type = dyn_cast<BaseMemRefType>(value.getType());
  return isReference(value) && (!type || isReference(type.getElementType()));
}

BufferClasses::BufferClasses(func::FuncOp function, Program &program)
    : entry(function.front()) {
  DenseMap<Attribute, Value> globals;
  entry.walk([&](Operation *op) {
    if (auto get = dyn_cast<memref::GetGlobalOp>(op))
      join({get, globals.try_emplace(get.getNameAttr(), get).first->second});
    joinAliases(op);
  });
  findEscapesAndWrites(program);
}

Value BufferClasses::leader(Value value) const {
  Value root = value;
  while (Value parent = parents.lookup(root))
    root = parent;
  while (value != root)
    value = std::exchange(parents[value], root);
  return root;
}

void BufferClasses::join(ValueRange values) {
  Value first;
  for (Value value : values) {
    if (!isReference(value))
      continue;
    if (!first)
      first = leader(value);
    else if (Value other = leader(value); other != first)
      parents[other] = first;
  }
}

void BufferClasses::joinAliases(Operation *op) {
  if (auto junctions = junctionsOf(op); !junctions.empty()) {
    for (const Junction &junction : junctions)
      for (unsigned slot : llvm::seq(junction.size)) {
        SmallVector<Value> values = junction.receivers(slot);
        for (Operation *sender : junction.senders)
          values.push_back(junction.sent(sender, slot));
        join(values);
      }
    return;
  }
  if (op->hasTrait<OpTrait::IsTerminator>() || isBarrier(op))
    return;
  if (auto reshape = dyn_cast<memref::ReshapeOp>(op))
    return join({reshape.getSource(), reshape.getResult()});
  if (isa<memref::DistinctObjectsOp>(op)) {
    for (auto [from, to] : llvm::zip(op->getOperands(), op->getResults()))
      join({from, to});
    return;
  }

  SmallVector<Value> produced(op->getResults()), consumed(op->getOperands());
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      llvm::append_range(produced, block.getArguments());
      if (block.mightHaveTerminator())
        llvm::append_range(consumed, block.back().getOperands());
    }
  if (llvm::any_of(produced, [](Value value) { return isReference(value); }) ||
      llvm::any_of(consumed, holdsReferences)) {
    // A buffer of integers can only turn into one of floats through a view.
    llvm::append_range(produced, consumed);
    if (isa<func::CallOp>(op))
      llvm::erase_if(produced, [](Value value) {
        return isa<BaseMemRefType>(value.getType()) &&
               !holdsFloats(value.getType()) && !holdsReferences(value);
      });
    join(produced);
  }
}

void BufferClasses::findEscapesAndWrites(Program &program) {
  for (Value argument : entry.getArguments())
    foreign.insert(leader(argument));
  entry.walk([&](Operation *op) {
    bool passesOn = isa<CallOpInterface, func::ReturnOp>(op);
    for (Value operand : op->getOperands()) {
      if (isReference(operand) && (passesOn || holdsReferences(operand)))
        escaping.insert(leader(operand));
      if (isBarrier(op) ||
          (passesOn && llvm::any_of(op->getResultTypes(), [](Type type) {
             return isReference(type);
           })))
        foreign.insert(leader(operand));
    }
    if (isView(op))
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
        if (program.mayWrite(operand)) {
          written.insert(leader(operand.get()));
          lastWrites[overlapGroup(operand.get())] = position;
        }
      if (auto call = dyn_cast<func::CallOp>(op))
        if (program.summarize(program.calleeOf(call)).usesMutableGlobals)
          lastWrites[Value()] = position;
    });
  }
}

/// Null stands for all foreign memory.
Value BufferClasses::overlapGroup(Value buffer) const {
  return foreign.contains(leader(buffer)) ? Value() : leader(buffer);
}

bool BufferClasses::outlasts(Value buffer, Operation *reader) const {
  if (lastWrites.lookup(overlapGroup(buffer)) >= positions.lookup(reader))
    return false;
  if (buffer.getParentBlock() == &entry)
    return true;
  Operation *origin = buffer.getDefiningOp();
  if (!origin || !(isView(origin) || isa<memref::GetGlobalOp>(origin)))
    return false;
  return llvm::all_of(origin->getOperands(), [&](Value source) {
    return !isReference(source) || outlasts(source, reader);
  });
}

} // namespace pipeline_run::differentiate
