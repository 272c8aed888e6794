// A shared library is the object file, linked, with what a caller needs that
// has no header: for each public function `f` the packed call
// `pipeline_run.call.f`, and their types as JSON in `pipeline_run_manifest`.
// docs/calling.md gives the format, and cli/python reads it.

#include "core/codegen/SharedLibrary.h"

#include "core/codegen/Emit.h"
#include "core/codegen/PackedCall.h"
#include "core/support/Text.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

using namespace mlir;
using llvm::formatv;
namespace json = llvm::json;

namespace pipeline_run {
namespace {

constexpr int manifestVersion = 1;

bool fitsInWords(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type); memref && memref.isStrided())
    type = memref.getElementType();
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  return type.isIndex() ||
         (type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 64);
}

/// Why `function` can have no packed call, or nothing.
std::string findPackingObstacle(const Export &function) {
  for (ArrayRef<Type> types :
       {function.signature.getInputs(), function.signature.getResults()})
    for (Type type : types)
      if (!fitsInWords(type))
        return formatv("{0} is neither a number of up to 64 bits nor a ranked, "
                       "strided array of such",
                       type);
  return function.indexWidth == 64
             ? ""
             : "it was not lowered with the default calling convention and "
               "64-bit indices";
}

json::Value describeExtent(int64_t extent) {
  return ShapedType::isDynamic(extent) ? json::Value(nullptr) : extent;
}

json::Object describeType(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  json::Object description{
      {"element",
       formatv("{0}", memref ? memref.getElementType() : type).str()}};
  if (!memref)
    return description;
  description["shape"] =
      json::Array(llvm::map_to_vector(memref.getShape(), describeExtent));
  if (!memref.getLayout().isIdentity()) {
    auto [strides, offset] = memref.getStridesAndOffset();
    description["strides"] =
        json::Array(llvm::map_to_vector(strides, describeExtent));
    description["offset"] = describeExtent(offset);
  }
  return description;
}

json::Object describeSignature(const Export &function) {
  json::Array arguments, results;
  for (auto [type, access] :
       llvm::zip_equal(function.signature.getInputs(), function.access)) {
    json::Object argument = describeType(type);
    if (isa<MemRefType>(type))
      argument["access"] = access == Export::Access::Read    ? "read"
                           : access == Export::Access::Write ? "write"
                                                             : "clobber";
    arguments.push_back(std::move(argument));
  }
  for (Type type : function.signature.getResults())
    results.push_back(describeType(type));
  return json::Object{{"arguments", std::move(arguments)},
                      {"results", std::move(results)}};
}

void addManifestAndCalls(llvm::Module &library, ArrayRef<Export> exports) {
  json::Array functions;
  for (const Export &function : exports) {
    json::Object description;
    if (std::string obstacle = findPackingObstacle(function);
        !obstacle.empty()) {
      description["obstacle"] = validUTF8(obstacle);
    } else {
      description = describeSignature(function);
      addPackedCall(*library.getFunction(function.name),
                    "pipeline_run.call." + function.name);
    }
    description["name"] = validUTF8(function.name);
    functions.push_back(std::move(description));
  }
  json::Value manifest = json::Object{{"version", manifestVersion},
                                      {"functions", std::move(functions)}};
  llvm::Constant *text = llvm::ConstantDataArray::getString(
      library.getContext(), formatv("{0}", manifest).str());
  llvm::GlobalVariable *global =
      library.getOrInsertGlobal("pipeline_run_manifest", text->getType());
  global->setInitializer(text);
  global->setConstant(true);
}

/// The translation gives a private function external linkage.
void hidePrivateFunctions(ModuleOp module, llvm::Module &library) {
  for (auto op : module.getOps<LLVM::LLVMFuncOp>()) {
    llvm::Function *function = library.getFunction(op.getName());
    if (op.isPrivate() && !op.getName().starts_with("_mlir_ciface_") &&
        function && !function->isDeclaration() &&
        function->hasExternalLinkage())
      function->setVisibility(llvm::GlobalValue::HiddenVisibility);
  }
}

