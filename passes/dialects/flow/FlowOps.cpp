#include "passes/dialects/flow/FlowOps.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace pipeline_run::flow;

#include "passes/dialects/flow/FlowDialect.cpp.inc"

void FlowDialect::initialize() {
  addOperations<DispatchRegionOp, ReturnOp>();
  allowUnknownOperations();
}

static size_t countDynamicSizes(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped && shaped.hasRank() ? shaped.getNumDynamicDims() : 0;
}

/// Parses an optional `-> (tensor<?xf32>{%size}, f32)`.
static ParseResult
parseSizedResults(OpAsmParser &parser, SmallVectorImpl<Type> &types,
                  SmallVectorImpl<OpAsmParser::UnresolvedOperand> &sizes) {
  if (parser.parseOptionalArrow())
    return success();
  auto parseResult = [&]() -> ParseResult {
    SMLoc place = parser.getCurrentLocation();
    size_t before = sizes.size();
    if (parser.parseType(types.emplace_back()) ||
        parser.parseOperandList(sizes, AsmParser::Delimiter::OptionalBraces))
      return failure();
    size_t expected = countDynamicSizes(types.back());
    if (sizes.size() - before == expected)
      return success();
    return parser.emitError(place)
           << types.back() << " must be followed by its " << expected
           << " dynamic size(s) in braces, but has " << sizes.size() - before;
  };
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren,
                                        parseResult);
}

static void printSizedResults(OpAsmPrinter &printer, Operation *,
                              TypeRange types, OperandRange sizes) {
  printer << " -> (";
  llvm::interleaveComma(types, printer, [&](Type type) {
    printer << type;
    if (size_t count = countDynamicSizes(type)) {
      printer << '{' << sizes.take_front(count) << '}';
      sizes = sizes.drop_front(count);
    }
  });
  printer << ')';
}

/// Parses an optional `count(%x: index) -> (index, index, index) {...}`.
static ParseResult parseCountRegion(OpAsmParser &parser, Region &region) {
  if (parser.parseOptionalKeyword("count"))
    return success();
  SmallVector<OpAsmParser::Argument> arguments;
  SmallVector<Type> results;
  return failure(parser.parseArgumentList(arguments,
                                          AsmParser::Delimiter::Paren,
                                          /*allowType=*/true) ||
                 parser.parseOptionalArrowTypeList(results) ||
                 parser.parseRegion(region, arguments));
}

static void printCountRegion(OpAsmPrinter &printer, Operation *,
                             Region &region) {
  if (region.empty())
    return;
  printer << " count(";
  llvm::interleaveComma(
      region.getArguments(), printer,
      [&](BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ')';
  printer.printOptionalArrowTypeList(region.front().back().getOperandTypes());
  printer << ' ';
  printer.printRegion(region, /*printEntryBlockArgs=*/false);
}

LogicalResult DispatchRegionOp::verifyRegions() {
  size_t dynamicSizes = 0;
  for (Type type : getResultTypes())
    dynamicSizes += countDynamicSizes(type);
  if (dynamicSizes != getResultDims().size())
    return emitOpError() << "has " << getResultDims().size()
                         << " size operand(s) for " << dynamicSizes
                         << " dynamic size(s) in its results";

  Block &body = getBody().front();
  if (body.getNumArguments() != 0)
    return emitOpError("body takes no arguments; use outside values directly");
  auto returned = dyn_cast<ReturnOp>(body.back());
  if (!returned)
    return emitOpError("body must end with 'flow.return'");
  if (!llvm::equal(returned.getOperandTypes(), getResultTypes()))
    return returned.emitOpError()
           << "returns (" << returned.getOperandTypes()
           << "), but the dispatch declares (" << getResultTypes() << ")";
  return success();
}

#define GET_OP_CLASSES
#include "passes/dialects/flow/FlowOps.cpp.inc"
