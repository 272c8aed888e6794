// Edits that make numbers smaller. A size shows in types, constants and slices
// that must agree, so it is changed wherever it appears.

#include "core/testing/reduce/Edit.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/AttrTypeSubElements.h"

#include <set>

using namespace mlir;

namespace pipeline_run::reduction {
namespace {

enum class Goal { One, Two, Half, OneLess };

int64_t shrink(int64_t number, Goal goal) {
  switch (goal) {
  case Goal::One:
    return 1;
  case Goal::Two:
    return 2;
  case Goal::Half:
    return number / 2;
  case Goal::OneLess:
    return number - 1;
  }
  llvm_unreachable("unknown goal");
}

std::vector<Site> findSizes(const Draft &draft) {
  std::set<int64_t> sizes;
  auto note = [&](ValueRange values) {
    for (Type type : values.getTypes())
      if (auto shaped = dyn_cast<ShapedType>(type); shaped && shaped.hasRank())
        sizes.insert(shaped.getShape().begin(), shaped.getShape().end());
  };
  draft.module->walk([&](Operation *op) { note(op->getResults()); });
  draft.module->walk([&](Block *block) { note(block->getArguments()); });
  for (const Array &array :
       draft.readArguments().value_or(std::vector<Array>()))
    sizes.insert(array.shape.begin(), array.shape.end());
  std::vector<Site> sites;
  for (int64_t size : llvm::make_range(sizes.upper_bound(1), sizes.end()))
    sites.push_back({nullptr, size});
  return sites;
}

/// The row-major positions, in the shape `from`, of its corner of the shape
/// `to`.
SmallVector<int64_t> getCorner(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  SmallVector<int64_t> positions, wide = computeStrides(from),
                                  narrow = computeStrides(to);
  for (int64_t i : llvm::seq(ShapedType::getNumElements(to)))
    positions.push_back(linearize(delinearize(i, narrow), wide));
  return positions;
}

template <Goal goal>
void shrinkSize(Draft &draft, ArrayRef<Site> sites) {
  int64_t from = sites.front().number, to = shrink(from, goal);
  auto replace = [&](ArrayRef<int64_t> numbers) {
    SmallVector<int64_t> replaced(numbers);
    llvm::replace(replaced, from, to);
    return replaced;
  };

  std::vector<Array> arrays =
      draft.readArguments().value_or(std::vector<Array>());
  for (auto [text, array] : llvm::zip(draft.arguments, arrays)) {
    Array corner(array.elementType, replace(array.shape));
    if (corner.shape == array.shape)
      continue;
    size_t size = Array::getByteSize(array.elementType);
    for (auto [i, position] :
         llvm::enumerate(getCorner(array.shape, corner.shape)))
      std::copy_n(&array.bytes[position * size], size, &corner.bytes[i * size]);
    text = spellArgument(corner);
  }

  AttrTypeReplacer replacer;
  replacer.addReplacement([&](ShapedType type) -> Type {
    return type.hasRank()
               ? type.cloneWith(replace(type.getShape()), type.getElementType())
               : type;
  });
  replacer.addReplacement([&](IntegerAttr number) -> Attribute {
    return number.getType().isIndex() && number.getInt() == from
               ? IntegerAttr::get(number.getType(), to)
               : number;
  });
  replacer.addReplacement([&](DenseI64ArrayAttr numbers) -> Attribute {
    return DenseI64ArrayAttr::get(numbers.getContext(),
                                  replace(numbers.asArrayRef()));
  });
  replacer.addReplacement([&](AffineMapAttr bound) -> Attribute {
    AffineMap map = bound.getValue();
    return map.isSingleConstant() && map.getSingleConstantResult() == from
               ? AffineMapAttr::get(
                     AffineMap::getConstantMap(to, map.getContext()))
               : bound;
  });
  replacer.addReplacement([&](DenseElementsAttr elements) -> Attribute {
    ShapedType old = elements.getType();
    ShapedType type =
        old.cloneWith(replace(old.getShape()), old.getElementType());
    if (elements.isSplat() || type == old)
      return type == old ? elements : elements.resizeSplat(type);
    SmallVector<Attribute> corner;
    for (int64_t position : getCorner(old.getShape(), type.getShape()))
      corner.push_back(elements.getValues<Attribute>()[position]);
    return DenseElementsAttr::get(type, corner);
  });
  replacer.recursivelyReplaceElementsIn(draft.module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// The number in an attribute that may bound a loop.
std::optional<int64_t> getBound(Operation *op, Attribute attribute) {
  if (auto map = dyn_cast<AffineMapAttr>(attribute);
      map && map.getValue().isSingleConstant())
    return map.getValue().getSingleConstantResult();
  if (auto number = dyn_cast<IntegerAttr>(attribute);
      number && op->hasTrait<OpTrait::ConstantLike>())
    return number.getValue().trySExtValue();
  return std::nullopt;
}

std::vector<Site> findBounds(const Draft &draft) {
  std::vector<Site> sites = findPositions(
      draft, [](Operation *op) { return op->getAttrDictionary().size(); });
  llvm::erase_if(sites, [](Site site) {
    NamedAttribute attribute =
        site.op->getAttrDictionary().getValue()[site.number];
    return getBound(site.op, attribute.getValue()).value_or(0) <= 1;
  });
  return sites;
}

template <Goal goal>
void shrinkBounds(Draft &, ArrayRef<Site> sites) {
  for (auto [op, position] : sites) {
    NamedAttribute old = op->getAttrDictionary().getValue()[position];
    int64_t bound = shrink(getBound(op, old.getValue()).value_or(0), goal);
    if (auto number = dyn_cast<IntegerAttr>(old.getValue()))
      op->setAttr(old.getName(), IntegerAttr::get(number.getType(), bound));
    else
      op->setAttr(old.getName(), AffineMapAttr::get(AffineMap::getConstantMap(
                                     bound, op->getContext())));
  }
}

/// Going down one at a time is for small sizes only.
std::vector<Site> findSmallSizes(const Draft &draft) {
  std::vector<Site> sites = findSizes(draft);
  llvm::erase_if(sites, [](Site site) { return site.number > 8; });
  return sites;
}

} // namespace

ArrayRef<Edit> getNumberEdits() {
  using enum Goal;
  static constexpr Edit edits[] = {
      {"make a size 1", findSizes, shrinkSize<One>, false},
      {"make a size 2", findSizes, shrinkSize<Two>, false},
      {"halve a size", findSizes, shrinkSize<Half>, false},
      {"lessen a size", findSmallSizes, shrinkSize<OneLess>, false},
      {"make constants 1", findBounds, shrinkBounds<One>},
      {"make constants 2", findBounds, shrinkBounds<Two>},
      {"halve constants", findBounds, shrinkBounds<Half>}};
  return edits;
}

} // namespace pipeline_run::reduction
