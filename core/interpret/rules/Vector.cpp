// The ops that make, rearrange and print vectors. `vscale` is 1, so a scalable
// vector has the shape that its type shows.

#include "core/interpret/Rules.h"
#include "core/interpret/rules/Printing.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::vector;

namespace pipeline_run::interpret {
namespace {

using At = ArrayRef<int64_t>;

Indices toIndices(ArrayAttr list) {
  return Indices(llvm::map_range(list.getAsRange<IntegerAttr>(),
                                 [](IntegerAttr x) { return x.getInt(); }));
}

/// A 0-D vector counts as one of a single lane.
View atLeast1D(const View &view) {
  return view.getRank() ? view : view.reshape(1);
}

void broadcast(const Evaluation &e) {
  const Datum &source = e.operand(0);
  At shape = e.getResultShape();
  if (!source.view)
    return e.set(e.splat(source, e.getResultElement(), shape));
  View result = source.view->reshape(shape);
  llvm::fill(result.strides, 0);
  for (auto [stride, size, given] : llvm::zip(
           llvm::reverse(result.strides), llvm::reverse(source.view->sizes),
           llvm::reverse(source.view->strides)))
    stride = size == 1 ? 0 : given;
  e.set(std::move(result));
}

/// The lanes of a row are joined from the low bits up, and cut anew.
void bitcast(const Evaluation &e) {
  View source = atLeast1D(e.view(e.operand(0)));
  unsigned from = source.element.width, to = e.getResultElement().width;
  e.generate(e.getResultShape(), [&](At at) -> Datum {
    View row = at.empty() ? source : source.at(at.drop_back());
    int64_t first = at.empty() ? 0 : at.back() * to;
    APInt bits(to, 0);
    for (unsigned done = 0; done < to;) {
      Scalar lane = e.load(row, (first + done) / from).scalar;
      if (lane.taint)
        return lane;
      unsigned skipped = (first + done) % from;
      unsigned count = std::min(from - skipped, to - done);
      bits.insertBits(
          source.element.toInteger(lane).extractBits(count, skipped), done);
      done += count;
    }
    return Element::from(bits);
  });
}

/// None if an index is outside, which makes the result poison.
template <typename Op>
std::optional<View> findPart(Op op, const Evaluation &e, const View &vector) {
  Indices at = e.indices(op.getStaticPosition(), op.getDynamicPosition());
  for (auto [index, size] : llvm::zip(at, vector.sizes))
    if (index < 0 || index >= size)
      return std::nullopt;
  return vector.at(at);
}

void extract(ExtractOp op, const Evaluation &e) {
  std::optional<View> part = findPart(op, e, e.view(e.operand(0)));
  if (isa<VectorType>(op.getType()))
    e.set(part ? *part
               : e.splat(e.poison(), e.getResultElement(), e.getResultShape()));
  else
    e.set(part ? e.load(*part, {}) : e.poison());
}

void insert(InsertOp op, const Evaluation &e) {
  View result = e.takeWritable(op.getDest());
  const Datum &value = e.operand(0);
  std::optional<View> part = findPart(op, e, result);
  if (!part)
    result = e.splat(e.poison(), result.element, result.sizes);
  else if (value.view)
    e.copy(*value.view, *part);
  else
    e.store(*part, {}, value);
  e.set(std::move(result));
}

/// Puts the first operand into the second, at `offsets`.
void insertAt(const Evaluation &e, At offsets) {
  View result = e.takeWritable(e.getOp()->getOperand(1));
  const View &part = e.view(e.operand(0));
  e.copy(part, e.slice(result.at(offsets.drop_back(part.getRank())),
                       offsets.take_back(part.getRank()), part.sizes));
  e.set(std::move(result));
}

void extractAt(const Evaluation &e, Indices offsets) {
  offsets.resize(e.getResultShape().size());
  e.set(e.slice(e.view(e.operand(0)), offsets, e.getResultShape()));
}

void shuffle(ShuffleOp op, const Evaluation &e) {
  View first = atLeast1D(e.view(op.getV1())),
       second = atLeast1D(e.view(op.getV2()));
  e.generate(e.getResultShape(), [&](At at) -> Datum {
    Indices from(at);
    from[0] = op.getMask()[at[0]];
    if (from[0] < 0)
      return e.poison();
    if (from[0] < first.sizes[0])
      return e.load(first, from);
    from[0] -= first.sizes[0];
    return e.load(second, from);
  });
}

void createMask(const Evaluation &e, At bounds) {
  e.generate(e.getResultShape(), [&](At at) {
    return Scalar{at.empty() ? bounds.front() > 0
                             : llvm::all_of_zip(at, bounds, std::less())};
  });
}

/// The op inside finds the mask in the machine.
void mask(MaskOp op, const Evaluation &e) {
  const View &bits = e.view(op.getMask());
  llvm::SaveAndRestore inside(e.machine.mask, &bits);
  Data data;
  e.run(0, data);
  if (!op.getPassthru())
    return e.setAll(data);
  e.generate(bits.sizes, [&](At at) {
    Datum bit = e.load(bits, at);
    if (bit.scalar.taint)
      return bit;
    return e.load(
        bit.scalar.low & 1 ? *data.front().view : e.view(op.getPassthru()), at);
  });
}

void print(PrintOp op, const Evaluation &e) {
  // In the order of `PrintPunctuation`.
  constexpr StringLiteral punctuation[] = {"", "\n", ", ", "( ", " )"};
  if (op.getSource())
    printValue(e, e.operand(0), e.instruction.elements.front());
  if (std::optional<StringAttr> text = op.getStringLiteral())
    llvm::outs() << text->getValue();
  else
    llvm::outs() << punctuation[static_cast<int>(op.getPunctuation())];
}

} // namespace

void addVectorRules(Rules &rules) {
  rules.addInert<YieldOp>();
  rules.add<VectorScaleOp>([](auto, Evaluation e) { e.set(Scalar{1}); });
  rules.add<StepOp>([](auto, Evaluation e) {
    e.generate(e.getResultShape(), [](At at) { return Datum::ofIndex(at[0]); });
  });
  rules.add<FromElementsOp>([](auto, Evaluation e) {
    unsigned next = 0;
    e.generate(e.getResultShape(), [&](At) { return e.operand(next++); });
  });
  rules.add<ToElementsOp>([](auto, Evaluation e) {
    const View &source = e.view(e.operand(0));
    unsigned next = 0;
    forEachIndex(source.sizes,
                 [&](At at) { e.set(e.load(source, at), next++); });
  });
  rules.add<BroadcastOp>([](auto, Evaluation e) { broadcast(e); });
  rules.add<BitCastOp>([](auto, Evaluation e) { bitcast(e); });
  rules.add<ShapeCastOp>([](auto, Evaluation e) {
    e.set(e.toRowMajor(e.view(e.operand(0))).reshape(e.getResultShape()));
  });
  rules.add<TransposeOp>([](TransposeOp op, Evaluation e) {
    e.set(e.view(op.getVector()).permute(op.getPermutation()));
  });

  rules.add<ExtractOp>([](auto op, Evaluation e) { extract(op, e); });
  rules.add<InsertOp>([](auto op, Evaluation e) { insert(op, e); });
  rules.add<ExtractStridedSliceOp>(
      [](auto op, Evaluation e) { extractAt(e, toIndices(op.getOffsets())); });
  rules.add<InsertStridedSliceOp>(
      [](auto op, Evaluation e) { insertAt(e, toIndices(op.getOffsets())); });
  rules.add<ScalableExtractOp>([](auto op, Evaluation e) {
    extractAt(e, {static_cast<int64_t>(op.getPos())});
  });
  rules.add<ScalableInsertOp>([](auto op, Evaluation e) {
    insertAt(e, static_cast<int64_t>(op.getPos()));
  });

  rules.add<ShuffleOp>([](auto op, Evaluation e) { shuffle(op, e); });
  rules.add<InterleaveOp>([](auto, Evaluation e) {
    e.generate(e.getResultShape(), [&](At at) {
      Indices from(at);
      from.back() /= 2;
      return e.load(atLeast1D(e.view(e.operand(at.back() % 2))), from);
    });
  });
  rules.add<DeinterleaveOp>([](auto, Evaluation e) {
    for (unsigned parity : {0, 1}) {
      View half = e.view(e.operand(0));
      half.offset += parity * half.strides.back();
      half.sizes.back() /= 2;
      half.strides.back() *= 2;
      e.set(std::move(half), parity);
    }
  });

  rules.add<ConstantMaskOp>(
      [](auto op, Evaluation e) { createMask(e, op.getMaskDimSizes()); });
  rules.add<CreateMaskOp>([](auto op, Evaluation e) {
    createMask(e, e.indices(op->getOperands()));
  });
  rules.add<MaskOp>([](auto op, Evaluation e) { mask(op, e); });
  rules.add<PrintOp>([](auto op, Evaluation e) { print(op, e); });
}

} // namespace pipeline_run::interpret
