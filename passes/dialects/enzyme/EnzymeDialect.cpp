// The dialect's registration and syntax, and Enzyme's attributes on other ops.

#include "passes/Registration.h"
#include "passes/analysis/Calls.h"
#include "passes/dialects/enzyme/EnzymeOps.h"

#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

#include "passes/dialects/enzyme/EnzymeDialect.cpp.inc"
#include "passes/dialects/enzyme/EnzymeEnums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "passes/dialects/enzyme/EnzymeAttrs.cpp.inc"
#define GET_OP_CLASSES
#include "passes/dialects/enzyme/EnzymeOps.cpp.inc"

namespace pipeline_run::enzyme {

namespace {
struct EnzymeInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    return op->isRegistered();
  }
};
} // namespace

void EnzymeDialect::initialize() {
  addAttributes<ActivityAttr>();
  addOperations<AugmentedPrimalOp, AutoDiffOp, BatchOp, CustomReverseRuleOp,
                ForwardDiffOp, IgnoreDerivativesOp, ReverseOp, YieldOp>();
  addInterfaces<EnzymeInlinerInterface>();
  allowUnknownOperations();
  allowUnknownTypes();
}

SymbolRefAttr getInvokedFunction(Operation *op) {
  if (isa<AutoDiffOp, BatchOp, ForwardDiffOp>(op))
    return op->getAttrOfType<SymbolRefAttr>("fn");
  return getCalleeName(op);
}

bool hasCustomRule(Operation *function) {
  return llvm::any_of(std::array{customRuleMark, reverseRulesMark, jvpMark,
                                 vjpMark, batchOfMark},
                      [&](StringRef mark) { return function->hasAttr(mark); });
}

static bool overridesDerivative(NamedAttribute attribute) {
  // These choose among ways to store or compute the same values, or only label.
  constexpr StringLiteral hints[] = {"cache_",   "checkpoint",   "guaranteed_",
                                     "location", "mincut",       "symmetric",
                                     "tag",      "no_multifloat"};
  StringRef name = attribute.getName();
  return (name.consume_front("enzyme.") || name.consume_front("enzyme_")) &&
         llvm::none_of(hints,
                       [&](StringRef hint) { return name.contains(hint); });
}

SmallVector<NamedAttribute> getDerivativeOverrides(Operation *op) {
  SmallVector<NamedAttribute> attributes(op->getDiscardableAttrs());
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    for (unsigned index : llvm::seq(function.getNumArguments()))
      llvm::append_range(attributes, function.getArgAttrs(index));
    for (unsigned index : llvm::seq(function.getNumResults()))
      llvm::append_range(attributes, function.getResultAttrs(index));
  }
  return llvm::filter_to_vector(attributes, overridesDerivative);
}

/// Parses what follows `activity` in `#enzyme<activity enzyme_dup>` or in
/// `#enzyme.activity<enzyme_dup>`.
Attribute ActivityAttr::parse(AsmParser &parser, Type) {
  bool bracketed = succeeded(parser.parseOptionalLess());
  FailureOr<Activity> activity = FieldParser<Activity>::parse(parser);
  if (failed(activity) || (bracketed && parser.parseGreater()))
    return {};
  return get(parser.getContext(), *activity);
}

void ActivityAttr::print(AsmPrinter &printer) const {
  printer << ' ' << stringifyActivity(getValue());
}

/// Parses the rest of `[4, ?]`.
static ParseResult parseSizes(OpAsmParser &parser, Attribute &result) {
  SmallVector<int64_t> sizes;
  auto parseSize = [&]() -> ParseResult {
    int64_t &size = sizes.emplace_back(ShapedType::kDynamic);
    return succeeded(parser.parseOptionalQuestion())
               ? ParseResult(success())
               : parser.parseInteger(size);
  };
  if (failed(parser.parseOptionalRSquare()) &&
      (parser.parseCommaSeparatedList(parseSize) || parser.parseRSquare()))
    return failure();
  result = parser.getBuilder().getDenseI64ArrayAttr(sizes);
  return success();
}

/// Parses one `key = value` of the spelling `<key = value, ...>`.
static ParseResult parseSetting(OpAsmParser &parser, OperationState &state) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef key;
  if (parser.parseKeyword(&key) || parser.parseEqual())
    return failure();
  if (!llvm::is_contained(state.name.getAttributeNames(), key))
    return parser.emitError(loc) << "has no setting '" << key << "'";
  Attribute value;
  bool isSizeList =
      key == "batch_shape" && succeeded(parser.parseOptionalLSquare());
  if (isSizeList ? parseSizes(parser, value) : parser.parseAttribute(value))
    return failure();
  state.addAttribute(key, value);
  return success();
}

/// Parses `<{k = v}>` or `<k = v>` if it is there, then likewise `{k = v}`.
static ParseResult parseSettings(OpAsmParser &parser, OperationState &state) {
  if (succeeded(parser.parseOptionalLess())) {
    NamedAttrList properties;
    if (parser.parseOptionalAttrDict(properties))
      return failure();
    state.addAttributes(properties);
    if (properties.empty() && parser.parseCommaSeparatedList(
                                  [&] { return parseSetting(parser, state); }))
      return failure();
    if (parser.parseGreater())
      return failure();
  }
  return parser.parseOptionalAttrDict(state.attributes);
}

