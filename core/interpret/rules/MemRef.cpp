// A layout that is not strided shows in no value, so it is taken as row-major.

#include "core/interpret/rules/Arithmetic.h"
#include "core/interpret/rules/Loops.h"
#include "core/interpret/rules/Transfers.h"
#include "core/interpret/rules/Views.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::memref;

namespace pipeline_run::interpret {
namespace {

template <typename Op>
View allocate(Op op, const Evaluation &e, Buffer::Kind kind) {
  MemRefType type = op.getType();
  Indices shape = getShape(e, op.getDynamicSizes());
  uint64_t alignment = op.getAlignment().value_or(0);
  if (op.getSymbolOperands().empty() || !type.isStrided())
    return e.allocate(kind, type, shape, alignment);

  // A stride is how far one step in its dimension moves the layout's map.
  AffineMap map = type.getLayout().getAffineMap();
  Indices inputs(shape.size());
  llvm::append_range(inputs, e.indices(op.getSymbolOperands()));
  Layout layout{evaluate(e, map, inputs).front()};
  for (size_t i : llvm::seq(shape.size())) {
    inputs[i] = 1;
    layout.strides.push_back(evaluate(e, map, inputs).front() - layout.offset);
    inputs[i] = 0;
  }
  return e.allocate(kind, type, shape, alignment, &layout);
}

/// The old memref is dead afterwards, but only growth counts as an allocation.
void reallocate(ReallocOp op, const Evaluation &e) {
  const View &old = e.view(op.getSource());
  e.machine.checkAlive(*old.buffer, op, "use after free");
  int64_t size = op.getDynamicResultSize()
                     ? e.index(op.getDynamicResultSize(), "a size")
                     : op.getType().getDimSize(0);
  bool grows = size > old.sizes.front();
  if (!grows && old.buffer->kind != Buffer::Kind::Heap)
    return e.set(e.slice(old, {0}, size));
  View result = e.allocate(grows ? Buffer::Kind::Heap : Buffer::Kind::Value,
                           op.getType(), size, op.getAlignment().value_or(0));
  if (!grows) {
    result.buffer->kind = Buffer::Kind::Heap;
    std::swap(result.buffer->countedBytes, old.buffer->countedBytes);
  }
  int64_t kept = std::min(size, old.sizes.front());
  e.copy(e.slice(old, {0}, kept), e.slice(result, {0}, kept));
  e.machine.free(*old.buffer, op);
  e.set(std::move(result));
}

Datum createGlobal(GlobalOp global, const Evaluation &e) {
  if (global.isExternal())
    e.giveUp("cannot read @" + global.getName() + ", which is external");
  View view = e.allocate(Buffer::Kind::Global, global.getType(),
                         global.getType().getShape());
  if (!global.isUninitialized())
    e.copy(*readAttribute(e, global.getInitialValueAttr(), view.element).view,
           view);
  if (global.getConstant())
    view.buffer->kind = Buffer::Kind::Constant;
  view.buffer->allocatedBy = global;
  return view;
}

/// Sets the result, whose layout must be what its type says. The type decides
/// the strides that lead to no second element.
void setChecked(const Evaluation &e, View view) {
  Type result = e.getOp()->getResult(0).getType();
  e.checkShape(view, result);
  auto type = dyn_cast<MemRefType>(result);
  if (!type || !type.isStrided() || view.getNumElements() == 0)
    return e.set(std::move(view));
  auto [strides, offset] = type.getStridesAndOffset();
  if (type.getLayout().isIdentity())
    llvm::copy(getRowMajorStrides(view.sizes), strides.begin());
  bool fits = ShapedType::isDynamic(offset) || offset == view.offset;
  for (auto [size, stride, fixed] :
       llvm::zip(view.sizes, view.strides, strides)) {
    if (ShapedType::isStatic(fixed) && size == 1)
      stride = fixed;
    fits &= ShapedType::isDynamic(fixed) || fixed == stride;
  }
  if (!fits)
    e.undefined(llvm::formatv(
        "the offset {0} and the strides {1} do not fit the type {2}",
        view.offset, formatIndices(view.strides), type));
  e.set(std::move(view));
}

void extractMetadata(ExtractStridedMetadataOp op, const Evaluation &e) {
  const View &view = e.view(op.getSource());
  Data parts{View{view.buffer, view.element, view.start},
             Datum::ofIndex(view.offset)};
  for (int64_t number : llvm::concat<const int64_t>(view.sizes, view.strides))
    parts.push_back(Datum::ofIndex(number));
  e.setAll(parts);
}

void addAllocationRules(Rules &rules) {
  rules.add<AllocOp>([](AllocOp op, Evaluation e) {
    e.set(allocate(op, e, Buffer::Kind::Heap));
  });
  rules.add<AllocaOp>([](AllocaOp op, Evaluation e) {
    View view = allocate(op, e, Buffer::Kind::Stack);
    e.frame.stack.push_back(view.buffer);
    e.set(std::move(view));
  });
  rules.add<AllocaScopeOp>([](AllocaScopeOp op, Evaluation e) {
    size_t before = e.frame.stack.size();
    e.forward(0);
    Machine::popStack(e.frame, before, op);
  });
  rules.add<ReallocOp>([](ReallocOp op, Evaluation e) { reallocate(op, e); });
  rules.add<DeallocOp>([](DeallocOp op, Evaluation e) {
    e.machine.free(*e.view(op.getMemref()).buffer, op);
  });
  rules.add<GetGlobalOp>([](GetGlobalOp op, Evaluation e) {
    auto global = e.machine.symbols.lookupNearestSymbolFrom<GlobalOp>(
        op, op.getNameAttr());
    auto [known, isNew] = e.machine.constants.try_emplace(global);
    if (isNew)
      known->second = createGlobal(global, e);
    e.set(known->second);
  });
}

void addAccessRules(Rules &rules) {
  rules.add<LoadOp>([](LoadOp op, Evaluation e) {
    e.set(e.load(e.view(e.operand(0)), e.indices(op.getIndices())));
  });
  rules.add<StoreOp>([](StoreOp op, Evaluation e) {
    e.store(e.view(e.operand(1)), e.indices(op.getIndices()), e.operand(0));
  });
  rules.add<CopyOp>([](CopyOp op, Evaluation e) {
    e.copy(e.view(op.getSource()), e.view(op.getTarget()));
  });
  rules.add<AtomicRMWOp>([](AtomicRMWOp op, Evaluation e) {
    const View &view = e.view(op.getMemref());
    Indices at = e.indices(op.getIndices());
    Datum old = e.load(view, at);
    e.store(
        view, at,
        combine(op.getKind(), view.element, old.scalar, e.operand(0).scalar));
    e.set(old);
  });
  rules.add<GenericAtomicRMWOp>([](GenericAtomicRMWOp op, Evaluation e) {
    const View &view = e.view(op.getMemref());
    Indices at = e.indices(op.getIndices());
    Datum old = e.load(view, at);
    Data data{old};
    e.run(0, data);
    e.store(view, at, data.front());
    e.set(old);
  });
  rules.add<DmaStartOp>([](DmaStartOp op, Evaluation e) {
    runDMA(e,
           {e.view(op.getSrcMemRef()), e.indices(op.getSrcIndices()),
            op.getSrcMemorySpace()},
           {e.view(op.getDstMemRef()), e.indices(op.getDstIndices()),
            op.getDstMemorySpace()},
           op.getNumElements(), op.getStride(), op.getNumElementsPerStride());
  });
}

void addViewRules(Rules &rules) {
  rules.add<CastOp>(
      [](CastOp op, Evaluation e) { setChecked(e, e.view(op.getSource())); });
  rules.add<SubViewOp>([](SubViewOp op, Evaluation e) {
    setChecked(e, selectSlice(e, e.view(op.getSource()), op.getType()));
  });
  rules.add<ExpandShapeOp>([](ExpandShapeOp op, Evaluation e) {
    setChecked(
        e,
        expandShape(e, e.view(op.getSrc()), op.getReassociationIndices(),
                    e.indices(op.getStaticOutputShape(), op.getOutputShape())));
  });
  rules.add<CollapseShapeOp>([](CollapseShapeOp op, Evaluation e) {
    setChecked(
        e, collapseShape(e, e.view(op.getSrc()), op.getReassociationIndices()));
  });
  rules.add<ReshapeOp>([](ReshapeOp op, Evaluation e) {
    e.set(reshape(e, e.view(op.getSource()), e.view(op.getShape())));
  });
  rules.add<TransposeOp>([](TransposeOp op, Evaluation e) {
    const View &view = e.view(op.getIn());
    e.set(view.permute(evaluate(e, op.getPermutation(),
                                llvm::to_vector(llvm::seq(view.getRank())))));
  });
  rules.add<ReinterpretCastOp>([](ReinterpretCastOp op, Evaluation e) {
    View view = e.view(op.getSource());
    view.offset = e.indices(op.getStaticOffsets(), op.getOffsets()).front();
    view.sizes = e.indices(op.getStaticSizes(), op.getSizes());
    view.strides = e.indices(op.getStaticStrides(), op.getStrides());
    e.set(std::move(view));
  });
  rules.add<ViewOp>([](ViewOp op, Evaluation e) {
    const View &bytes = e.view(op.getSource());
    e.set(View{bytes.buffer, e.getResultElement(),
               bytes.start + bytes.offset + e.index(op.getByteShift())}
              .reshape(getShape(e, op.getSizes())));
  });

  rules.add<DimOp>([](DimOp, Evaluation e) { e.set(getDimension(e)); });
  rules.add<RankOp>([](RankOp op, Evaluation e) {
    e.set(Datum::ofIndex(e.view(op.getMemref()).getRank()));
  });
  rules.add<ExtractStridedMetadataOp>(
      [](auto op, Evaluation e) { extractMetadata(op, e); });
  rules.add<ExtractAlignedPointerAsIndexOp>([](auto op, Evaluation e) {
    const View &view = e.view(op.getSource());
    e.set(Scalar{view.buffer->address + view.start});
  });
}

} // namespace

void addMemRefRules(Rules &rules) {
  rules.addInert<AllocaScopeReturnOp, AtomicYieldOp, PrefetchOp, DmaWaitOp>();
  rules.addIdentity<AssumeAlignmentOp, DistinctObjectsOp, MemorySpaceCastOp>();
  addAllocationRules(rules);
  addAccessRules(rules);
  addViewRules(rules);
}

} // namespace pipeline_run::interpret
