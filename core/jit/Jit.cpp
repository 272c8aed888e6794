#include "core/jit/Jit.h"

#include "core/codegen/Emit.h"
#include "core/codegen/PackedCall.h"
#include "core/jit/Runtime.h"
#include "core/support/Cache.h"

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/ExecutionEngine/JITEventListener.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/RTDyldObjectLinkingLayer.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

#include <spdlog/spdlog.h>

using namespace mlir;

namespace pipeline_run {
namespace {

constexpr StringLiteral adapterName = "pipeline_run.call";
constexpr StringLiteral startName = "pipeline_run.start";
constexpr StringLiteral checkedPrefix = "pipeline_run.checked.";

Location locate(const LoweredFunction &function, StringRef symbol) {
  Operation *op = SymbolTable::lookupSymbolIn(function.module, symbol);
  return op ? op->getLoc() : function.module->getLoc();
}

bool isWord(llvm::Type *leaf, WordKind kind) {
  if (kind == WordKind::Number)
    return (leaf->isIntegerTy() || leaf->isFloatingPointTy()) &&
           leaf->getScalarSizeInBits() <= 64;
  return kind == WordKind::Pointer ? leaf->isPointerTy()
                                   : leaf->isIntegerTy(64);
}

/// Whether the lowered types are the words that a frame holds for `types`.
bool matchesFrame(ArrayRef<llvm::Type *> lowered, ArrayRef<Type> types) {
  SmallVector<llvm::Type *> leaves;
  for (llvm::Type *type : lowered)
    forEachLeaf(type, [&](llvm::Type *leaf, ArrayRef<unsigned>) {
      leaves.push_back(leaf);
    });
  return llvm::all_of_zip(leaves, getWordKinds(types), isWord);
}

/// With bare pointers, each buffer is one parameter or result.
bool usesBarePointers(const llvm::Function &entry, FunctionType signature) {
  return entry.arg_size() == signature.getNumInputs() &&
         llvm::all_of_zip(entry.args(), signature.getInputs(),
                          [](const llvm::Argument &argument, Type type) {
                            return argument.getType()->isPointerTy() ==
                                   isa<ShapedType>(type);
                          });
}

LogicalResult checkConvention(const LoweredFunction &function,
                              const llvm::Function *entry) {
  FunctionType signature = function.signature;
  bool isDefined = entry && !entry->isDeclaration();
  if (isDefined &&
      matchesFrame(entry->getFunctionType()->params(), signature.getInputs()) &&
      matchesFrame(entry->getReturnType(), signature.getResults()))
    return success();

  InFlightDiagnostic error = emitError(locate(function, function.name))
                             << "cannot call @" << function.name << ": ";
  if (!isDefined)
    return error << "the lowered module does not define it";
  if (usesBarePointers(*entry, signature))
    error.append("it uses the bare-pointer calling convention, which passes no "
                 "sizes")
            .attachNote()
        << "lower it without 'use-bare-ptr-memref-call-conv'";
  else
    error.append(
             "its lowered form does not match its last type as a func.func, ",
             signature)
            .attachNote()
        << "lower it with the default calling convention and 64-bit indices";
  return error;
}

/// Drops whatever `entry` does not reach.
void keepOnly(llvm::Function &entry) {
  llvm::Module &module = *entry.getParent();
  // They would run in this process, outside the call.
  if (llvm::GlobalVariable *destructors =
          module.getNamedGlobal("llvm.global_dtors"))
    destructors->eraseFromParent();
  for (llvm::GlobalValue &value : module.global_values())
    if (!value.isDeclaration() && !value.hasAppendingLinkage())
      value.setLinkage(llvm::GlobalValue::InternalLinkage);
  // A name of its own keeps it from standing in for a library's function.
  entry.setName("pipeline_run.entry." + entry.getName());
  entry.setLinkage(llvm::GlobalValue::ExternalLinkage);
  llvm::ModuleAnalysisManager analyses;
  llvm::GlobalDCEPass().run(module, analyses);
}

/// Under other names, LLVM no longer knows what the allocators do.
void redirectToCheckedHeap(llvm::Module &module) {
  for (const RuntimeSymbol &symbol : getCheckedHeapSymbols()) {
    llvm::Function *function = module.getFunction(symbol.name);
    if (!function || !function->isDeclaration())
      continue;
    function->setName(checkedPrefix + symbol.name);
    function->setAttributes({});
    if (function->getReturnType()->isPointerTy())
      function->setReturnDoesNotAlias();
  }
}

/// Adds a function that calls the module's global constructors. In an object
/// file they would wait for a loader.
void addStart(llvm::Module &module) {
  llvm::IRBuilder<> builder(module.getContext());
  auto *start = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
      llvm::Function::ExternalLinkage, startName, module);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(module.getContext(), "", start));
  std::multimap<unsigned, llvm::Function *> byPriority;
  for (const auto &constructor : llvm::orc::getConstructors(module))
    if (constructor.Func)
      byPriority.emplace(constructor.Priority, constructor.Func);
  for (llvm::Function *constructor : llvm::make_second_range(byPriority))
    builder.CreateCall(constructor);
  builder.CreateRetVoid();
  if (llvm::GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors"))
    list->eraseFromParent();
}

/// Adds the symbols that a library hands out as it would to MLIR's execution
/// engine, and the function with which it wants to be shut down.
LogicalResult loadLibraries(ArrayRef<std::string> paths, Location location,
                            llvm::StringMap<void *> &symbols,
                            SmallVectorImpl<void (*)()> &shutdowns) {
  for (const std::string &path : paths) {
    SmallString<128> absolute(path);
    std::string problem;
    if (std::error_code code = llvm::sys::fs::make_absolute(absolute))
      problem = code.message();
    auto library = llvm::sys::DynamicLibrary::getPermanentLibrary(
        absolute.c_str(), &problem);
    if (!library.isValid()) {
      InFlightDiagnostic error = emitError(location)
                                 << "cannot load the library '" << path
                                 << "': " << problem;
      if (!StringRef(path).contains('/'))
        error.attachNote() << "give its path; no other folder is searched";
      return error;
    }
    void *start =
             library.getAddressOfSymbol(ExecutionEngine::kLibraryInitFnName),
         *end =
             library.getAddressOfSymbol(ExecutionEngine::kLibraryDestroyFnName);
    if (start && end) {
      reinterpret_cast<ExecutionEngine::LibraryInitFn>(start)(symbols);
      shutdowns.push_back(reinterpret_cast<void (*)()>(end));
    }
  }
  return success();
}

/// An object file, and the symbols that it needs.
struct MachineCode {
  std::string object;
  std::vector<std::string> imports;
};

llvm::Expected<MachineCode> generateCode(llvm::Module &module,
                                         llvm::TargetMachine &machine) {
  optimize(module, machine);
  MachineCode code;
  for (const llvm::GlobalValue &value : module.global_values())
    if (value.isDeclarationForLinker() && !value.use_empty() &&
        !value.hasExternalWeakLinkage() &&
        !value.getName().starts_with("llvm."))
      code.imports.push_back(value.getName().str());
  auto object = llvm::orc::SimpleCompiler(machine)(module);
  if (!object)
    return object.takeError();
  code.object = (*object)->getBuffer();
  return code;
}

/// The same, through the cache. Code that draws a warning is not stored.
llvm::Expected<MachineCode> findOrGenerateCode(llvm::Module &module,
                                               llvm::TargetMachine &machine,
                                               Cache &cache,
                                               MLIRContext *context) {
  CacheKey key = cache.newKey("machine code");
  key.add(machine.getTargetCPU())
      .add(machine.getTargetFeatureString())
      .add(Twine(llvm::to_underlying(machine.getOptLevel())))
      .addPrinted(
          [&](raw_ostream &os) { llvm::WriteBitcodeToFile(module, os); });
  if (std::optional<Cache::Entry> entry = cache.load(key)) {
    spdlog::debug("the cache has the machine code");
    return MachineCode{entry->fields.front().str(),
                       {entry->fields.begin() + 1, entry->fields.end()}};
  }

  bool wasSilent = true;
  ScopedDiagnosticHandler listener(context, [&](mlir::Diagnostic &) {
    wasSilent = false;
    return failure();
  });
  llvm::Expected<MachineCode> code = generateCode(module, machine);
  if (code && wasSilent) {
    SmallVector<StringRef> fields{code->object};
    llvm::append_range(fields, code->imports);
    cache.store(key, fields);
    cache.prune();
  }
  return code;
}

/// The module that is to be optimized and compiled, or null.
std::unique_ptr<llvm::Module> buildModule(const LoweredFunction &function,
                                          JitFunction::Heap heap,
                                          llvm::TargetMachine &machine,
                                          llvm::LLVMContext &context) {
  std::unique_ptr<llvm::Module> module =
      translateToLLVM(function.module, machine, context);
  if (!module)
    return nullptr;
  llvm::Function *entry = module->getFunction(function.name);
  if (failed(checkConvention(function, entry)))
    return nullptr;
  keepOnly(*entry);
  addPackedCall(*entry, adapterName);
  addStart(*module);
  if (heap == JitFunction::Heap::Checked)
    redirectToCheckedHeap(*module);
  return module;
}

void addRuntimeSymbols(const JitOptions &options,
                       llvm::StringMap<void *> &symbols) {
  for (const RuntimeSymbol &symbol : getSupportSymbols())
    symbols[symbol.name] = symbol.address;
  for (const RuntimeSymbol &symbol : getCheckedHeapSymbols()) {
    symbols[(checkedPrefix + symbol.name).str()] = symbol.address;
    symbols[symbol.name] =
        findPlainAllocator(symbol.name, options.sharesBlocks());
  }
}

/// Loads `object`. What is not among `symbols` comes from the process.
llvm::Expected<std::unique_ptr<llvm::orc::LLJIT>>
loadObject(StringRef object, const llvm::StringMap<void *> &symbols) {
  using namespace llvm::orc;
  auto createLinker = [](ExecutionSession &session) {
    auto linker = std::make_unique<RTDyldObjectLinkingLayer>(
        session, [](const llvm::MemoryBuffer &) {
          return std::make_unique<llvm::SectionMemoryManager>();
        });
    linker->registerJITEventListener(
        *llvm::JITEventListener::createGDBRegistrationListener());
    return linker;
  };
  auto jit = LLJITBuilder()
                 .setObjectLinkingLayerCreator(createLinker)
                 .setPlatformSetUp(setUpInactivePlatform)
                 .create();
  if (!jit)
    return jit;
  SymbolMap lent;
  for (const auto &symbol : symbols)
    lent[(*jit)->mangleAndIntern(symbol.first())] = {
        ExecutorAddr::fromPtr(symbol.second), llvm::JITSymbolFlags::Exported};
  if (llvm::Error error =
          (*jit)->getMainJITDylib().define(absoluteSymbols(std::move(lent))))
    return error;
  if (llvm::Error error =
          (*jit)->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)))
    return error;
  return jit;
}

} // namespace

