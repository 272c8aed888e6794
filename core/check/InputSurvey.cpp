// Nearly every pass folds and drops dead code in passing, so an op of the input
// need not reach the pass that lowers it. Each kind of op gets one of three
// grades:
//
//   %a = math.exp %argument    Certain: it is used, and no fold applies
//   %b = math.log %a           Possible: a fold might apply
//   %c = math.sin %constant    Possible, and foldable: the first fold takes it

#include "core/check/InputSurvey.h"

#include "core/ir/Features.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace pipeline_run;
using mlir::Operation;

/// Whether a live op is sure to survive folding.
static bool resistsFolding(Operation *op) {
  if (auto symbol = llvm::dyn_cast<mlir::SymbolOpInterface>(op))
    return symbol.isPublic();
  if (op->hasTrait<mlir::OpTrait::IsTerminator>())
    return op->getNumSuccessors() > 1;
  if (op->getNumRegions() > 0 || !mlir::isMemoryEffectFree(op))
    return true;
  // Casts, views and queries fold by their types alone.
  auto isScalar = [](mlir::Type type) { return type.isIntOrFloat(); };
  mlir::OperandRange operands = op->getOperands();
  return llvm::all_of(op->getResultTypes(), isScalar) && !operands.empty() &&
         (operands.size() == 1 || !llvm::all_equal(operands)) &&
         llvm::all_of(operands, llvm::IsaPred<mlir::BlockArgument>);
}

namespace {
/// Guesses, without running a folder, which values fold to constants.
class ConstantGuess {
public:
  bool foldsToConstant(Operation *op, unsigned depth = 0) {
    constexpr unsigned maxDepth = 32;
    if (op->hasTrait<mlir::OpTrait::ConstantLike>() || isStaticSize(op))
      return true;
    if (depth == maxDepth || !hasConstantFolder(op))
      return false;
    if (auto [known, isNew] = answers.try_emplace(op, false); !isNew)
      return known->second;
    bool answer = takesConstants(op, depth);
    return answers[op] = answer;
  }

  bool takesConstants(Operation *op, unsigned depth = 0) {
    return llvm::all_of(op->getOperands(), [&](mlir::Value operand) {
      Operation *source = operand.getDefiningOp();
      return source && foldsToConstant(source, depth + 1);
    });
  }

private:
  static bool isStaticSize(Operation *op) {
    StringRef name = op->getName().getStringRef();
    if ((name != "memref.dim" && name != "tensor.dim") || !op->isRegistered())
      return false;
    return llvm::cast<mlir::ShapedType>(op->getOperand(0).getType())
        .hasStaticShape();
  }

  static bool hasConstantFolder(Operation *op) {
    StringRef name = op->getName().getStringRef();
    if (name == "vector.broadcast" && op->isRegistered())
      return !llvm::isa<mlir::VectorType>(op->getOperand(0).getType());
    return llvm::is_contained({"arith", "index", "math", "shape"},
                              name.split('.').first) ||
           llvm::is_contained(
               {"affine.apply", "affine.max", "affine.min", "tensor.extract",
                "tensor.from_elements", "tensor.splat", "tensor.collapse_shape",
                "tensor.expand_shape", "vector.extract",
                "vector.extract_strided_slice", "vector.from_elements",
                "vector.insert", "vector.insert_strided_slice",
                "vector.shape_cast", "vector.shuffle"},
               name);
  }

  llvm::DenseMap<Operation *, bool> answers;
};
} // namespace

/// Whether `op` is a constant that tosa's lowerings read, and so leave unused.
static bool isTosaParameter(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name != "tosa.const" || !op->isRegistered())
    return name == "tosa.const_shape";
  auto type = llvm::cast<mlir::ShapedType>(op->getResult(0).getType());
  return type.hasRank() && type.getShape() == ArrayRef<int64_t>{1};
}

