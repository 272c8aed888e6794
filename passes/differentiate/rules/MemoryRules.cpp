// The ops on buffers. Forwards, each is repeated on the shadows. In reverse, a
// read adds to the shadow, and a write takes from it:
//
//   %x = memref.load %m[%i]       dm[%i] += %dx
//   memref.store %x, %m[%i]       %dx += dm[%i];  dm[%i] = 0

#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::differentiate {

static void mirrorAllocation(ForwardSweep &sweep, Operation *op) {
  ImplicitLocOpBuilder &b = sweep.builder;
  Value buffer = op->getResult(0);
  if (sweep.scope == ForwardSweep::Scope::EscapingShadows)
    return sweep.setTangent(buffer, allocateShadow(b, op));
  // Forwards, a shadow lives and is freed just as its buffer is.
  Operation *shadow =
      isa<memref::GetGlobalOp>(op)
          ? memref::AllocOp::create(b, cast<MemRefType>(buffer.getType()))
          : b.clone(*op);
  sweep.setTangent(buffer, clear(b, shadow->getResult(0)));
}

static void reverseLoad(ReverseSweep &sweep, memref::LoadOp op) {
  Value d = sweep.take(op);
  if (d && sweep.contendedLoads.contains(op))
    memref::AtomicRMWOp::create(sweep.builder, arith::AtomicRMWKind::addf, d,
                                sweep.getShadow(op.getMemRef()),
                                op.getIndices());
  else if (d)
    sweep.addToShadow(op.getMemRef(), op.getIndices(), d);
}

/// Integers too may overwrite floats, through another view.
static void mirrorStore(ForwardSweep &sweep, memref::StoreOp op) {
  Value tangent = sweep.getTangent(op.getValue());
  auto copy = cast<memref::StoreOp>(sweep.builder.clone(*op));
  copy.getValueMutable().set(tangent);
  copy.getMemrefMutable().set(sweep.getTangent(op.getMemRef()));
}

static void reverseStore(ReverseSweep &sweep, memref::StoreOp op) {
  if (isReference(op.getValue()))
    return;
  ImplicitLocOpBuilder &b = sweep.builder;
  Value shadow = sweep.getShadow(op.getMemRef());
  sweep.accumulate(op.getValue(), readElement(b, shadow, op.getIndices()));
  memref::StoreOp::create(b, createConstant(b, op.getValue().getType(), 0),
                          shadow, op.getIndices());
}

static void reverseToTensor(ReverseSweep &sweep, bufferization::ToTensorOp op) {
  Value d = sweep.take(op);
  if (!d)
    return;
  ImplicitLocOpBuilder &b = sweep.builder;
  Value terms = copyToBuffer(b, d);
  sweep.addToShadow(op.getBuffer(), terms);
  release(b, terms);
}

static void reverseMaterialize(ReverseSweep &sweep,
                               bufferization::MaterializeInDestinationOp op) {

  ImplicitLocOpBuilder &b = sweep.builder;
  Value shadow = sweep.getShadow(op.getDest());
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
  table.add<memref::LoadOp>(repeatOnTangents, reverseLoad);
  table.add<memref::StoreOp>(mirrorStore, reverseStore);
  table.add<bufferization::ToTensorOp>(repeatOnTangents, reverseToTensor);
  table.add<bufferization::MaterializeInDestinationOp>(repeatOnTangents,
                                                       reverseMaterialize);
}

} // namespace pipeline_run::differentiate
