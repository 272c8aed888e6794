#include "core/values/Array.h"

#include "llvm/Support/JSON.h"

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

using namespace mlir;

static_assert(std::endian::native == std::endian::little,
              "narrow values are read from the start of wider ones");

namespace pipeline_run {
namespace {

APInt getBits(const Array &array, size_t component) {
  Type type = array.getComponentType();
  size_t size = Array::getByteSize(type);
  uint64_t bits = 0;
  std::memcpy(&bits, &array.bytes[component * size], size);
  return APInt(64, bits).trunc(Array::getBitWidth(type));
}

template <typename Float>
std::string formatFloat(Float value) {
  if (std::isnan(value))
    return "nan";
  char buffer[32];
  std::string text(buffer, std::to_chars(buffer, std::end(buffer), value).ptr);
  bool looksIntegral = text.find_first_of(".en") == std::string::npos;
  return looksIntegral ? text + ".0" : text;
}

std::string formatComponent(const Array &array, size_t component) {
  Type type = array.getComponentType();
  if (type.isF64())
    return formatFloat(array.getDouble(component));
  if (array.holdsFloats())
    return formatFloat(static_cast<float>(array.getDouble(component)));
  APSInt value = array.getInteger(component);
  if (type.isInteger(1))
    return value.isZero() ? "false" : "true";
  return value.isSigned() ? std::to_string(value.getSExtValue())
                          : std::to_string(value.getZExtValue());
}

void formatFrom(const Array &array, ArrayRef<int64_t> shape, size_t limit,
                size_t &next, std::string &text) {
  if (shape.empty()) {
    text += array.formatElement(next++);
    return;
  }
  text += '[';
  for (int64_t i = 0; i < shape.front(); ++i) {
    text += i ? ", " : "";
    if (next >= limit) {
      text += "...";
      break;
    }
    formatFrom(array, shape.drop_front(), limit, next, text);
  }
  text += ']';
}

void writeFrom(const Array &array, ArrayRef<int64_t> shape, size_t &next,
               llvm::json::OStream &json) {
  if (!shape.empty())
    return json.array([&] {
      for (int64_t i = 0; i < shape.front(); ++i)
        writeFrom(array, shape.drop_front(), next, json);
    });
  size_t component = next++;
  if (!array.holdsFloats())
    return json.rawValue(formatComponent(array, component));
  double value = array.getDouble(component);
  if (std::isfinite(value))
    json.rawValue(formatFloat(value));
  else
    json.value(formatFloat(value));
}

} // namespace

Array::Array(Type elementType, ArrayRef<int64_t> shape)
    : elementType(elementType), shape(shape),
      bytes(getNumElements() * getByteSize(elementType)) {}

bool Array::supports(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<FloatType>(complex.getElementType()) &&
           supports(complex.getElementType());
  return type.isIntOrIndexOrFloat() && getBitWidth(type) >= 1 &&
         getBitWidth(type) <= 64;
}

unsigned Array::getBitWidth(Type scalar) {
  return scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
}

size_t Array::getByteSize(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getByteSize(complex.getElementType());
  return llvm::PowerOf2Ceil(llvm::divideCeil(getBitWidth(type), 8));
}

Type Array::getComponentType() const {
  auto complex = dyn_cast<ComplexType>(elementType);
  return complex ? complex.getElementType() : elementType;
}

size_t Array::getNumElements() const {
  return ShapedType::getNumElements(shape);
}

size_t Array::getNumComponents() const {
  return getNumElements() * (isComplex() ? 2 : 1);
}

bool Array::holdsFloats() const { return isa<FloatType>(getComponentType()); }

bool Array::isComplex() const { return isa<ComplexType>(elementType); }

APFloat Array::getFloat(size_t component) const {
  return APFloat(cast<FloatType>(getComponentType()).getFloatSemantics(),
                 getBits(*this, component));
}

double Array::getDouble(size_t component) const {
  APFloat value = getFloat(component);
  bool losesInfo = false;
  value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                &losesInfo);
  return value.convertToDouble();
}

APSInt Array::getInteger(size_t component) const {
  return APSInt(getBits(*this, component),
                elementType.isUnsignedInteger() || elementType.isInteger(1));
}

void Array::setFloat(size_t component, APFloat value) {
  bool losesInfo = false;
  value.convert(cast<FloatType>(getComponentType()).getFloatSemantics(),
                APFloat::rmNearestTiesToEven, &losesInfo);
  setBits(component, value.bitcastToAPInt().getZExtValue());
}

void Array::setBits(size_t component, uint64_t bits) {
  Type type = getComponentType();
  bits &= llvm::maskTrailingOnes<uint64_t>(getBitWidth(type));
  size_t size = getByteSize(type);
  std::memcpy(&bytes[component * size], &bits, size);
}

std::string Array::describeType() const {
  return shape.empty() ? spell(elementType)
                       : spell(RankedTensorType::get(shape, elementType));
}

std::string Array::formatElement(size_t element) const {
  if (!isComplex())
    return formatComponent(*this, element);
  return "(" + formatComponent(*this, 2 * element) + ", " +
         formatComponent(*this, 2 * element + 1) + ")";
}

std::string Array::format(size_t limit) const {
  std::string text;
  size_t next = 0;
  formatFrom(*this, shape, limit, next, text);
  return text;
}

void Array::writeJSON(llvm::json::OStream &json) const {
  SmallVector<int64_t> nesting(shape);
  if (isComplex())
    nesting.push_back(2);
  size_t next = 0;
  writeFrom(*this, nesting, next, json);
}

void copyStrided(ArrayRef<int64_t> shape, size_t elementSize, StridedView from,
                 StridedView to) {
  if (shape.empty()) {
    std::memmove(to.first, from.first, elementSize);
    return;
  }
  if (shape.front() <= 0)
    return;
  if (shape.size() == 1 && from.strides[0] == 1 && to.strides[0] == 1) {
    std::memmove(to.first, from.first, shape[0] * elementSize);
    return;
  }
  auto row = [&](StridedView view, int64_t i) {
    return StridedView{view.first + i * view.strides[0] *
                                        static_cast<int64_t>(elementSize),
                       view.strides.drop_front()};
  };
  for (int64_t i = 0; i < shape.front(); ++i)
    copyStrided(shape.drop_front(), elementSize, row(from, i), row(to, i));
}

std::string spell(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

} // namespace pipeline_run