static OpSet gradeOps(mlir::ModuleOp module, const Inventory &inventory) {
  // By op, form and feature; the op itself has no feature.
  using Key = std::tuple<mlir::OperationName, unsigned, const char *>;
  llvm::DenseMap<Key, OpSet::Fact> grades;
  auto grade = [&](const Key &key, Presence presence, bool isFoldable) {
    OpSet::Fact &fact =
        grades.try_emplace(key, OpSet::Fact{presence, nullptr, isFoldable})
            .first->second;
    fact.presence = std::max(fact.presence, presence);
    fact.isFoldable &= isFoldable;
  };

  // Backwards, an op's parent and users come before it.
  llvm::DenseSet<Operation *> live{module};
  ConstantGuess constants;
  module.getBody()->walk<mlir::WalkOrder::PreOrder, mlir::ReverseIterator>(
      [&](Operation *op) {
        auto isLive = [&](Operation *other) { return live.contains(other); };
        if (isLive(op->getParentOp()) &&
            (llvm::any_of(op->getUsers(), isLive) ||
             !mlir::wouldOpBeTriviallyDead(op)))
          live.insert(op);
        auto form = unsigned(formOf(op));
        auto isFoldable = [&] {
          return !isLive(op) || isTosaParameter(op) ||
                 (!op->hasTrait<mlir::OpTrait::ConstantLike>() &&
                  constants.foldsToConstant(op));
        };
        // How a vector op is lowered may hang on whether its operand is known.
        if (op->getName().getDialectNamespace() == "vector")
          forEachFeature(op, [&](StringRef feature) {
            if (feature.starts_with("<"))
              grade({op->getName(), form, feature.data()}, Presence::Possible,
                    isFoldable() ||
                        (feature == "<n-d>" && op->getNumResults() == 0 &&
                         constants.takesConstants(op)));
          });

        Key key{op->getName(), form, nullptr};
        if (auto known = grades.find(key);
            known != grades.end() &&
            known->second.presence != Presence::Possible)
          return;
        // A terminator goes with its parent, and has no findings of its own.
        if (op->hasTrait<mlir::OpTrait::IsTerminator>() &&
            op->getDialect() == op->getParentOp()->getDialect())
          grade(key, Presence::Unknown, false);
        else if (isLive(op) && resistsFolding(op))
          grade(key, Presence::Certain, false);
        else
          grade(key, Presence::Possible, isFoldable());
      });

  OpSet ops;
  for (const auto &[key, fact] : grades) {
    auto [op, form, feature] = key;
    ops.add({(op.getStringRef() + (feature ? feature : "")).str(), Form(form)},
            fact);
  }
  for (const OpKind &kind : llvm::make_first_range(inventory.counts)) {
    if (ops.facts().contains(kind))
      continue;
    auto op = ops.facts().find({withoutFeature(kind.name).str(), kind.form});
    ops.add(kind, {Presence::Possible, nullptr,
                   op != ops.facts().end() && op->second.isFoldable});
  }
  return ops;
}

static void findContainers(Operation *parent, AnchorPath &path,
                           InputSurvey &survey) {
  for (mlir::Region &region : parent->getRegions()) {
    for (Operation &op : region.getOps()) {
      // A schedule is no part of the program.
      bool isCode = op.getName().getDialectNamespace() != "transform";
      if (!op.hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()) {
        if (isCode && !llvm::isa<mlir::SymbolOpInterface>(op))
          survey.placesOfCode.insert(path);
        continue;
      }
      path.push_back(op.getName().getStringRef().str());
      ++survey.containers[path];
      if (auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(op);
          !function)
        findContainers(&op, path, survey);
      else if (isCode && !function.isExternal())
        survey.placesOfCode.insert(path);
      path.pop_back();
    }
  }
}

InputSurvey InputSurvey::of(Program *input, Registry &registry) {
  InputSurvey survey{.isKnown = input != nullptr,
                     .dialects = registry.dialectNames()};
  if (!input) {
    survey.ops.forget(survey.dialects);
    return survey;
  }
  survey.ops = gradeOps(input->module(), input->inventory());
  for (const OpKind &kind : llvm::make_first_range(survey.ops.facts()))
    if (!registry.hasDialect(kind.dialect()))
      survey.dialects.push_back(kind.dialect().str());
  AnchorPath path;
  findContainers(input->module(), path, survey);
  survey.hasDataLayout = input->module()->hasAttr("dlti.dl_spec");
  return survey;
}
