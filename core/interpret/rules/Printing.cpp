#include "core/interpret/rules/Printing.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using llvm::outs;

namespace pipeline_run::interpret {
namespace {

void printScalar(const Evaluation &e, Scalar scalar, const Element &element) {
  e.defined(scalar, "the output");
  auto real = [&](uint64_t bits) {
    return llvm::format("%g", element.toReal(bits));
  };
  if (element.kind == Element::Kind::Float)
    outs() << real(scalar.low);
  else if (element.kind == Element::Kind::Complex)
    outs() << '(' << real(scalar.low) << ',' << real(scalar.high) << ')';
  else
    element.toInteger(scalar).print(
        outs(), /*isSigned=*/element.width > 1 && !element.type.isIndex() &&
                    !element.type.isUnsignedInteger());
}

void printVector(const Evaluation &e, const View &vector) {
  outs() << "( ";
  for (int64_t i : llvm::seq(vector.sizes.front())) {
    outs() << (i ? ", " : "");
    if (vector.getRank() > 1)
      printVector(e, vector.at(i));
    else
      printScalar(e, e.load(vector, i).scalar, vector.element);
  }
  outs() << " )";
}

void printRows(const Evaluation &e, const View &view, unsigned depth) {
  if (view.getRank() == 0) {
    Scalar scalar = e.defined(e.load(view, {}).scalar, "the output");
    // The library streams an `int8_t`, which is a character.
    if (view.element.type.isInteger(8))
      outs() << static_cast<char>(scalar.low);
    else
      printScalar(e, scalar, view.element);
    return;
  }
  outs() << '[';
  for (int64_t i : llvm::seq(view.sizes.front())) {
    if (i)
      (outs() << (view.getRank() > 1 ? ", \n" : ", ")).indent(depth + 1);
    printRows(e, view.at(i), depth + 1);
  }
  outs() << ']';
}

void printMemRef(const Evaluation &e, bool withData) {
  const View &view = e.view(e.operand(0));
  bool isRanked =
      cast<ShapedType>(e.getOp()->getOperand(0).getType()).hasRank();
  outs() << (isRanked ? "" : "Unranked ") << "Memref base@ = "
         << llvm::format_hex(view.buffer->address + view.start, 0)
         << " rank = " << view.getRank() << " offset = " << view.offset
         << " sizes = " << formatIndices(view.sizes) << " strides = "
         << formatIndices(isa<TensorType>(e.getOp()->getOperand(0).getType())
                              ? getRowMajorStrides(view.sizes)
                              : view.strides);
  if (!withData)
    return;
  outs() << " data = \n";
  printRows(e, view.getRank() ? view : view.reshape(1), 0);
  outs() << '\n';
}

} // namespace

void printValue(const Evaluation &e, const Datum &datum,
                const Element &element) {
  if (!datum.view)
    return printScalar(e, datum.scalar, element);
  printVector(e, datum.view->getRank() ? *datum.view : datum.view->reshape(1));
}

bool callPrinter(const Evaluation &e, StringRef name) {
  Operation *call = e.getOp();
  name.consume_front("_mlir_ciface_");
  if (call->getNumResults() || call->getNumOperands() > 1)
    return false;
  if (call->getNumOperands() == 0) {
    StringRef text = llvm::StringSwitch<StringRef>(name)
                         .Case("printOpen", "( ")
                         .Case("printClose", " )")
                         .Case("printComma", ", ")
                         .Case("printNewline", "\n")
                         .Default("");
    outs() << text;
    return !text.empty();
  }

  Element element = e.instruction.elements.front();
  if (!element.isScalar())
    return false;
  if (isa<TensorType, BaseMemRefType>(call->getOperand(0).getType())) {
    if (!name.consume_front("printMemref"))
      return false;
    printMemRef(e, /*withData=*/!name.starts_with("Shape"));
    return true;
  }
  if (!llvm::is_contained({"printI64", "printU64", "printF16", "printBF16",
                           "printF32", "printF64"},
                          name))
    return false;
  if (element.kind == Element::Kind::Integer)
    element.type = IntegerType::get(call->getContext(), element.width,
                                    name == "printU64" ? IntegerType::Unsigned
                                                       : IntegerType::Signed);
  printScalar(e, e.operand(0).scalar, element);
  return true;
}

} // namespace pipeline_run::interpret