/// Links `object` with `$CC`, and writes the library to `os`.
LogicalResult linkLibrary(StringRef object, bool usesOpenMP, Location location,
                          raw_ostream &os) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  SmallVector<const char *> compiler;
  llvm::cl::TokenizeGNUCommandLine(
      llvm::sys::Process::GetEnv("CC").value_or(""), saver, compiler);
  if (compiler.empty())
    compiler.push_back("cc");
  auto program = llvm::sys::findProgramByName(compiler.front());
  if (!program || !llvm::sys::fs::can_execute(*program))
    return emitError(location)
               .append("cannot link a shared library: there is no program '",
                       compiler.front(), "'")
               .attachNote()
           << "install a C compiler, such as Debian's gcc with libc6-dev, or "
              "name one in $CC";

  SmallString<128> folder;
  if (std::error_code code =
          llvm::sys::fs::createUniqueDirectory("pipeline-run-link", folder))
    return emitError(location)
           << "cannot create a temporary folder: " << code.message();
  llvm::scope_exit removeFolder(
      [&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  std::string input = (folder + "/code.o").str(),
              output = (folder + "/code.so").str(),
              log = (folder + "/log").str();
  if (llvm::Error error = llvm::writeToOutput(input, [&](raw_ostream &file) {
        file << object;
        return llvm::Error::success();
      }))
    return emitError(location) << toString(std::move(error));

  // With -Bsymbolic, a function that has the name of one in the program that
  // loads it is still the one that its own library calls.
  SmallVector<StringRef> command(compiler.begin(), compiler.end());
  llvm::append_values(command, "-shared", "-Wl,-Bsymbolic", input, "-o", output,
                      "-lm");
  if (usesOpenMP)
    command.push_back("-l:libomp.so.5");
  std::optional<StringRef> streams[] = {StringRef(), log, log};
  std::string problem;
  int status = llvm::sys::ExecuteAndWait(*program, command, std::nullopt,
                                         streams, 0, 0, &problem);
  if (auto library = llvm::MemoryBuffer::getFile(output);
      status == 0 && library) {
    os << (*library)->getBuffer();
    return success();
  }

  if (auto said = llvm::MemoryBuffer::getFile(log))
    problem += (*said)->getBuffer().rtrim();
  return emitError(location)
             .append("'", compiler.front(),
                     "' could not link the shared library: ", problem)
             .attachNote()
         << (usesOpenMP && StringRef(problem).contains("libomp")
                 ? "code with threads needs LLVM's OpenMP library, which is "
                   "Debian's libomp5"
                 : "it needs a linker and the C library's development files, "
                   "which are Debian's binutils and libc6-dev");
}

} // namespace

LogicalResult emitSharedLibrary(ModuleOp module, ArrayRef<Export> exports,
                                const Target &target, raw_ostream &os) {
  Location nowhere = UnknownLoc::get(module.getContext());
  if (!isHostCompatible(target) && !llvm::sys::Process::GetEnv("CC"))
    return emitError(nowhere)
               .append("this machine's C compiler cannot link for ",
                       target.triple)
               .attachNote()
           << "name a cross compiler in $CC, or use --emit object";

  SmallString<0> object;
  llvm::raw_svector_ostream objectStream(object);
  bool usesOpenMP = false;
  if (failed(emitObject(module, target, objectStream, [&](llvm::Module &code) {
        hidePrivateFunctions(module, code);
        addManifestAndCalls(code, exports);
        usesOpenMP = llvm::any_of(code, [](const llvm::Function &function) {
          return function.getName().starts_with("__kmpc_") ||
                 (function.isDeclaration() &&
                  function.getName().starts_with("omp_"));
        });
      })))
    return failure();
  return linkLibrary(object, usesOpenMP, nowhere, os);
}

} // namespace pipeline_run