JitFunction::JitFunction() = default;
JitFunction::JitFunction(JitFunction &&) noexcept = default;

JitFunction::~JitFunction() {
  for (void (*shutDown)() : libraryShutdowns)
    shutDown();
}

FailureOr<JitFunction> JitFunction::compile(const LoweredFunction &function,
                                            const JitOptions &options,
                                            Heap heap) {
  MLIRContext *context = function.signature.getContext();
  Location nowhere = UnknownLoc::get(context);
  auto machine = createTargetMachine(options.target, CodeUse::Jit);
  if (!machine)
    return emitError(nowhere) << toString(machine.takeError());
  JitFunction compiled;
  llvm::StringMap<void *> symbols;
  loadSystemLibraries();
  if (failed(loadLibraries(options.sharedLibraries, nowhere, symbols,
                           compiled.libraryShutdowns)))
    return failure();
  addRuntimeSymbols(options, symbols);

  auto report = [&](llvm::Error error) -> LogicalResult {
    return emitError(locate(function, function.name))
           << "cannot compile @" << function.name << ": "
           << toString(std::move(error));
  };
  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> module =
      buildModule(function, heap, **machine, llvmContext);
  if (!module)
    return failure();
  llvm::Expected<MachineCode> code =
      options.cache
          ? findOrGenerateCode(*module, **machine, *options.cache, context)
          : generateCode(*module, **machine);
  if (!code)
    return report(code.takeError());

  bool isComplete = true;
  for (const std::string &name : code->imports) {
    if (symbols.contains(name) || findInProcess(name))
      continue;
    emitError(locate(function, name))
            .append("undefined symbol '", name, "'")
            .attachNote()
        << "name the library that defines it with --shared-libs";
    isComplete = false;
  }
  if (!isComplete)
    return failure();

  llvm::orc::ExecutorAddr adapter, start;
  if (llvm::Error error =
          loadObject(code->object, symbols).moveInto(compiled.jit))
    return report(std::move(error));
  if (llvm::Error error = compiled.jit->lookup(adapterName).moveInto(adapter))
    return report(std::move(error));
  if (llvm::Error error = compiled.jit->lookup(startName).moveInto(start))
    return report(std::move(error));
  compiled.address = reinterpret_cast<Frame::Function>(adapter.toPtr<void *>());
  compiled.construct = start.toPtr<void()>();
  return compiled;
}

Frame::Function JitFunction::start() const {
  construct();
  return address;
}

} // namespace pipeline_run
