#include "core/values/Npy.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using llvm::createStringError;
using llvm::Expected;

namespace pipeline_run {
namespace {

constexpr StringLiteral magic = "\x93NUMPY";

/// The type that `type` has in a file.
Type getStoredType(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return complex.getElementType().isF64()
               ? type
               : ComplexType::get(Float32Type::get(type.getContext()));
  if (isa<FloatType>(type))
    return type.isF16() || type.isF64() ? type
                                        : Float32Type::get(type.getContext());
  if (type.isIndex() || type.isInteger(1))
    return type;
  return IntegerType::get(type.getContext(), 8 * Array::getByteSize(type),
                          cast<IntegerType>(type).getSignedness());
}

/// NumPy's code for a stored type, such as "f4".
std::string getTypeCode(Type stored) {
  char kind = isa<ComplexType>(stored)     ? 'c'
              : isa<FloatType>(stored)     ? 'f'
              : stored.isInteger(1)        ? 'b'
              : stored.isUnsignedInteger() ? 'u'
                                           : 'i';
  return kind + std::to_string(Array::getByteSize(stored));
}

/// "float32" for "f4".
std::string getTypeName(StringRef code) {
  unsigned size = 0;
  if (code == "b1")
    return "bool";
  if (code.empty() || code.drop_front().getAsInteger(10, size))
    return "'" + code.str() + "'";
  for (StringRef name : {"float", "int", "uint", "complex"})
    if (name.front() == code.front())
      return (name + Twine(8 * size)).str();
  return "'" + code.str() + "'";
}

Array convert(Array array, Type elementType) {
  if (array.elementType == elementType)
    return array;
  Array converted(elementType, array.shape);
  for (size_t i : llvm::seq(array.getNumComponents())) {
    if (array.holdsFloats())
      converted.setFloat(i, array.getFloat(i));
    else
      converted.setBits(i, array.getInteger(i).extend(64).getZExtValue());
  }
  return converted;
}

struct NpyHeader {
  StringRef typeCode;
  bool isBigEndian;
  bool isColumnMajor;
  SmallVector<int64_t> shape;
};

/// Parses the header and drops it from `contents`.
Expected<NpyHeader> consumeHeader(StringRef &contents) {
  if (!contents.consume_front(magic) || contents.size() < 6)
    return createStringError("it is not a NumPy .npy file");
  bool isFirstVersion = contents[0] == 1;
  const char *lengthField = &contents.data()[2];
  size_t length = isFirstVersion ? llvm::support::endian::read16le(lengthField)
                                 : llvm::support::endian::read32le(lengthField);
  contents = contents.drop_front(isFirstVersion ? 4 : 6);
  StringRef text = contents.take_front(length);
  contents = contents.substr(length);

  SmallVector<StringRef> type, order, shape;
  if (!llvm::Regex("'descr': *'([<>|=])([^']*)'").match(text, &type) ||
      !llvm::Regex("'fortran_order': *(True|False)").match(text, &order) ||
      !llvm::Regex("'shape': *\\(([0-9, ]*)\\)").match(text, &shape))
    return createStringError("its header describes no plain array");

  NpyHeader header{type[2], type[1] == ">", order[1] == "True", {}};
  for (StringRef size : llvm::split(shape[1], ','))
    if (!size.trim().empty() &&
        size.trim().getAsInteger(10, header.shape.emplace_back()))
      return createStringError("its header has the size '" + size + "'");
  return header;
}

} // namespace

Expected<Array> readNpy(StringRef contents, Type elementType) {
  Expected<NpyHeader> header = consumeHeader(contents);
  if (!header)
    return header.takeError();

  Type stored = getStoredType(elementType);
  std::string wanted = getTypeCode(stored);
  bool differsInSignOnly = stored.isSignlessIntOrIndex() && wanted[0] == 'i' &&
                           header->typeCode == "u" + wanted.substr(1);
  if (header->typeCode != wanted && !differsInSignOnly)
    return createStringError("it holds " + getTypeName(header->typeCode) +
                             ", but " + spell(elementType) + " needs " +
                             getTypeName(wanted));

  // Checked before allocating, since the header may claim any size.
  std::optional<int64_t> size = Array::getByteSize(stored);
  for (int64_t extent : header->shape)
    size = size ? llvm::checkedMul(*size, extent) : size;
  if (!size || static_cast<size_t>(*size) != contents.size())
    return createStringError("its " + Twine(contents.size()) +
                             " bytes of data do not fit the shape it declares");

  Array array(stored, header->shape);
  SmallVector<int64_t> rowMajor = computeStrides(array.shape);
  SmallVector<int64_t> columnMajor =
      computeStrides(llvm::to_vector(llvm::reverse(array.shape)));
  std::reverse(columnMajor.begin(), columnMajor.end());
  copyStrided(array.shape, Array::getByteSize(stored),
              {const_cast<char *>(contents.data()),
               header->isColumnMajor ? columnMajor : rowMajor},
              {array.bytes.data(), rowMajor});
  if (header->isBigEndian) {
    size_t width = Array::getByteSize(array.getComponentType());
    for (auto it = array.bytes.begin(); it != array.bytes.end(); it += width)
      std::reverse(it, it + width);
  }
  return convert(std::move(array), elementType);
}

void writeNpy(const Array &array, raw_ostream &os) {
  Array stored = convert(array, getStoredType(array.elementType));
  std::string header = "{'descr': '<" + getTypeCode(stored.elementType) +
                       "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.shape)
    header += std::to_string(size) + ",";
  header += "), }";

  // The data starts at a multiple of 64 bytes, after a newline.
  size_t used = magic.size() + 4 + header.size() + 1;
  header.append(llvm::alignTo(used, 64) - used, ' ').push_back('\n');
  os << magic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(os, header.size(),
                                         llvm::endianness::little);
  os << header << StringRef(stored.bytes.data(), stored.bytes.size());
}

} // namespace pipeline_run
