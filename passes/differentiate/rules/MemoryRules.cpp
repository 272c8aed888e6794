// The ops on buffers. Forwards, a shadow holds the tangent of its buffer. In
// reverse it holds the cotangent of what the buffer held at the point that the
// sweep has reached: reads add to it, and writes take from it and leave zero.

#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::differentiate {

static void mirrorAllocation(ForwardSweep &sweep, Operation *op) {
  Emitter &b = sweep.builder;
  Value buffer = op->getResult(0);
  if (sweep.extent == ForwardSweep::Extent::EscapingShadows)
    return sweep.setTangent(buffer, allocateShadow(b, op));
  // Forwards, a shadow lives and is freed just as its buffer is.
  Operation *shadow =
      isa<memref::GetGlobalOp>(op)
          ? memref::AllocOp::create(b, cast<MemRefType>(buffer.getType()))
          : b.clone(*op);
  sweep.setTangent(buffer, clear(b, shadow->getResult(0)));
}

static void undoLoad(ReverseSweep &sweep, memref::LoadOp op) {
  Value d = sweep.take(op);
  if (!d)
    return;
  Emitter &b = sweep.builder;
  Value shadow = sweep.shadowOf(op.getMemRef());
  Value sum = add(b, readElement(b, shadow, op.getIndices()), d);
  memref::StoreOp::create(b, sum, shadow, op.getIndices());
}

/// Integers too may overwrite floats, through another view.
static void mirrorStore(ForwardSweep &sweep, memref::StoreOp op) {
  Value tangent = sweep.tangentOf(op.getValue());
  auto twin = cast<memref::StoreOp>(sweep.builder.clone(*op));
  twin.getValueMutable().set(tangent);
  twin.getMemrefMutable().set(sweep.tangentOf(op.getMemRef()));
}

static void undoStore(ReverseSweep &sweep, memref::StoreOp op) {
  if (isReference(op.getValue()))
    return;
  Emitter &b = sweep.builder;
  Value shadow = sweep.shadowOf(op.getMemRef());
  sweep.accumulate(op.getValue(), readElement(b, shadow, op.getIndices()));
  memref::StoreOp::create(b, constant(b, op.getValue().getType(), 0), shadow,
                          op.getIndices());
}

static void undoToTensor(ReverseSweep &sweep, bufferization::ToTensorOp op) {
  Value d = sweep.take(op);
  if (!d)
    return;
  Emitter &b = sweep.builder;
  Value shadow = sweep.shadowOf(op.getBuffer());
  Value term = copyToBuffer(b, d);
  addInto(b, term, shadow);
  release(b, term);
}

static void undoMaterialize(ReverseSweep &sweep,
                            bufferization::MaterializeInDestinationOp op) {
  if (op.getResult())
    return sweep.accumulate(op.getSource(), sweep.take(op.getResult()));
  Emitter &b = sweep.builder;
  Value shadow = sweep.shadowOf(op.getDest());
  if (sweep.carries(op.getSource()))
    sweep.accumulate(op.getSource(), castTensor(b, copyToTensor(b, shadow),
                                                op.getSource().getType()));
  clear(b, shadow);
}

void addMemoryRules(RuleTable &table) {
  table.add<memref::AllocOp, memref::AllocaOp, memref::GetGlobalOp>(
      {mirrorAllocation, [](ReverseSweep &sweep, Operation *op) {
         sweep.releaseShadow(op->getResult(0));
       }});
  table.add<memref::AssumeAlignmentOp, memref::CastOp, memref::CollapseShapeOp,
            memref::DeallocOp, memref::DistinctObjectsOp, memref::ExpandShapeOp,
            memref::ExtractStridedMetadataOp, memref::MemorySpaceCastOp,
            memref::ReinterpretCastOp, memref::ReshapeOp, memref::SubViewOp,
            memref::TransposeOp, memref::ViewOp>(
      {repeatOnTangents, [](ReverseSweep &, Operation *) {}});
  table.add<memref::LoadOp>(repeatOnTangents, undoLoad);
  table.add<memref::StoreOp>(mirrorStore, undoStore);
  table.add<bufferization::ToTensorOp>(repeatOnTangents, undoToTensor);
  table.add<bufferization::MaterializeInDestinationOp>(repeatOnTangents,
                                                       undoMaterialize);
}

} // namespace pipeline_run::differentiate
