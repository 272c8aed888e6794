// The fuzz target. PARSER in the environment chooses `recipe` (the default),
// `pipeline`, `ops` or `npy`.

#include "core/recipe/PipelineText.h"
#include "core/values/Npy.h"
#include "tests/support/Engine.h"

#include "mlir/IR/Builders.h"

using namespace pipeline_run;

static void readRecipe(StringRef text) {
  static Session session(allDialects(), {.threads = 1});
  (void)Invocation(session, llvm::nulls()).plan(text);
}

static void readPipeline(StringRef text) {
  Diagnostics diagnostics(llvm::nulls());
  auto source =
      std::make_shared<Source>("fuzz", text.str(), Source::Origin::CommandLine);
  (void)parsePipelineText(Node::scalar(text, {source}), diagnostics);
}

static void readOps(StringRef text) { (void)Engine().parse(text); }

static void readArray(StringRef bytes) {
  static mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  mlir::Builder builder(&context);
  for (mlir::Type type : std::array<mlir::Type, 3>{
           builder.getF32Type(), builder.getI1Type(), builder.getI64Type()})
    llvm::consumeError(readNpy(bytes, type).takeError());
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static const StringRef parser = std::getenv("PARSER");
  auto *read = parser == "pipeline" ? readPipeline
               : parser == "ops"    ? readOps
               : parser == "npy"    ? readArray
                                    : readRecipe;
  read({data, size});
  return 0;
}
