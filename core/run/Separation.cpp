#include "core/run/Separation.h"

#include "core/ir/Parts.h"
#include "core/ir/Walk.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Threading.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"

using namespace pipeline_run;
using mlir::ModuleOp;
using mlir::Operation;

/// A smaller part would not repay the setting up of a pass.
static constexpr size_t leastOpsPerPart = 1000;

/// Empty unless `op` is a symbol.
static StringRef nameOf(Operation &op) {
  auto name = op.getAttrOfType<mlir::StringAttr>(
      mlir::SymbolTable::getSymbolAttrName());
  return name ? name.getValue() : "";
}

static bool isDeclaredBy(const Separability &rule, Operation &op) {
  return llvm::is_contained(rule.declares, nameOf(op));
}

static bool allowsSeparation(const Step &step, Program &program) {
  const Separability &rule = *step.contract->separable;
  auto isAllowedOption = [&](const OptionValue &option) {
    return llvm::is_contained(rule.options, option.info->name);
  };
  auto isAllowedChild = [&](Operation &child) {
    return !nameOf(child).empty() && !isDeclaredBy(rule, child) &&
           child.getNumResults() == 0;
  };
  auto isAllowedKind = [&](const OpKind &kind) {
    return kind.isFeature() ||
           ((rule.only.empty() || covers(rule.only, kind)) &&
            !covers(rule.none, kind));
  };
  return llvm::all_of(step.options, isAllowedOption) &&
         llvm::all_of(program.module().getOps(), isAllowedChild) &&
         llvm::all_of(llvm::make_first_range(program.inventory().counts),
                      isAllowedKind);
}

namespace {
struct Child {
  size_t ops = 0;
  SmallVector<StringRef, 0> references;
};
} // namespace

static Child survey(Operation *root) {
  Child child;
  walkOps(root, [&](Operation *op) {
    ++child.ops;
    // Building every op's attribute dictionary would take longer than a pass.
    if (op == root || !op->getRawDictionaryAttrs().empty() ||
        op->getName().hasInterface<mlir::SymbolUserOpInterface>())
      op->getAttrDictionary().walk([&](mlir::SymbolRefAttr symbol) {
        child.references.push_back(symbol.getRootReference());
      });
  });
  return child;
}

static bool hasDeclaration(Operation *symbol, const Child &child) {
  return llvm::isa<mlir::func::FuncOp>(symbol) ||
         (child.ops == 1 && child.references.empty());
}

/// A global keeps its value, which may be folded.
static Operation *declarationOf(Operation *symbol) {
  Operation *copy = symbol->cloneWithoutRegions();
  if (auto function = llvm::dyn_cast<mlir::func::FuncOp>(copy)) {
    function.setPrivate();
    // The original's part gets the wrapper that this asks for.
    function->removeAttr("llvm.emit_c_interface");
  }
  return copy;
}

/// Cuts wherever a part is large enough and no reference crosses the cut, but
/// for those that a declaration can serve if the parts `mayBorrow`.
static Cut findCut(ModuleOp module, bool mayBorrow) {
  SmallVector<Operation *> roots(llvm::make_pointer_range(module.getOps()));
  std::vector<Child> children(roots.size());
  mlir::parallelFor(module.getContext(), 0, roots.size(),
                    [&](size_t i) { children[i] = survey(roots[i]); });
  llvm::StringMap<size_t> positions;
  for (auto [position, root] : llvm::enumerate(roots))
    positions[nameOf(*root)] = position;

  // For each child, those whose declarations it needs, and the last one that
  // must be in its part.
  std::vector<SmallVector<size_t, 0>> borrowed(children.size());
  auto reach = llvm::to_vector(llvm::seq(children.size()));
  for (auto [position, child] : llvm::enumerate(children))
    for (StringRef name : child.references)
      if (auto found = positions.find(name); found != positions.end()) {
        if (mayBorrow &&
            hasDeclaration(roots[found->second], children[found->second])) {
          borrowed[position].push_back(found->second);
          continue;
        }
        auto [first, last] = std::minmax({position, found->second});
        reach[first] = std::max(reach[first], last);
      }

  Cut cut;
  size_t first = 0, last = 0, ops = 0;
  for (auto [position, child] : llvm::enumerate(children)) {
    last = std::max(last, reach[position]);
    ops += child.ops;
    if (position == last &&
        (ops >= leastOpsPerPart || position + 1 == children.size())) {
      llvm::SetVector<Operation *> outside;
      for (size_t user : llvm::seq_inclusive(first, last))
        for (size_t used : borrowed[user])
          if (used < first || used > last)
            outside.insert(roots[used]);
      cut.borrowed.push_back(outside.takeVector());
      cut.sizes.push_back(last + 1 - std::exchange(first, last + 1));
      ops = 0;
    }
  }
  return cut;
}

