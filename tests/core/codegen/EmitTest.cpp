#include "core/codegen/Emit.h"

#include "tests/support/Catch.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Config/Targets.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pipeline_run;
using llvm::StringRef;

namespace {

constexpr llvm::StringLiteral constantSum = R"(
  llvm.func @sum() -> i32 {
    %slot_count = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %slot_count x i32 : (i32) -> !llvm.ptr
    llvm.store %slot_count, %slot : i32, !llvm.ptr
    %one = llvm.load %slot : !llvm.ptr -> i32
    %two = llvm.add %one, %one : i32
    llvm.return %two : i32
  })";

/// The last diagnostic, or else the output.
template <typename Emit>
std::string emitWith(Emit emit, StringRef ir, StringRef triple,
                     unsigned level) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<mlir::LLVM::LLVMDialect, mlir::func::FuncDialect>();
  std::string error;
  mlir::ScopedDiagnosticHandler handler(
      &context, [&](mlir::Diagnostic &raised) { error = raised.str(); });
  auto module = mlir::parseSourceString<mlir::ModuleOp>(ir, &context);
  REQUIRE(module);
  llvm::SmallString<0> output;
  llvm::raw_svector_ostream os(output);
  Target target = cantFail(resolveTarget(triple, "", level));
  bool emitted = succeeded(emit(*module, target, os));
  return emitted && error.empty() ? output.str().str() : error;
}

mlir::LogicalResult emitPlainObject(mlir::ModuleOp module, const Target &target,
                                    llvm::raw_pwrite_stream &os) {
  return emitObject(module, target, os);
}

bool has(StringRef text, StringRef part) { return text.contains(part); }

std::string refusal(StringRef triple, StringRef cpu, unsigned level = 3) {
  return toString(resolveTarget(triple, cpu, level).takeError());
}

} // namespace

TEST_CASE("the default target is this machine") {
  Target byDefault = cantFail(resolveTarget("", "", 3));
  Target byName = cantFail(resolveTarget("native", "native", 3));
  CHECK(isHostCompatible(byDefault));
  CHECK(byDefault.cpu == byName.cpu);
  CHECK(byDefault.features == byName.features);
  CHECK(has(refusal("", "", 4), "0, 1, 2 or 3"));
}

#if LLVM_HAS_X86_TARGET && LLVM_HAS_AARCH64_TARGET && LLVM_HAS_RISCV_TARGET && \
    LLVM_HAS_WEBASSEMBLY_TARGET
TEST_CASE("a wrong triple or CPU gets the nearest name") {
  CHECK(has(refusal("arch64-linux-gnu", ""), "did you mean 'aarch64'?"));
  CHECK(has(refusal("x86_64-linux-gnu", "haswel"), "did you mean 'haswell'?"));
  CHECK(has(refusal("x86_64-linux-gnu", "i386"), "cannot run 64-bit code"));
  CHECK(
      has(refusal("riscv64-linux-gnu", "generic-rv32"), "cannot run riscv64"));
  CHECK(has(refusal("wasm32", "native"), "does not fit the triple"));
}

TEST_CASE("a named CPU brings its features") {
  Target target = cantFail(resolveTarget("x86_64-linux-gnu", "haswell", 2));
  CHECK(has(target.features, "+avx2"));
  CHECK_FALSE(has(target.features, "+avx512f"));
}

TEST_CASE("an object file is for the chosen architecture") {
  auto getElfMachine = [](StringRef triple) {
    std::string object = emitWith(emitPlainObject, constantSum, triple, 3);
    REQUIRE(object.starts_with("\177ELF"));
    return static_cast<unsigned char>(object[18]);
  };
  CHECK(getElfMachine("x86_64-linux-gnu") == 62);
  CHECK(getElfMachine("aarch64-linux-gnu") == 183);
  CHECK(getElfMachine("riscv64-linux-gnu") == 243);
  CHECK(emitWith(emitPlainObject, constantSum, "wasm32", 3).substr(1, 3) ==
        "asm");
}

TEST_CASE("the allocator gets sizes as wide as the target's") {
  auto allocate = [](StringRef size, StringRef type, StringRef triple) {
    std::string ir = llvm::formatv(R"(
      llvm.func @malloc({1}) -> !llvm.ptr
      llvm.func @allocate() -> !llvm.ptr {{
        %size = llvm.mlir.constant({0} : {1}) : {1}
        %bytes = llvm.call @malloc(%size) : ({1}) -> !llvm.ptr
        llvm.return %bytes : !llvm.ptr
      })",
                                   size, type);
    return emitWith(emitLLVMIR, ir, triple, 2);
  };
  CHECK(has(allocate("24", "i64", "wasm32"), "@malloc(i32 24)"));
  CHECK(has(allocate("0x100000018", "i64", "wasm32"), "@malloc(i32 -1)"));
  CHECK(has(allocate("24", "i32", "wasm64"), "@malloc(i64 24)"));
}
#endif

TEST_CASE("LLVM IR is optimized at the chosen level") {
  CHECK(has(emitWith(emitLLVMIR, constantSum, "", 0), "alloca"));
  CHECK(has(emitWith(emitLLVMIR, constantSum, "", 2), "ret i32 2"));
}

TEST_CASE("what LLVM cannot take is a diagnostic") {
  CHECK(has(emitWith(emitLLVMIR, "func.func @f() { return }", "", 3),
            "'func.func' has no translation"));
  CHECK(has(emitWith(emitPlainObject, R"(llvm.func @f() {
      llvm.inline_asm has_side_effects "no_such_instruction", "" : () -> ()
      llvm.return
    })",
                     "", 3),
            "no_such_instruction"));
}
