#include "passes/bufferize/rewrite/Constants.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::bufferize {

namespace {
/// The globals of one module. Upstream's helper searches the whole module for
/// each constant, and tries all the taken names in turn.
class Globals {
public:
  explicit Globals(Operation *module)
      : symbols(module),
        builder(OpBuilder::atBlockBegin(&module->getRegion(0).front())) {}

  memref::GlobalOp getOrCreate(ElementsAttr value, Location loc) {
    memref::GlobalOp &global = byValue[value];
    if (global)
      return global;
    ShapedType type = value.getShapedType();
    global = memref::GlobalOp::create(
        builder, loc, chooseName(type), builder.getStringAttr("private"),
        MemRefType::get(type.getShape(), type.getElementType()), value,
        /*constant=*/true,
        builder.getI64IntegerAttr(
            bufferization::BufferizationOptions().bufferAlignment));
    return global;
  }

private:
  /// `__constant_2x3xf32`, and then the same with `_0`, `_1` and so on.
  std::string chooseName(ShapedType type) {
    std::string stem = "__constant_";
    llvm::raw_string_ostream os(stem);
    llvm::interleave(type.getShape(), os, "x");
    os << "x" << type.getElementType();
    std::string name;
    do {
      unsigned count = uses[stem]++;
      name = count == 0 ? stem : stem + "_" + std::to_string(count - 1);
    } while (symbols.lookup(name));
    return name;
  }

  SymbolTable symbols;
  OpBuilder builder;
  DenseMap<Attribute, memref::GlobalOp> byValue;
  llvm::StringMap<unsigned> uses;
};
} // namespace

void replaceConstantsWithGlobals(Operation *root) {
  std::map<Operation *, Globals> byModule;
  IRRewriter rewriter(root->getContext());
  root->walk([&](arith::ConstantOp constant) {
    auto type = dyn_cast<RankedTensorType>(constant.getType());
    if (!type || !BaseMemRefType::isValidElementType(type.getElementType()))
      return;
    if (constant->use_empty())
      return constant.erase();
    Operation *module = constant->getParentWithTrait<OpTrait::SymbolTable>();
    memref::GlobalOp global =
        byModule.try_emplace(module, module)
            .first->second.getOrCreate(cast<ElementsAttr>(constant.getValue()),
                                       constant.getLoc());
    rewriter.setInsertionPoint(constant);
    bufferization::replaceOpWithNewBufferizedOp<memref::GetGlobalOp>(
        rewriter, constant, global.getType(), global.getName());
  });
}

} // namespace pipeline_run::bufferize
