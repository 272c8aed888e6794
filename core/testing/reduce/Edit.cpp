#include "core/testing/reduce/Edit.h"

#include "core/values/Values.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace pipeline_run::reduction {

std::vector<Edit> getEdits() {
  std::vector<Edit> all;
  for (ArrayRef<Edit> some : {getOpEdits(), getValueEdits(), getNumberEdits()})
    llvm::append_range(all, some);
  return all;
}

FunctionOpInterface Draft::getEntry() const {
  return entry.empty()
             ? nullptr
             : ModuleOp(module).lookupSymbol<FunctionOpInterface>(entry);
}

std::optional<std::vector<Array>> Draft::readArguments() const {
  FunctionOpInterface function = getEntry();
  if (!function)
    return std::nullopt;
  std::vector<ValueText> texts;
  texts.reserve(arguments.size());
  for (const std::string &argument : arguments)
    texts.push_back({argument});
  return llvm::expectedToOptional(pipeline_run::readArguments(
      texts, entry, cast<FunctionType>(function.getFunctionType())));
}

std::vector<Site> findPositions(const Draft &draft,
                                function_ref<size_t(Operation *)> count) {
  std::vector<Site> sites;
  draft.module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (size_t position : llvm::seq<size_t>(op->getBlock() ? count(op) : 0))
      sites.push_back({op, static_cast<int64_t>(position)});
  });
  return sites;
}

std::vector<Site> findOps(const Draft &draft,
                          function_ref<bool(Operation *)> accept) {
  return findPositions(draft,
                       [&](Operation *op) { return accept(op) ? 1 : 0; });
}

static TypedAttr getConstant(Type type, int number) {
  Type element = getElementTypeOrSelf(type);
  TypedAttr scalar;
  if (element.isSignlessIntOrIndex())
    scalar = Builder(type.getContext()).getIntegerAttr(element, number);
  else if (isa<FloatType>(element))
    scalar = FloatAttr::get(element, number);
  if (!scalar || type == element)
    return scalar;
  auto shaped = cast<ShapedType>(type);
  if (!isa<TensorType, VectorType>(type) || !shaped.hasStaticShape())
    return nullptr;
  return DenseElementsAttr::get(shaped, Attribute(scalar));
}

Value createStandIn(Type type, Operation *op, int number) {
  // At the start of the function, all of its ops can share it.
  Region *region = op->getParentRegion();
  while (!region->getParentOp()->mightHaveTrait<OpTrait::IsIsolatedFromAbove>())
    region = region->getParentRegion();
  Block &start = region->front();
  type.getContext()->loadDialect<arith::ArithDialect>();
  TypedAttr value = getConstant(type, number);
  for (Operation &earlier : start) {
    auto constant = dyn_cast<arith::ConstantOp>(earlier);
    if (!constant || &earlier == op)
      break;
    if (constant.getValue() == value)
      return constant;
  }
  auto builder = OpBuilder::atBlockBegin(&start);
  if (value)
    return arith::ConstantOp::create(builder, op->getLoc(), value);
  return UnrealizedConversionCastOp::create(builder, op->getLoc(), type,
                                            ValueRange())
      .getResult(0);
}

std::string spellArgument(const Array &array) {
  // Nested lists cannot show the sizes after a zero.
  return array.getNumElements() ? array.format()
                                : "dense<> : " + array.describeType();
}

} // namespace pipeline_run::reduction
