// The layers of a model do the same to buffers of the same types. Moving each
// such op into a function lets LLVM compile it once:
//
//   linalg.exp ins(%a) outs(%b)          func private @kernel(%in, %out) {
//   linalg.exp ins(%c) outs(%d)    =>      linalg.exp ins(%in) outs(%out)
//                                        }
//                                        call @kernel(%a, %b)
//                                        call @kernel(%c, %d)

#include "passes/cpu/Transforms.h"
#include "passes/cpu/contractions/Epilogue.h"
#include "passes/cpu/loops/LoopNest.h"
#include "passes/support/Ops.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

/// In a loop, an op with fewer iterations than this would notice the call.
constexpr double leastCalledWork = 1024;

namespace {
/// Ops that one call may replace, and what that call would pass.
struct CallSite {
  SmallVector<Operation *, 2> ops;
  Values arguments;
};

struct SharedKernel {
  OwningOpRef<func::FuncOp> function;
  SmallVector<CallSite, 0> sites;
};
} // namespace

static bool isWorthCalling(LinalgOp op) {
  bool isInLoop = false;
  // Other ops may run their regions where the module's functions are not.
  for (Operation *parent = op->getParentOp(); !isa<func::FuncOp>(parent);
       parent = parent->getParentOp()) {
    if (!isa_and_present<scf::SCFDialect, affine::AffineDialect>(
            parent->getDialect()))
      return false;
    isInLoop |= isa<LoopLikeOpInterface>(parent);
  }
  // A function would hide that its arguments overlap, which is one obstacle.
  if (findLoopNestObstacle(op))
    return false;
  double work = 1;
  for (int64_t extent : op.getStaticLoopRanges())
    work *= ShapedType::isDynamic(extent) ? fusion::assumedExtent : extent;
  return work > (isInLoop ? leastCalledWork : 1);
}

/// Builds the function that `site` could call, and notes its arguments.
static OwningOpRef<func::FuncOp> outline(CallSite &site) {
  Location loc = site.ops.back()->getLoc();
  func::FuncOp function = createKernelFunction(loc, "kernel");
  auto builder = OpBuilder::atBlockBegin(&function.front());
  IRMapping values;
  for (Operation *op : site.ops) {
    for (Value input : getInputs(op)) {
      if (values.contains(input))
        continue;
      if (matchPattern(input, m_Constant())) {
        builder.clone(*input.getDefiningOp(), values);
        continue;
      }
      values.map(input, function.front().addArgument(input.getType(), loc));
      site.arguments.push_back(input);
    }
    builder.clone(*op, values);
  }
  func::ReturnOp::create(builder, loc);
  function.setType(
      builder.getFunctionType(function.front().getArgumentTypes(), {}));
  return function;
}

static llvm::hash_code hashStructure(func::FuncOp function) {
  llvm::hash_code hash(0);
  function.walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

/// A contraction takes along the fill before it and its epilogue, since its
/// kernel may do their work.
static SmallVector<CallSite, 0> findCallSites(ModuleOp module) {
  SmallVector<LinalgOp> ops;
  for (auto function : module.getOps<func::FuncOp>())
    function.walk([&](LinalgOp op) {
      if (isWorthCalling(op))
        ops.push_back(op);
    });
  SmallVector<CallSite, 0> sites;
  for (LinalgOp op : ops) {
    if (!sites.empty() && sites.back().ops.back() == op)
      continue;
    linalg::FillOp fill = findPrecedingFill(op);
    if (!fill)
      sites.emplace_back();
    else if (sites.empty() || sites.back().ops.front() != fill)
      continue;
    sites.back().ops.push_back(op);
    if (std::optional<Epilogue> epilogue = Epilogue::find(op))
      sites.back().ops.push_back(epilogue->op);
  }
  return sites;
}

void shareKernels(ModuleOp module) {
  std::vector<SharedKernel> kernels;
  DenseMap<llvm::hash_code, SmallVector<size_t, 1>> byHash;
  for (CallSite &site : findCallSites(module)) {
    OwningOpRef<func::FuncOp> function = outline(site);
    SmallVector<size_t, 1> &alike = byHash[hashStructure(*function)];
    size_t *found = llvm::find_if(alike, [&](size_t number) {
      return OperationEquivalence::isEquivalentTo(
          *kernels[number].function, *function,
          OperationEquivalence::IgnoreLocations);
    });
    if (found == alike.end()) {
      found = &alike.emplace_back(kernels.size());
      kernels.push_back({std::move(function)});
    }
    kernels[*found].sites.push_back(std::move(site));
  }

  SymbolTable symbols(module);
  for (auto [number, kernel] : llvm::enumerate(kernels)) {
    if (kernel.sites.size() < 2)
      continue;
    func::FuncOp function = kernel.function.release();
    function.setSymName(("kernel_" + Twine(number)).str());
    symbols.insert(function);
    remarkApplied(function.getLoc(), "cpu-share-kernels",
                  Twine(kernel.sites.size()) + " ops share @" +
                      function.getSymName());
    for (CallSite &site : kernel.sites) {
      OpBuilder builder(site.ops.back());
      func::CallOp::create(builder, site.ops.back()->getLoc(), function,
                           site.arguments);
      for (Operation *op : site.ops)
        op->erase();
    }
  }
}

} // namespace pipeline_run::cpu
