#include "core/codegen/Emit.h"

#include "core/codegen/CBoundary.h"
#include "core/codegen/CompilerRuntime.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Target/LLVMIR/LLVMTranslationInterface.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;

namespace pipeline_run {
namespace {

/// Turns LLVM's errors into MLIR's; by default LLVM would end the process.
struct LLVMDiagnosticHandler : llvm::DiagnosticHandler {
  explicit LLVMDiagnosticHandler(Location location) : location(location) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    std::string text;
    llvm::raw_string_ostream os(text);
    llvm::DiagnosticPrinterRawOStream printer(os);
    if (info.getSeverity() == llvm::DS_Error) {
      info.print(printer);
      emitError(location) << StringRef(text).rtrim();
    } else if (info.getSeverity() == llvm::DS_Warning) {
      info.print(printer);
      emitWarning(location) << StringRef(text).rtrim();
    }
    return true;
  }

  Location location;
};

/// Names the first op that has no translation, more helpfully than the
/// translator would.
LogicalResult checkLowered(ModuleOp module) {
  WalkResult result = module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    Dialect *dialect = op->getDialect();
    if (!isa<UnrealizedConversionCastOp>(op) &&
        isa_and_present<LLVMTranslationDialectInterface>(dialect))
      return op == module || !op->hasTrait<OpTrait::SymbolTable>()
                 ? WalkResult::advance()
                 : WalkResult::skip();
    emitError(op->getLoc())
            .append("'", op->getName(), "' has no translation to LLVM IR")
            .attachNote()
        << "end the recipe with 'lower-to: llvm'";
    return WalkResult::interrupt();
  });
  return failure(result.wasInterrupted());
}

/// MLIR calls the C library's allocator `name` with sizes as wide as `index`,
/// whatever the target. Sends those calls through a function that converts them
/// to `size_t`. A size that does not fit becomes the largest, which fails.
void adaptSizes(llvm::Module &module, StringRef name) {
  llvm::IntegerType *sizeType =
      module.getDataLayout().getIntPtrType(module.getContext());
  llvm::Function *adapter = module.getFunction(name);
  if (!adapter || !adapter->isDeclaration() ||
      !adapter->getReturnType()->isPointerTy())
    return;
  ArrayRef<llvm::Type *> given = adapter->getFunctionType()->params();
  SmallVector<llvm::Type *> wanted(given.size(), sizeType);
  if (llvm::equal(given, wanted) ||
      !llvm::all_of(given, llvm::IsaPred<llvm::IntegerType>))
    return;

  adapter->setName(name + ".index");
  adapter->setLinkage(llvm::GlobalValue::InternalLinkage);
  llvm::IRBuilder<> builder(
      llvm::BasicBlock::Create(module.getContext(), "", adapter));
  SmallVector<llvm::Value *> sizes;
  for (llvm::Argument &size : adapter->args()) {
    llvm::Value *converted = builder.CreateZExtOrTrunc(&size, sizeType);
    llvm::Value *fits = builder.CreateICmpEQ(
        builder.CreateZExtOrTrunc(converted, size.getType()), &size);
    sizes.push_back(builder.CreateSelect(
        fits, converted, llvm::Constant::getAllOnesValue(sizeType)));
  }
  llvm::FunctionCallee allocate = module.getOrInsertFunction(
      name, llvm::FunctionType::get(adapter->getReturnType(), wanted,
                                    /*isVarArg=*/false));
  builder.CreateRet(builder.CreateCall(allocate, sizes));
}

/// RISC-V's Linux passes doubles in registers that not every CPU has.
bool lacksSystemFloatABI(const Target &target) {
  llvm::Triple triple(target.triple);
  return triple.isRISCV() && triple.isOSLinux() &&
         !llvm::is_contained(llvm::split(target.features, ','), "+d");
}

