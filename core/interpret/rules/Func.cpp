// A function as a value is the address of its op.

#include "core/interpret/Rules.h"
#include "core/interpret/rules/Printing.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::func;

namespace pipeline_run::interpret {
namespace {

void call(const Evaluation &e, FuncOp callee, OperandRange operands) {
  if (callee.isDeclaration()) {
    if (operands.size() < e.getOp()->getNumOperands() ||
        !callPrinter(e, callee.getName()))
      e.giveUp("cannot call @" + callee.getName() + ", which has no body");
    return;
  }
  Data data = e.take(operands);
  e.machine.call(callee, e.getOp(), data);
  e.setAll(data);
}

/// Lowerings change the signedness of integers with these.
void castSignedness(UnrealizedConversionCastOp op, const Evaluation &e) {
  auto keepsBits = [](Type from, Type to) {
    Type a = getElementTypeOrSelf(from), b = getElementTypeOrSelf(to);
    return from == to || (from.getTypeID() == to.getTypeID() && a.isInteger() &&
                          b.isInteger(a.getIntOrFloatBitWidth()));
  };
  if (!llvm::all_of_zip(op.getOperandTypes(), op.getResultTypes(), keepsBits))
    e.giveUp(llvm::formatv("has no rule for '{0}' between these types",
                           op->getName()));
  for (unsigned i : llvm::seq(op.getNumResults())) {
    Datum datum = e.take(i);
    if (datum.view) {
      View view = *datum.view;
      view.element = e.getResultElement(i);
      datum = std::move(view);
    }
    e.set(std::move(datum), i);
  }
}

} // namespace

void addFuncRules(Rules &rules) {
  rules.addInert<ReturnOp>();
  rules.add<CallOp>([](CallOp op, Evaluation e) {
    call(e,
         e.machine.symbols.lookupNearestSymbolFrom<FuncOp>(op,
                                                           op.getCalleeAttr()),
         op.getOperands());
  });
  rules.add<ConstantOp>([](ConstantOp op, Evaluation e) {
    e.set(Scalar{reinterpret_cast<uint64_t>(
        e.machine.symbols.lookupNearestSymbolFrom(op, op.getValueAttr()))});
  });
  rules.add<CallIndirectOp>([](CallIndirectOp op, Evaluation e) {
    call(e,
         cast<FuncOp>(reinterpret_cast<Operation *>(e.index(op.getCallee()))),
         op.getCalleeOperands());
  });
  rules.add<UnrealizedConversionCastOp>(
      [](UnrealizedConversionCastOp op, Evaluation e) {
        castSignedness(op, e);
      });
}

} // namespace pipeline_run::interpret