std::optional<Cut> pipeline_run::chooseParts(const Step &step,
                                             Program &program) {
  if (!step.contract || !step.contract->separable ||
      !llvm::hasNItemsOrMore(program.module().getOps(), 2) ||
      !allowsSeparation(step, program))
    return std::nullopt;
  Cut cut =
      findCut(program.module(), step.contract->separable->declarationsSuffice &&
                                    step.options.empty());
  return cut.sizes.size() > 1 ? std::optional(std::move(cut)) : std::nullopt;
}

/// Keeps one of each symbol that the pass has added, where a run on the whole
/// would have put it: the latest needed first at the front, or last at the
/// back.
static void gatherDeclarations(const Separability &rule,
                               ArrayRef<ModuleOp> parts) {
  auto isAdded = [&](Operation *op) { return isDeclaredBy(rule, *op); };
  SmallVector<Operation *> front, back;
  for (ModuleOp part : parts) {
    SmallVector<Operation *> children(llvm::make_pointer_range(part.getOps()));
    ArrayRef<Operation *> leading = ArrayRef(children).take_while(isAdded);
    llvm::append_range(front, llvm::reverse(leading));
    llvm::copy_if(llvm::drop_begin(children, leading.size()),
                  std::back_inserter(back), isAdded);
  }
  llvm::StringSet<> seen;
  mlir::Block *first = ModuleOp(parts.front()).getBody(),
              *last = ModuleOp(parts.back()).getBody();
  for (Operation *op : front)
    seen.insert(nameOf(*op)).second ? op->moveBefore(first, first->begin())
                                    : op->erase();
  for (Operation *op : back)
    seen.insert(nameOf(*op)).second ? op->moveBefore(last, last->end())
                                    : op->erase();
}

/// Each part has been verified, which leaves only this of the whole.
static LogicalResult verifyNamesDiffer(const Step &step, ModuleOp module) {
  llvm::StringSet<> seen;
  for (Operation &child : module.getOps())
    if (StringRef name = nameOf(child);
        !name.empty() && !seen.insert(name).second) {
      mlir::InFlightDiagnostic error = mlir::emitError(child.getLoc())
                                       << "redefinition of symbol named '"
                                       << name << "'";
      error.attachNote() << "if '" << step.name
                         << "' adds it, its contract must list it under "
                            "'declares', or not be 'separable'";
      return error;
    }
  return success();
}

LogicalResult pipeline_run::runOnParts(const Step &step, ModuleOp module,
                                       const Cut &cut,
                                       function_ref<LogicalResult()> run) {
  {
    Parts parts(module, cut.sizes);
    std::vector<llvm::StringSet<>> borrowedNames;
    for (auto [index, symbols] : llvm::enumerate(cut.borrowed)) {
      ModuleOp part = parts.all()[index];
      llvm::StringSet<> &names = borrowedNames.emplace_back();
      for (Operation *symbol : symbols) {
        part.push_back(declarationOf(symbol));
        names.insert(nameOf(*symbol));
      }
      // Passes read the data layout from the module that they run on.
      part->setDiscardableAttrs(module->getDiscardableAttrDictionary());
      module.push_back(part);
    }
    LogicalResult result = run();
    // The pass may have replaced the declarations with others of their names.
    for (auto [part, names] : llvm::zip_equal(parts.all(), borrowedNames))
      for (Operation &child :
           llvm::make_early_inc_range(ModuleOp(part).getOps()))
        if (names.contains(nameOf(child)))
          child.erase();
    if (failed(result))
      return failure();
    gatherDeclarations(*step.contract->separable, parts.all());
  }
  return verifyNamesDiffer(step, module);
}
