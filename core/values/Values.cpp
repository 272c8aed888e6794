#include "core/values/Values.h"

#include "core/support/Files.h"
#include "core/support/Text.h"
#include "core/values/Npy.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <random>

using namespace mlir;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

namespace pipeline_run {
namespace {

/// Empty for a scalar, and nothing if a size is dynamic.
std::optional<ArrayRef<int64_t>> getStaticShape(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return ArrayRef<int64_t>();
  return shaped.hasStaticShape() ? std::optional(shaped.getShape())
                                 : std::nullopt;
}

/// Refuses shapes that a few characters can ask for but no memory can hold.
Error checkSize(ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t size : shape)
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  if (count > UINT32_MAX)
    return createStringError("it would have 2^32 elements or more");
  return Error::success();
}

Error setFloatFromText(Array &array, size_t component, StringRef text) {
  // YAML spells the special values .nan and .inf.
  std::string spelling = text.lower();
  for (StringRef special : {".nan", ".inf"})
    if (StringRef(spelling).ends_with(special))
      spelling.erase(spelling.size() - special.size(), 1);
  if (spelling == "infinity" || spelling == "+inf")
    spelling = "inf";

  APFloat value(APFloat::IEEEquad());
  if (spelling == "-infinity")
    value = APFloat::getInf(value.getSemantics(), /*Negative=*/true);
  else if (errorToBool(
               value.convertFromString(spelling, APFloat::rmNearestTiesToEven)
                   .takeError()))
    return createStringError("'" + text + "' is not a number");
  array.setFloat(component, value);
  if (value.isFinite() && !array.getFloat(component).isFinite())
    return createStringError(text + " does not fit " +
                             spell(array.getComponentType()));
  return Error::success();
}

Error setIntegerFromText(Array &array, size_t component, StringRef text) {
  Type type = array.elementType;
  if (type.isInteger(1) &&
      (text.equals_insensitive("true") || text.equals_insensitive("false"))) {
    array.setBits(component, text.equals_insensitive("true"));
    return Error::success();
  }

  StringRef digits = text;
  bool isNegative = !digits.consume_front("+") && digits.consume_front("-");
  APInt value;
  if (digits.getAsInteger(digits.starts_with("0x") ? 0 : 10, value))
    return createStringError("'" + text + "' is not an integer, which " +
                             spell(type) + " needs");
  value = value.zext(value.getBitWidth() + 65);
  if (isNegative)
    value.negate();

  unsigned width = Array::getBitWidth(type);
  bool fitsSigned = !type.isUnsignedInteger() && value.isSignedIntN(width);
  bool fitsUnsigned = !type.isSignedInteger() && value.isIntN(width);
  if (!fitsSigned && !fitsUnsigned)
    return createStringError(text + " does not fit " + spell(type));
  array.setBits(component, value.trunc(64).getZExtValue());
  return Error::success();
}

/// Splits a number, or nested lists of numbers, into a shape and its numbers.
class ListParser {
public:
  explicit ListParser(StringRef text) : rest(text) {}

  Error parse() {
    if (Error error = parseItem(0))
      return error;
    return rest.trim().empty() ? Error::success() : unexpected();
  }

  SmallVector<int64_t> shape;
  std::vector<StringRef> numbers;

private:
  static constexpr unsigned maxDepth = 64;

  bool consumeAny(StringRef characters) {
    rest = rest.ltrim();
    if (rest.empty() || !characters.contains(rest.front()))
      return false;
    rest = rest.drop_front();
    return true;
  }

  Error unexpected() const {
    return rest.empty() ? createStringError("it ends too early")
                        : createStringError("unexpected '" +
                                            rest.trim().take_front(20) + "'");
  }

  static Error ragged() {
    return createStringError("its lists differ in length or depth");
  }

  Error parseItem(unsigned depth) {
    if (depth < maxDepth && consumeAny("[("))
      return parseListTail(depth);
    StringRef number = rest.substr(0, rest.find_first_of(",[]() \t\n"));
    if (number.empty())
      return unexpected();
    rest = rest.drop_front(number.size());
    numbers.push_back(number);
    return depth == shape.size() ? Error::success() : ragged();
  }

  Error parseListTail(unsigned depth) {
    bool isFirstAtDepth = depth == shape.size();
    if (isFirstAtDepth && !numbers.empty())
      return ragged();
    if (isFirstAtDepth)
      shape.push_back(0);
    int64_t count = 0;
    for (; !consumeAny("])"); ++count) {
      if (count && !consumeAny(","))
        return unexpected();
      if (Error error = parseItem(depth + 1))
        return error;
    }
    if (isFirstAtDepth)
      shape[depth] = count;
    return shape[depth] == count ? Error::success() : ragged();
  }

