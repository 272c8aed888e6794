// Edits that remove values and attributes from ops that stay.

#include "core/testing/reduce/Edit.h"

#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;

namespace pipeline_run::reduction {
namespace {

/// Keeps the sizes of the op's groups of operands in step.
void eraseOperand(Operation *op, unsigned position) {
  op->eraseOperand(position);
  auto groups = op->getAttrOfType<DenseI32ArrayAttr>("operandSegmentSizes");
  if (!groups)
    return;
  SmallVector<int32_t> sizes(groups.asArrayRef());
  int32_t *group = sizes.begin();
  for (auto rest = static_cast<int32_t>(position); rest >= *group; ++group)
    rest -= *group;
  --*group;
  op->setAttr("operandSegmentSizes",
              DenseI32ArrayAttr::get(op->getContext(), sizes));
}

/// An op's results are fixed, so this makes another op.
void eraseResult(Operation *op, unsigned position) {
  Value dropped = op->getResult(position);
  if (!dropped.use_empty())
    dropped.replaceAllUsesWith(createStandIn(dropped.getType(), op));
  SmallVector<Value> kept(op->getResults());
  kept.erase(kept.begin() + position);
  Operation *smaller = Operation::create(
      op->getLoc(), op->getName(), ValueRange(kept).getTypes(),
      op->getOperands(), op->getRawDictionaryAttrs(),
      op->getPropertiesStorage(), op->getSuccessors(), op->getNumRegions());
  OpBuilder(op).insert(smaller);
  for (auto [to, from] : llvm::zip(smaller->getRegions(), op->getRegions()))
    to.takeBody(from);
  for (auto [from, to] : llvm::zip(kept, smaller->getResults()))
    from.replaceAllUsesWith(to);
  op->erase();
}

SmallVector<CallOpInterface> findCallers(const Draft &draft,
                                         Operation *callee) {
  SmallVector<CallOpInterface> callers;
  if (auto uses = SymbolTable::getSymbolUses(callee, draft.module))
    for (const SymbolTable::SymbolUse &use : *uses)
      if (auto call = dyn_cast<CallOpInterface>(use.getUser()))
        callers.push_back(call);
  return callers;
}

std::vector<Site> findResults(const Draft &draft) {
  return findPositions(draft, [](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    return function ? function.getNumResults() : 0U;
  });
}

void eraseResults(Draft &draft, ArrayRef<Site> sites) {
  for (auto [op, position] : llvm::reverse(sites)) {
    auto function = cast<FunctionOpInterface>(op);
    llvm::BitVector erased(function.getNumResults());
    erased.set(position);
    if (failed(function.eraseResults(erased)))
      return;
    for (Block &block : function.getFunctionBody())
      if (block.back().hasTrait<OpTrait::ReturnLike>())
        block.back().eraseOperand(position);
    for (CallOpInterface call : findCallers(draft, op))
      eraseResult(call, position);
  }
}

std::vector<Site> findUnusedArguments(const Draft &draft) {
  std::vector<Site> sites = findPositions(draft, [](Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    return function ? function.getNumArguments() : 0;
  });
  llvm::erase_if(sites, [](Site site) {
    auto function = cast<FunctionOpInterface>(site.op);
    return !function.isExternal() &&
           !function.getArgument(site.number).use_empty();
  });
  return sites;
}

void eraseArguments(Draft &draft, ArrayRef<Site> sites) {
  for (auto [op, position] : llvm::reverse(sites)) {
    auto function = cast<FunctionOpInterface>(op);
    if (failed(function.eraseArgument(position)))
      return;
    for (CallOpInterface call : findCallers(draft, op))
      call.getArgOperandsMutable().erase(position);
    if (function == draft.getEntry())
      draft.arguments.erase(draft.arguments.begin() + position);
  }
}

std::vector<Site> findCarried(const Draft &draft) {
  return findPositions(draft, [](Operation *op) {
    return op->getNumRegions() || !op->isRegistered() ? op->getNumResults() : 0;
  });
}

/// Drops a result, with the operand, block arguments and yielded values that
/// lie as far from the end and have its type: what a loop carries.
void eraseCarried(Draft &, ArrayRef<Site> sites) {
  auto [op, position] = sites.front();
  Type type = op->getResult(position).getType();
  size_t fromEnd = op->getNumResults() - position;
  auto findAlike = [&](ValueRange values) -> std::optional<unsigned> {
    if (values.size() < fromEnd ||
        values[values.size() - fromEnd].getType() != type)
      return std::nullopt;
    return values.size() - fromEnd;
  };
  std::optional<unsigned> initial = findAlike(op->getOperands());
  bool isCarried = false;
  for (Region &region : op->getRegions()) {
    for (Block &block : region)
      if (!block.empty() && block.back().getNumSuccessors() == 0)
        if (std::optional yielded = findAlike(block.back().getOperands()))
          eraseOperand(&block.back(), *yielded);
    std::optional argument = findAlike(region.getArguments());
    if (!argument || !initial)
      continue;
    region.getArgument(*argument).replaceAllUsesWith(op->getOperand(*initial));
    region.eraseArgument(*argument);
    isCarried = true;
  }
  if (initial && isCarried)
    eraseOperand(op, *initial);
  eraseResult(op, position);
}

std::vector<Site> findOperands(const Draft &draft) {
  return findPositions(draft, [](Operation *op) {
    bool isVariadic = op->mightHaveTrait<OpTrait::VariadicOperands>() &&
                      !op->hasTrait<OpTrait::IsTerminator>();
    return isVariadic ? op->getNumOperands() : 0;
  });
}

/// Lists with an entry for each operand lose theirs: a structured op's block
/// arguments and indexing maps.
void dropOperand(Draft &, ArrayRef<Site> sites) {
  auto [op, position] = sites.front();
  for (Region &region : op->getRegions()) {
    if (region.getNumArguments() != op->getNumOperands())
      continue;
    Value argument = region.getArgument(position);
    if (!argument.use_empty())
      argument.replaceAllUsesWith(createStandIn(argument.getType(), op));
    region.eraseArgument(position);
  }
  for (NamedAttribute attribute : op->getAttrDictionary()) {
    auto list = dyn_cast<ArrayAttr>(attribute.getValue());
    if (!list || list.size() != op->getNumOperands() ||
        !isa<AffineMapAttr>(list[0]))
      continue;
    SmallVector<Attribute> entries(list.getValue());
    entries.erase(entries.begin() + position);
    op->setAttr(attribute.getName(), ArrayAttr::get(op->getContext(), entries));
  }
  eraseOperand(op, position);
}

std::vector<Site> findAttributes(const Draft &draft) {
  return findPositions(draft, [](Operation *op) {
    return op->getDiscardableAttrDictionary().size();
  });
}

void eraseAttributes(Draft &, ArrayRef<Site> sites) {
  for (auto [op, position] : llvm::reverse(sites))
    op->removeDiscardableAttr(
        op->getDiscardableAttrDictionary().getValue()[position].getName());
}

} // namespace

ArrayRef<Edit> getValueEdits() {
  static constexpr Edit edits[] = {
      {"drop functions' results", findResults, eraseResults, true, true},
      {"drop unused arguments", findUnusedArguments, eraseArguments, true,
       true},
      {"drop a carried value", findCarried, eraseCarried, false},
      {"drop an operand", findOperands, dropOperand, false},
      {"drop attributes", findAttributes, eraseAttributes}};
  return edits;
}

} // namespace pipeline_run::reduction
