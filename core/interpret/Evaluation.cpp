#include "core/interpret/Evaluation.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace pipeline_run::interpret {

void Evaluation::undefined(const Twine &what) const {
  machine.stop(CallResult::Status::Undefined, getOp(), what);
}

void Evaluation::giveUp(const Twine &why) const {
  machine.stop(CallResult::Status::Unsupported, getOp(), why);
}

Data Evaluation::take(OperandRange operands) const {
  Data data;
  for (unsigned i : llvm::seq(operands.size()))
    data.push_back(take(operands.getBeginOperandIndex() + i));
  return data;
}

const View &Evaluation::view(const Datum &datum) const {
  defined(datum.scalar, "an address");
  if (!datum.view)
    undefined("use of a buffer that was never stored");
  return *datum.view;
}

View Evaluation::takeWritable(Value value) const {
  Datum datum = take(find(value));
  const View &given = view(datum);
  bool isShared = datum.view.use_count() > 1 || given.buffer.use_count() > 1;
  return isShared || !given.isRowMajor() ? clone(given) : given;
}

APInt Evaluation::integer(Value value, const char *what) const {
  unsigned position = find(value);
  return instruction.elements[position].toInteger(
      defined(operand(position).scalar, what));
}

Indices Evaluation::indices(OperandRange operands) const {
  Indices indices;
  for (unsigned i : llvm::seq(operands.size()))
    indices.push_back(static_cast<int64_t>(
        defined(operand(operands.getBeginOperandIndex() + i).scalar,
                "an address or a size")
            .low));
  return indices;
}

Indices Evaluation::indices(ArrayRef<int64_t> fixed,
                            OperandRange operands) const {
  Indices dynamic = indices(operands), all(fixed);
  const int64_t *next = dynamic.begin();
  for (int64_t &entry : all)
    if (ShapedType::isDynamic(entry))
      entry = *next++;
  return all;
}

ArrayRef<int64_t> Evaluation::getResultShape() const {
  return cast<ShapedType>(getOp()->getResult(0).getType()).getShape();
}

void Evaluation::setAll(MutableArrayRef<Datum> data) const {
  for (auto [position, datum] : llvm::enumerate(data))
    set(std::move(datum), position);
}

void Evaluation::generate(
    ArrayRef<int64_t> shape,
    function_ref<Datum(ArrayRef<int64_t>)> element) const {
  View result = create(getResultElement(), shape);
  int64_t position = 0;
  forEachIndex(shape, [&](ArrayRef<int64_t> indices) {
    storeAt(result, position++, element(indices));
  });
  set(std::move(result));
}

Datum Evaluation::runAt(ArrayRef<int64_t> indices) const {
  Data data(llvm::map_range(indices, Datum::ofIndex));
  run(0, data);
  return std::move(data.front());
}

void Evaluation::forward(unsigned region) const {
  Data data;
  if (!instruction.regions[region].empty())
    run(region, data);
  setAll(data);
}

void Evaluation::checkShape(const View &view, Type type) const {
  auto shaped = cast<ShapedType>(type);
  auto fits = [](int64_t promised, int64_t size) {
    return size >= 0 && (ShapedType::isDynamic(promised) || promised == size);
  };
  if (shaped.hasRank() &&
      !llvm::all_of_zip(shaped.getShape(), view.sizes, fits))
    undefined(llvm::formatv("the shape {0} does not fit the type {1}",
                            formatIndices(view.sizes), type));
}

} // namespace pipeline_run::interpret