  StringRef rest;
};

Expected<Array> readNumbers(StringRef text, Type type) {
  ListParser parser(text);
  if (Error error = parser.parse())
    return error;

  Type elementType = getElementTypeOrSelf(type);
  if (parser.numbers.empty()) {
    // An empty list can't show the sizes inside it.
    auto shaped = dyn_cast<ShapedType>(type);
    if (shaped && shaped.hasRank())
      for (int64_t i = parser.shape.size(); i < shaped.getRank(); ++i)
        parser.shape.push_back(std::max<int64_t>(shaped.getDimSize(i), 0));
  } else if (isa<ComplexType>(elementType) &&
             (parser.shape.empty() || parser.shape.pop_back_val() != 2)) {
    return createStringError("a complex number is a pair, such as [1.0, 2.0]");
  }

  Array array(elementType, parser.shape);
  auto set = array.holdsFloats() ? setFloatFromText : setIntegerFromText;
  for (auto [i, number] : llvm::enumerate(parser.numbers))
    if (Error error = set(array, i, number))
      return error;
  return array;
}

Expected<Array> readLiteral(StringRef text, Type type) {
  Type elementType = getElementTypeOrSelf(type);
  std::string literal = text.str();
  if (std::optional shape = getStaticShape(type); shape && !text.contains(':'))
    literal += " : " + spell(RankedTensorType::get(*shape, elementType));

  std::string problem = "it is not a number or a dense literal";
  ScopedDiagnosticHandler handler(
      type.getContext(),
      [&](mlir::Diagnostic &diagnostic) { problem = diagnostic.str(); });
  // Given a count to fill in, the parser leaves diagnostics to the context.
  size_t used = 0;
  Attribute attribute = parseAttribute(literal, type.getContext(), {}, &used);
  if (isa_and_present<IntegerAttr, FloatAttr>(attribute))
    attribute = DenseElementsAttr::get(
        RankedTensorType::get({}, cast<TypedAttr>(attribute).getType()),
        attribute);
  auto dense = dyn_cast_if_present<DenseElementsAttr>(attribute);
  if (!dense || used < literal.size())
    return createStringError(problem);
  if (dense.getElementType() != elementType)
    return createStringError("it holds " + spell(dense.getElementType()) +
                             ", not " + spell(elementType));
  if (Error error = checkSize(dense.getType().getShape()))
    return error;

  Array array(elementType, dense.getType().getShape());
  size_t next = 0;
  if (array.isComplex()) {
    for (const auto &value : dense.getValues<std::complex<APFloat>>()) {
      array.setFloat(next++, value.real());
      array.setFloat(next++, value.imag());
    }
  } else if (array.holdsFloats()) {
    for (const APFloat &value : dense.getValues<APFloat>())
      array.setFloat(next++, value);
  } else {
    for (const APInt &value : dense.getValues<APInt>())
      array.setBits(next++, value.getZExtValue());
  }
  return array;
}

/// Uses the generator's raw bits, because the standard distributions differ
/// between libraries.
void fillRandomly(Array &array, uint64_t seed) {
  std::mt19937_64 generator(seed);
  for (size_t i : llvm::seq(array.getNumComponents())) {
    uint64_t bits = generator();
    if (array.holdsFloats())
      array.setFloat(i, APFloat(static_cast<double>(bits >> 11) * 0x1p-52 - 1));
    else if (array.elementType.isInteger(1))
      array.setBits(i, bits);
    else // Harmless as a divisor, a shift or a trip count.
      array.setBits(i, 1 + bits % 7);
  }
}

/// `options` is what follows "random:".
Expected<Array> readRandom(StringRef options, Type type, unsigned position) {
  auto [seedText, shapeText] = options.split(':');
  uint64_t seed = ~static_cast<uint64_t>(position);
  if (!options.empty() && seedText.getAsInteger(10, seed))
    return createStringError("the seed '" + seedText +
                             "' is not a natural number");

  SmallVector<int64_t> shape;
  if (!shapeText.empty()) {
    for (StringRef size : llvm::split(shapeText, 'x'))
      if (size.getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
        return createStringError("'" + shapeText +
                                 "' is not a shape such as 4x8");
  } else if (std::optional known = getStaticShape(type)) {
    shape.assign(*known);
  } else {
    return createStringError("the shape is dynamic; give one after the seed, "
                             "as in random:1:4x8");
  }
  if (Error error = checkSize(shape))
    return error;
  Array array(getElementTypeOrSelf(type), shape);
  fillRandomly(array, seed);
  return array;
}

Expected<Array> readNpyFile(const ValueText &value, Type type) {
  std::string path = resolvePath(value.folder, value.text);
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return createStringError("cannot read '" + path +
                             "': " + buffer.getError().message());
  return readNpy((*buffer)->getBuffer(), getElementTypeOrSelf(type));
}

bool hasCompatibleShape(const Array &array, Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return array.shape.empty();
  return !shaped.hasRank() ||
         succeeded(verifyCompatibleShape(array.shape, shaped.getShape()));
}

std::string abbreviate(StringRef text) {
  constexpr size_t limit = 100;
  return text.size() <= limit ? text.str()
                              : text.substr(0, limit).str() + "...";
}

} // namespace

Expected<Array> readValue(const ValueText &value, Type type,
                          unsigned position) {
  StringRef text = StringRef(value.text).trim();
  if (text.ends_with(".npy"))
    return readNpyFile(value, type);
  if (text == "random" || text.starts_with("random:"))
    return readRandom(text.split(':').second, type, position);
  if (text.starts_with("dense") || text.contains(':'))
    return readLiteral(text, type);
  return readNumbers(text, type);
}

Expected<std::vector<Array>> readArguments(ArrayRef<ValueText> values,
                                           StringRef entry,
                                           FunctionType signature) {
  if (values.size() != signature.getNumInputs())
    return createStringError("@" + entry + " takes " +
                             countOf(signature.getNumInputs(), "argument") +
                             ", not " + Twine(values.size()) +
                             "; its type is " + spell(signature));

  std::vector<Array> arguments;
  for (auto [i, value, type] : llvm::enumerate(values, signature.getInputs())) {
    Expected<Array> array = readValue(value, type, i);
    if (array && hasCompatibleShape(*array, type)) {
      arguments.push_back(std::move(*array));
      continue;
    }
    std::string problem =
        array ? "it is " + array->describeType() : toString(array.takeError());
    return createStringError("cannot pass '" + abbreviate(value.text) +
                             "' as argument " + Twine(i) + " of @" + entry +
                             " (" + spell(type) + "): " + problem);
  }
  return arguments;
}

} // namespace pipeline_run
