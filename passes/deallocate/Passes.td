include "mlir/Pass/PassBase.td"

def DeallocatePass : Pass<"deallocate", "::mlir::ModuleOp"> {
  let summary = "Free every heap buffer after its last use";
  let description = [{
    Inserts the `memref.dealloc` ops that a bufferized program lacks. It accepts
    structured and unstructured control flow, calls and recursion, frees that are
    already there, and ops that declare no memory effects.

    A public function borrows its arguments, and each buffer it returns is a
    fresh one that the caller owns. Private functions keep their aliasing, and
    may gain results that say who owns what.

    An allocation marked `bufferization.manual_deallocation` is never freed. One
    that cannot be freed safely is leaked, with a warning.
  }];
  let options = [
    Option<"strategy", "strategy", "::pipeline_run::deallocate::Strategy",
           "::pipeline_run::deallocate::Strategy::Liveness",
           "How buffers are freed", [{::llvm::cl::values(
             clEnumValN(::pipeline_run::deallocate::Strategy::Liveness, "liveness",
                        "Free each buffer right after the last use of any alias"),
             clEnumValN(::pipeline_run::deallocate::Strategy::Ownership, "ownership",
                        "Run upstream's ownership-based pipeline"),
             clEnumValN(::pipeline_run::deallocate::Strategy::Arena, "arena",
                        "As liveness, with a function's static buffers in one allocation"))}]>,
    ListOption<"effects", "effects", "std::string",
               "Memory effects of ops that declare none, as OP=EFFECT+EFFECT: "
               "read, write, alloc, free, view, capture, manual, runs-once, loops "
               "or none; free:0 names one operand or result">,
    Option<"unknownOps", "unknown-ops", "::pipeline_run::deallocate::UnknownOps",
           "::pipeline_run::deallocate::UnknownOps::Conservative",
           "What to do about ops on buffers whose effects are unknown",
           [{::llvm::cl::values(
             clEnumValN(::pipeline_run::deallocate::UnknownOps::Conservative, "conservative",
                        "Warn, and assume that they read, write and may return their buffers"),
             clEnumValN(::pipeline_run::deallocate::UnknownOps::Error, "error",
                        "Fail, and list them"))}]>,
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::cf::ControlFlowDialect",
                           "::mlir::func::FuncDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}
