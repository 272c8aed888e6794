#include "core/jit/Frame.h"

#include "core/values/Layout.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Alignment.h"

#include <cstring>

using namespace mlir;
using llvm::createStringError;

namespace pipeline_run {
namespace {

constexpr size_t bufferAlignment = 64;

/// Reads the words of a ranked memref descriptor.
struct Descriptor {
  static constexpr size_t headSize = 3;

  size_t getRank() const { return (words.size() - headSize) / 2; }
  void *getAllocation() const { return reinterpret_cast<void *>(words[0]); }
  ArrayRef<int64_t> getShape() const {
    return words.slice(headSize, getRank());
  }
  StridedView getView(Type elementType) const {
    auto size = static_cast<int64_t>(Array::getByteSize(elementType));
    return {reinterpret_cast<char *>(words[1]) + words[2] * size,
            words.take_back(getRank())};
  }

  Array read(Type elementType) const {
    Array array(elementType, getShape());
    copyStrided(array.shape, Array::getByteSize(elementType),
                getView(elementType),
                {array.bytes.data(), computeStrides(array.shape)});
    return array;
  }

  ArrayRef<int64_t> words;
};

/// An unranked memref is its rank and a pointer to a ranked descriptor.
Descriptor getDescriptor(ShapedType type, ArrayRef<int64_t> words) {
  if (type.hasRank())
    return {words};
  return {{reinterpret_cast<const int64_t *>(words[1]),
           Descriptor::headSize + 2 * words[0]}};
}

bool isCallable(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
    return false;
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && tensor.getEncoding())
    return false;
  return Array::supports(isa<TensorType, BaseMemRefType>(type)
                             ? getElementTypeOrSelf(type)
                             : type);
}

} // namespace

SmallVector<WordKind> getWordKinds(ArrayRef<Type> types) {
  SmallVector<WordKind> kinds;
  for (Type type : types) {
    auto shaped = dyn_cast<ShapedType>(type);
    if (!shaped) {
      kinds.append(isa<ComplexType>(type) ? 2 : 1, WordKind::Number);
    } else if (!shaped.hasRank()) {
      kinds.append({WordKind::FullIndex, WordKind::Pointer});
    } else {
      kinds.append(2, WordKind::Pointer);
      kinds.append(1 + 2 * shaped.getRank(), shaped.getElementType().isIndex()
                                                 ? WordKind::FullIndex
                                                 : WordKind::Number);
    }
  }
  return kinds;
}

llvm::Error checkCallable(FunctionType signature) {
  for (ArrayRef<Type> types : {signature.getInputs(), signature.getResults()})
    for (Type type : types)
      if (!isCallable(type))
        return createStringError(
            "the type " + spell(type) +
            " is not a scalar, dense tensor or strided memref of integers or "
            "floats of up to 64 bits; call it from a function that has only "
            "such types");
  return llvm::Error::success();
}

Frame::Frame(FunctionType signature, ArrayRef<Array> arguments)
    : signature(signature), arguments(arguments), buffers(arguments.size()) {
  for (auto [position, type, array] :
       llvm::enumerate(signature.getInputs(), arguments)) {
    if (auto shaped = dyn_cast<ShapedType>(type)) {
      addBuffer(shaped, position);
      continue;
    }
    size_t size = Array::getByteSize(array.getComponentType());
    for (size_t i : llvm::seq(array.getNumComponents()))
      std::memcpy(&argumentWords.emplace_back(), &array.bytes[i * size], size);
  }

  resultOffsets.push_back(0);
  for (Type type : signature.getResults())
    resultOffsets.push_back(resultOffsets.back() + getWordKinds(type).size());
  resultWords.resize(resultOffsets.back());
}

void Frame::addBuffer(ShapedType type, unsigned position) {
  const Array &array = arguments[position];
  Layout layout = chooseLayout(type, array.shape);

  auto [before, after] = layout.getExtent(array.shape);
  size_t elementSize = Array::getByteSize(array.elementType);
  size_t below = before * elementSize, above = after * elementSize;

  Buffer &buffer = buffers[position];
  buffer.storage.resize(below + bufferAlignment + above);
  auto aligned = static_cast<int64_t>(llvm::alignAddr(
      buffer.storage.data() + below, llvm::Align(bufferAlignment)));
  buffer.descriptor = {aligned, aligned, layout.offset};
  llvm::append_range(buffer.descriptor, array.shape);
  llvm::append_range(buffer.descriptor, layout.strides);
  restoreArgument(position);

  if (type.hasRank())
    llvm::append_range(argumentWords, buffer.descriptor);
  else
    llvm::append_values(argumentWords, static_cast<int64_t>(array.shape.size()),
                        reinterpret_cast<int64_t>(buffer.descriptor.data()));
}

void *Frame::getArgumentBuffer(unsigned position) const {
  ArrayRef<int64_t> words = buffers[position].descriptor;
  return words.empty() ? nullptr : Descriptor{words}.getAllocation();
}

Array Frame::readArgument(unsigned position) const {
  const Array &given = arguments[position];
  ArrayRef<int64_t> words = buffers[position].descriptor;
  return words.empty() ? given : Descriptor{words}.read(given.elementType);
}

void Frame::restoreArgument(unsigned position) {
  const Array &given = arguments[position];
  copyStrided(
      given.shape, Array::getByteSize(given.elementType),
      {const_cast<char *>(given.bytes.data()), computeStrides(given.shape)},
      Descriptor{buffers[position].descriptor}.getView(given.elementType));
}

ArrayRef<int64_t> Frame::getResultWords(unsigned position) const {
  return ArrayRef(resultWords)
      .take_front(resultOffsets[position + 1])
      .drop_front(resultOffsets[position]);
}

SmallVector<void *, 2> Frame::getResultBuffers(unsigned position) const {
  auto type = dyn_cast<ShapedType>(signature.getResult(position));
  if (!type)
    return {};
  ArrayRef<int64_t> words = getResultWords(position);
  SmallVector<void *, 2> allocations{
      getDescriptor(type, words).getAllocation()};
  if (!type.hasRank())
    allocations.push_back(reinterpret_cast<void *>(words[1]));
  return allocations;
}

llvm::Expected<Array> Frame::readResult(unsigned position) const {
  Type type = signature.getResult(position);
  ArrayRef<int64_t> words = getResultWords(position);
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped) {
    Array scalar(type, {});
    for (auto [i, word] : llvm::enumerate(words))
      scalar.setBits(i, word);
    return scalar;
  }
  Descriptor descriptor = getDescriptor(shaped, words);
  for (int64_t size : descriptor.getShape())
    if (size < 0)
      return createStringError("result " + Twine(position) +
                               " has the negative size " + Twine(size));
  return descriptor.read(shaped.getElementType());
}

} // namespace pipeline_run