/// Translates and optimizes `module`, then hands it to `write`.
LogicalResult compile(
    ModuleOp module, const Target &target,
    function_ref<LogicalResult(llvm::Module &, llvm::TargetMachine &)> write,
    function_ref<void(llvm::Module &)> amend = nullptr) {
  auto machine = createTargetMachine(target, CodeUse::File);
  if (!machine)
    return emitError(module.getLoc()) << toString(machine.takeError());
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated =
      translateToLLVM(module, **machine, context);
  if (!translated)
    return failure();
  if (lacksSystemFloatABI(target))
    emitWarning(module.getLoc())
        << "the CPU '" << target.cpu << "' lacks the D extension, so this code "
        << "does not link with the usual C code for " << target.triple;
  guardWrappers(module, *translated);
  adaptSizes(*translated, "malloc");
  adaptSizes(*translated, "aligned_alloc");
  if (amend)
    amend(*translated);
  optimize(*translated, **machine);
  return success(succeeded(write(*translated, **machine)) &&
                 !context.getDiagHandlerPtr()->HasErrors);
}

} // namespace

void registerGPUTranslations(DialectRegistry &dialects) {
  registerAllGPUToLLVMIRTranslations(dialects);
}

std::unique_ptr<llvm::Module> translateToLLVM(ModuleOp module,
                                              llvm::TargetMachine &machine,
                                              llvm::LLVMContext &context) {
  DialectRegistry translations;
  registerAllToLLVMIRTranslations(translations);
  module.getContext()->appendDialectRegistry(translations);
  module.getContext()->loadDialect<LLVM::LLVMDialect>();
  if (failed(checkLowered(module)))
    return nullptr;
  context.setDiagnosticHandler(
      std::make_unique<LLVMDiagnosticHandler>(module.getLoc()));

  // The translator takes alignments and sizes from these attributes.
  DictionaryAttr attributes = module->getAttrDictionary();
  Builder builder(module);
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(machine.getTargetTriple().str()));
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  builder.getStringAttr(
                      machine.createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, context);
  module->setAttrs(attributes);
  if (!translated)
    return nullptr;

  extendNarrowIntegers(module, *translated);
  if (machine.isPositionIndependent())
    translated->setPICLevel(llvm::PICLevel::BigPIC);
  for (llvm::Function &function : *translated) {
    if (function.isDeclaration() || function.hasFnAttribute("target-cpu") ||
        function.hasFnAttribute("target-features"))
      continue;
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    if (!machine.getTargetFeatureString().empty())
      function.addFnAttr("target-features", machine.getTargetFeatureString());
  }
  return translated;
}

void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  const llvm::OptimizationLevel levels[] = {
      llvm::OptimizationLevel::O0, llvm::OptimizationLevel::O1,
      llvm::OptimizationLevel::O2, llvm::OptimizationLevel::O3};
  llvm::OptimizationLevel level =
      levels[static_cast<int>(machine.getOptLevel())];

  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization =
      level.getSpeedupLevel() >= 2;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.buildPerModuleDefaultPipeline(level).run(module, modules);
  avoidCompilerRuntime(module);
}

LogicalResult emitLLVMIR(ModuleOp module, const Target &target,
                         llvm::raw_ostream &os) {
  return compile(module, target, [&](llvm::Module &ir, llvm::TargetMachine &) {
    ir.print(os, nullptr);
    return success();
  });
}

LogicalResult emitObject(ModuleOp module, const Target &target,
                         llvm::raw_pwrite_stream &os,
                         function_ref<void(llvm::Module &)> amend) {
  return compile(
      module, target,
      [&](llvm::Module &ir, llvm::TargetMachine &machine) -> LogicalResult {
        llvm::legacy::PassManager passes;
        passes.add(
            new llvm::TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
        if (machine.addPassesToEmitFile(passes, os, nullptr,
                                        llvm::CodeGenFileType::ObjectFile))
          return emitError(module.getLoc())
                 << "LLVM cannot write object files for " << target.triple;
        passes.run(ir);
        return success();
      },
      amend);
}

} // namespace pipeline_run