/// Parses `@callee(operands) SETTINGS : (types) -> types`.
static ParseResult parseRequest(OpAsmParser &parser, OperationState &state) {
  SMLoc loc = parser.getCurrentLocation();
  FlatSymbolRefAttr callee;
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  FunctionType type;
  if (parser.parseAttribute(callee, "fn", state.attributes) ||
      parser.parseOperandList(operands, OpAsmParser::Delimiter::Paren) ||
      parseSettings(parser, state) || parser.parseColonType(type) ||
      parser.resolveOperands(operands, type.getInputs(), loc, state.operands))
    return failure();
  state.addTypes(type.getResults());
  // Creating the op would silently drop a setting of the wrong kind.
  return state.name.verifyInherentAttrs(state.attributes,
                                        [&] { return parser.emitError(loc); });
}

static void printRequest(OpAsmPrinter &printer, Operation *op) {
  Builder builder(op);
  SmallVector<StringRef> elided = {"fn"};
  if (op->getAttr("width") == builder.getI64IntegerAttr(1))
    elided.push_back("width");
  if (op->getAttr("strong_zero") == builder.getBoolAttr(false))
    elided.push_back("strong_zero");
  printer << ' ' << op->getAttr("fn") << '(' << op->getOperands() << ')';
  printer.printOptionalAttrDict(op->getAttrs(), elided);
  printer << " : ";
  printer.printFunctionalType(op);
}

ParseResult ForwardDiffOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseRequest(parser, result);
}
ParseResult AutoDiffOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseRequest(parser, result);
}
ParseResult BatchOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseRequest(parser, result);
}

void ForwardDiffOp::print(OpAsmPrinter &p) { printRequest(p, *this); }
void AutoDiffOp::print(OpAsmPrinter &p) { printRequest(p, *this); }
void BatchOp::print(OpAsmPrinter &p) { printRequest(p, *this); }

/// Parses `@name { body } SETTINGS`, where `attributes` may precede those.
ParseResult CustomReverseRuleOp::parse(OpAsmParser &parser,
                                       OperationState &result) {
  SMLoc loc = parser.getCurrentLocation();
  (void)mlir::impl::parseOptionalVisibilityKeyword(parser, result.attributes);
  StringAttr name;
  if (parser.parseSymbolName(name, SymbolTable::getSymbolAttrName(),
                             result.attributes) ||
      parser.parseRegion(*result.addRegion()))
    return failure();
  (void)parser.parseOptionalKeyword("attributes");
  if (parseSettings(parser, result))
    return failure();
  return result.name.verifyInherentAttrs(result.attributes,
                                         [&] { return parser.emitError(loc); });
}

void CustomReverseRuleOp::print(OpAsmPrinter &p) {
  p << ' ';
  p.printSymbolName(getSymName());
  p << ' ';
  p.printRegion(getBody());
  p.printOptionalAttrDictWithKeyword((*this)->getAttrs(),
                                     {getSymNameAttrName()});
}

LogicalResult CustomReverseRuleOp::verifyRegions() {
  if (!llvm::hasSingleElement(getBody().getOps<AugmentedPrimalOp>()) ||
      !llvm::hasSingleElement(getBody().getOps<ReverseOp>()) ||
      getBody().getNumArguments() != 0)
    return emitOpError("must hold one augmented primal and one reverse, and "
                       "have no arguments");
  return success();
}

/// Parses `(%argument: type, ...) -> types { body }`.
static ParseResult parseRulePart(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::Argument> arguments;
  // The terminator has these types too.
  SmallVector<Type> results;
  return failure(parser.parseArgumentList(arguments,
                                          OpAsmParser::Delimiter::Paren,
                                          /*allowType=*/true) ||
                 parser.parseOptionalArrowTypeList(results) ||
                 parser.parseRegion(*state.addRegion(), arguments));
}

static void printRulePart(OpAsmPrinter &printer, Region &body) {
  printer << " (";
  llvm::interleaveComma(body.getArguments(), printer, [&](BlockArgument value) {
    printer.printRegionArgument(value);
  });
  printer << ')';
  printer.printOptionalArrowTypeList(body.front().back().getOperandTypes());
  printer << ' ';
  printer.printRegion(body, /*printEntryBlockArgs=*/false);
}

ParseResult AugmentedPrimalOp::parse(OpAsmParser &parser,
                                     OperationState &result) {
  return parseRulePart(parser, result);
}
ParseResult ReverseOp::parse(OpAsmParser &parser, OperationState &result) {
  return parseRulePart(parser, result);
}
void AugmentedPrimalOp::print(OpAsmPrinter &p) { printRulePart(p, getBody()); }
void ReverseOp::print(OpAsmPrinter &p) { printRulePart(p, getBody()); }

} // namespace pipeline_run::enzyme

void pipeline_run::registerEnzyme(DialectRegistry &registry) {
  if (!registry.getDialectAllocator(
          enzyme::EnzymeDialect::getDialectNamespace()))
    registry.insert<enzyme::EnzymeDialect>();
}
