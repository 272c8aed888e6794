// A rule from outside the pass, written against the public header alone.

#include "passes/Registration.h"
#include "passes/batch/BatchableOpInterface.h"

#include "tests/support/Catch.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace pipeline_run::batch;

namespace {

struct ReverseRule
    : BatchableOpInterface::ExternalModel<ReverseRule, tosa::ReverseOp> {
  LogicalResult batch(Operation *op, Batcher &batcher) const {
    auto reverse = cast<tosa::ReverseOp>(op);
    Value lanes = batcher.lookup(reverse.getInput1());
    auto batched = tosa::ReverseOp::create(
        batcher.getBuilder(), lanes.getType(), lanes, reverse.getAxis() + 1);
    batcher.map(op->getResults(), batched->getResults());
    return success();
  }
};

std::string batchReverse(bool withRule) {
  DialectRegistry registry;
  pipeline_run::registerProjectPasses(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadDialect<func::FuncDialect, tosa::TosaDialect>();
  if (withRule)
    tosa::ReverseOp::attachInterface<ReverseRule>(context);
  auto module = parseSourceString<ModuleOp>(R"(
    func.func @f(%t: tensor<3xf32>) -> tensor<3xf32> {
      %0 = tosa.reverse %t {axis = 0 : i32} : (tensor<3xf32>) -> tensor<3xf32>
      return %0 : tensor<3xf32>
    })",
                                            &context);
  REQUIRE(module);
  PassManager passes(&context);
  REQUIRE(succeeded(parsePassPipeline("batch{function=f sizes=8}", passes)));
  REQUIRE(succeeded(passes.run(*module)));
  std::string text;
  llvm::raw_string_ostream(text) << *module;
  return text;
}

} // namespace

TEST_CASE("An external model replaces the loop over the lanes") {
  CHECK(StringRef(batchReverse(/*withRule=*/false)).contains("scf.for"));

  std::string batched = batchReverse(/*withRule=*/true);
  CHECK_FALSE(StringRef(batched).contains("scf.for"));
  CHECK(StringRef(batched).contains("{axis = 1 : i32} : (tensor<8x3xf32>)"));
}
