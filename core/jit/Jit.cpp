#include "core/jit/Jit.h"

#include "core/codegen/Emit.h"
#include "core/codegen/PackedCall.h"
#include "core/jit/Runtime.h"

#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace mlir;

namespace pipeline_run {
namespace {

constexpr StringLiteral adapterName = "pipeline_run.call";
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

/// Returns whether a library hands out its symbols in a way that only the
/// execution engine sees.
FailureOr<bool> loadLibraries(ArrayRef<std::string> paths, Location location) {
  bool hasHiddenSymbols = false;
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
    if (library.getAddressOfSymbol(ExecutionEngine::kLibraryInitFnName))
      hasHiddenSymbols = true;
  }
  return hasHiddenSymbols;
}

/// The symbols that `module` uses and nothing provides.
SmallVector<StringRef> findUndefined(const llvm::Module &module) {
  SmallVector<StringRef> undefined;
  for (const llvm::GlobalValue &value : module.global_values()) {
    StringRef name = value.getName();
    auto isNamed = [&](RuntimeSymbol symbol) { return symbol.name == name; };
    if (value.isDeclarationForLinker() && !value.use_empty() &&
        !value.hasExternalWeakLinkage() && !name.starts_with("llvm.") &&
        !name.starts_with(checkedPrefix) &&
        llvm::none_of(getSupportSymbols(), isNamed) &&
        llvm::none_of(getCheckedHeapSymbols(), isNamed) && !findInProcess(name))
      undefined.push_back(name);
  }
  return undefined;
}

/// The optimized module that the engine is to compile, or null.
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
  if (heap == JitFunction::Heap::Checked)
    redirectToCheckedHeap(*module);
  optimize(*module, machine);
  return module;
}

llvm::orc::SymbolMap getRuntimeSymbols(llvm::orc::MangleAndInterner intern,
                                       const JitOptions &options) {
  llvm::orc::SymbolMap map;
  auto add = [&](const Twine &name, void *address) {
    map[intern(name.str())] = {llvm::orc::ExecutorAddr::fromPtr(address),
                               llvm::JITSymbolFlags::Exported};
  };
  for (const RuntimeSymbol &symbol : getSupportSymbols())
    add(symbol.name, symbol.address);
  for (const RuntimeSymbol &symbol : getCheckedHeapSymbols()) {
    add(checkedPrefix + symbol.name, symbol.address);
    add(symbol.name, findPlainAllocator(symbol.name, options.sharesBlocks()));
  }
  return map;
}

} // namespace

JitFunction::JitFunction() = default;
JitFunction::JitFunction(JitFunction &&) noexcept = default;
JitFunction::~JitFunction() = default;

FailureOr<JitFunction> JitFunction::compile(const LoweredFunction &function,
                                            const JitOptions &options,
                                            Heap heap) {
  Location nowhere = UnknownLoc::get(function.signature.getContext());
  auto machine = createTargetMachine(options.target, CodeUse::Jit);
  if (!machine)
    return emitError(nowhere) << toString(machine.takeError());
  loadSystemLibraries();
  FailureOr<bool> hasHiddenSymbols =
      loadLibraries(options.sharedLibraries, nowhere);
  if (failed(hasHiddenSymbols))
    return failure();

  bool wasReported = false;
  auto build = [&, &machine = **machine](Operation *,
                                         llvm::LLVMContext &context) {
    std::unique_ptr<llvm::Module> module =
        buildModule(function, heap, machine, context);
    SmallVector<StringRef> undefined;
    if (module)
      undefined = findUndefined(*module);
    if (!*hasHiddenSymbols && !undefined.empty()) {
      for (StringRef name : undefined)
        emitError(locate(function, name))
                .append("undefined symbol '", name, "'")
                .attachNote()
            << "name the library that defines it with --shared-libs";
      module.reset();
    }
    wasReported = !module;
    return module;
  };
  auto libraries = llvm::to_vector_of<StringRef>(options.sharedLibraries);
  ExecutionEngineOptions engineOptions;
  engineOptions.llvmModuleBuilder = build;
  engineOptions.sharedLibPaths = libraries;
  engineOptions.enablePerfNotificationListener = false;

  auto report = [&](llvm::Error error) {
    std::string text = toString(std::move(error));
    if (!wasReported)
      emitError(locate(function, function.name))
          << "cannot compile @" << function.name << ": " << text;
    return failure();
  };
  JitFunction compiled;
  if (llvm::Error error =
          ExecutionEngine::create(function.module, engineOptions,
                                  std::move(*machine))
              .moveInto(compiled.engine))
    return report(std::move(error));
  compiled.engine->registerSymbols([&](llvm::orc::MangleAndInterner intern) {
    return getRuntimeSymbols(intern, options);
  });
  llvm::Expected<void *> address = compiled.engine->lookup(adapterName);
  if (!address)
    return report(address.takeError());
  compiled.address = reinterpret_cast<Frame::Function>(*address);
  return compiled;
}

Frame::Function JitFunction::start() const {
  engine->initialize();
  return address;
}

} // namespace pipeline_run
