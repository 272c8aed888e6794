#include "core/codegen/Exports.h"

#include "core/codegen/CBoundary.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace pipeline_run {
namespace {

bool isExported(func::FuncOp function) {
  return function.isPublic() && !function.isDeclaration();
}

/// `before` is the answer for the same argument one step earlier, which may
/// have seen it as a tensor.
Export::Access findAccess(func::FuncOp function, unsigned position,
                          Export::Access before) {
  auto writable =
      function.getArgAttrOfType<BoolAttr>(position, "bufferization.writable");
  if (writable && !writable.getValue())
    return Export::Access::Read;
  return isa<TensorType>(function.getArgumentTypes()[position])
             ? Export::Access::Clobber
             : before;
}

/// A step that both bufferizes and lowers leaves no memrefs to be seen.
FunctionType replaceTensors(FunctionType signature) {
  auto replace = [](Type type) -> Type {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && !tensor.getEncoding()
               ? MemRefType::get(tensor.getShape(), tensor.getElementType())
               : type;
  };
  return signature.clone(llvm::map_to_vector(signature.getInputs(), replace),
                         llvm::map_to_vector(signature.getResults(), replace));
}

unsigned findIndexWidth(FunctionType signature, LLVM::LLVMFuncOp lowered) {
  for (unsigned width : {64, 32}) {
    LowerToLLVMOptions options(lowered.getContext());
    options.overrideIndexBitwidth(width);
    TypeConverter::SignatureConversion unused(signature.getNumInputs());
    if (LLVMTypeConverter(lowered.getContext(), options)
            .convertFunctionSignature(signature, /*isVariadic=*/false,
                                      /*useBarePtrCallConv=*/false,
                                      unused) == lowered.getFunctionType())
      return width;
  }
  return 0;
}

/// The type of a function that came lowered already, or null. One that needed
/// no record has only numbers.
FunctionType recoverSignature(LLVM::LLVMFuncOp lowered) {
  if (FunctionType recorded = getRecordedSignature(lowered))
    return recorded;
  Type returned = lowered.getFunctionType().getReturnType();
  SmallVector<Type> results;
  if (auto several = dyn_cast<LLVM::LLVMStructType>(returned))
    llvm::append_range(results, several.getBody());
  else if (!isa<LLVM::LLVMVoidType>(returned))
    results.push_back(returned);
  auto isNumber = [](Type type) { return type.isIntOrFloat(); };
  if (!llvm::all_of(lowered.getArgumentTypes(), isNumber) ||
      !llvm::all_of(results, isNumber))
    return nullptr;
  return FunctionType::get(lowered.getContext(), lowered.getArgumentTypes(),
                           results);
}

} // namespace

void ExportTracker::track(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!isExported(function))
      continue;
    Export &known = seen[function.getSymNameAttr()];
    known.name = function.getSymName();
    known.location = function.getLoc();
    known.signature = function.getFunctionType();
    known.access.resize(function.getNumArguments(), Export::Access::Write);
    for (auto [position, access] : llvm::enumerate(known.access))
      access = findAccess(function, position, access);
  }
}

std::vector<Export> ExportTracker::finish(ModuleOp module) const {
  SymbolTable symbols(module);
  std::vector<Export> exports;
  for (auto lowered : module.getOps<LLVM::LLVMFuncOp>()) {
    if (lowered.isExternal() || !lowered.isPublic())
      continue;
    Export function = seen.lookup(lowered.getSymNameAttr());
    function.hasWrapper =
        symbols.lookup(("_mlir_ciface_" + lowered.getName()).str()) != nullptr;
    if (!function.signature && function.hasWrapper)
      function = {.name = lowered.getName(),
                  .location = lowered.getLoc(),
                  .signature = recoverSignature(lowered),
                  .hasWrapper = true};
    if (!function.signature)
      continue;
    function.signature = replaceTensors(function.signature);
    function.access.resize(function.signature.getNumInputs(),
                           Export::Access::Write);
    function.indexWidth = findIndexWidth(function.signature, lowered);
    exports.push_back(std::move(function));
  }
  return exports;
}

bool requestWrappers(ModuleOp module) {
  StringRef request = LLVM::LLVMDialect::getEmitCWrapperAttrName();
  bool changed = false;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!isExported(function) || function->hasAttr(request))
      continue;
    function->setAttr(request, UnitAttr::get(module.getContext()));
    changed = true;
  }
  return changed;
}

} // namespace pipeline_run
