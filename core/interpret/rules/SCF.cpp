// Parallel loops run in order.

#include "core/interpret/rules/Loops.h"
#include "core/interpret/rules/Views.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::scf;

namespace pipeline_run::interpret {
namespace {

/// The counter is kept wider than its type, so that it cannot wrap around.
void runFor(ForOp op, const Evaluation &e) {
  auto read = [&](Value value) -> __int128_t {
    APInt bound = e.integer(value, "a loop's bounds");
    if (bound.getBitWidth() > 64)
      e.giveUp("has no rule for a counter of more than 64 bits");
    return op.getUnsignedCmp() ? __int128_t{bound.getZExtValue()}
                               : bound.getSExtValue();
  };
  __int128_t counter = read(op.getLowerBound()), end = read(op.getUpperBound()),
             step = read(op.getStep());
  if (step <= 0 && counter < end)
    e.undefined("the step is not positive");
  Data data = e.take(op.getInitArgs());
  for (; counter < end; counter += step) {
    data.insert(data.begin(), Scalar{static_cast<uint64_t>(counter)});
    e.run(0, data);
  }
  e.setAll(data);
}

void runWhile(WhileOp op, const Evaluation &e) {
  Data data = e.take(op.getInits());
  while (true) {
    Evaluation condition = e.run(0, data);
    bool goesOn = condition.defined(data.front().scalar, "a branch").low & 1;
    data.erase(data.begin());
    if (!goesOn)
      return e.setAll(data);
    e.run(1, data);
  }
}

void runParallel(ParallelOp op, const Evaluation &e) {
  Data totals = e.take(op.getInitVals());
  forEachPoint(e, e.indices(op.getLowerBound()), e.indices(op.getUpperBound()),
               e.indices(op.getStep()), [&](Data &data) {
                 Evaluation reduce = e.run(0, data);
                 for (auto [i, total] : llvm::enumerate(totals)) {
                   Data pair{std::move(total), std::move(data[i])};
                   reduce.run(i, pair);
                   total = std::move(pair.front());
                 }
               });
  e.setAll(totals);
}

/// Every thread sees the shared tensors as they were before the loop.
void runForall(ForallOp op, const Evaluation &e) {
  Data shared = e.take(op.getOutputs()), results;
  for (const Datum &tensor : shared)
    results.push_back(e.clone(*tensor.view));
  auto runThread = [&](Data &data) {
    llvm::append_range(data, shared);
    const Instruction &terminator = e.run(0, data).instruction;
    for (const Instruction &nested : terminator.regions[0][0].instructions) {
      Evaluation write(e.machine, e.frame, nested);
      auto insert = dyn_cast<tensor::ParallelInsertSliceOp>(nested.op);
      if (!insert)
        write.giveUp("has no rule for '" + nested.op->getName().getStringRef() +
                     "'");
      unsigned position =
          cast<BlockArgument>(insert.getDest()).getArgNumber() - op.getRank();
      write.copy(
          write.view(insert.getSource()),
          selectSlice(write, *results[position].view, insert.getSourceType()));
    }
  };
  forEachPoint(e,
               e.indices(op.getStaticLowerBound(), op.getDynamicLowerBound()),
               e.indices(op.getStaticUpperBound(), op.getDynamicUpperBound()),
               e.indices(op.getStaticStep(), op.getDynamicStep()), runThread);
  e.setAll(results);
}

} // namespace

void addSCFRules(Rules &rules) {
  rules
      .addInert<YieldOp, ConditionOp, ReduceOp, ReduceReturnOp, InParallelOp>();
  rules.add<ExecuteRegionOp>(
      [](ExecuteRegionOp, Evaluation e) { e.forward(0); });
  rules.add<IfOp>([](IfOp op, Evaluation e) {
    e.forward(e.integer(op.getCondition(), "a branch").isOne() ? 0 : 1);
  });
  rules.add<IndexSwitchOp>([](IndexSwitchOp op, Evaluation e) {
    // The default region is the first.
    ArrayRef<int64_t> cases = op.getCases();
    const int64_t *found = llvm::find(cases, e.index(op.getArg(), "a branch"));
    e.forward(found == cases.end() ? 0 : found - cases.begin() + 1);
  });
  rules.add<ForOp>([](ForOp op, Evaluation e) { runFor(op, e); });
  rules.add<WhileOp>([](WhileOp op, Evaluation e) { runWhile(op, e); });
  rules.add<ParallelOp>(
      [](ParallelOp op, Evaluation e) { runParallel(op, e); });
  rules.add<ForallOp>([](ForallOp op, Evaluation e) { runForall(op, e); });
}

} // namespace pipeline_run::interpret
