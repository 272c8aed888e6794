#include "passes/deallocate/analysis/Roots.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;

namespace pipeline_run::deallocate {

void forEachResult(const Step &step,
                   function_ref<void(Value, const ResultEffect &)> visit) {
  for (auto [index, effect] : llvm::enumerate(step.effects.results))
    if (isBuffer(step.op->getResult(index)))
      visit(step.op->getResult(index), effect);
}

void forEachOperand(
    const Step &step,
    function_ref<void(OpOperand &, const OperandEffect &)> visit) {
  for (auto [index, effect] : llvm::enumerate(step.effects.operands))
    if (isBuffer(step.op->getOperand(index)))
      visit(step.op->getOpOperand(index), effect);
}

const ResultEffect *Root::effect() const {
  auto result = dyn_cast<OpResult>(value);
  return result && !input ? &step->effects.results[result.getResultNumber()]
                          : nullptr;
}

Roots::Roots(const FlowGraph &graph) {
  DenseSet<Value> varying;
  while (!resolve(graph, varying))
    ;
  while (propagateTraits(graph))
    ;
  weave(graph);
}

Root *Roots::add(Value value, Step *step) {
  all.push_back({unsigned(all.size()), value, step});
  return rootOf[value] = &all.back();
}

/// The one root that all edges give to an input, if it can be used in its
/// place. Edges from code not yet resolved, or never reached, don't count.
Root *Roots::commonSource(const Node &node, unsigned input) const {
  Root *common = nullptr;
  for (Edge *edge : node.predecessors) {
    Root *source = of(edge->operands[input]);
    if (!source ||
        (source->effect() && source->effect()->fresh == Truth::Unreached))
      continue;
    if (common && common != source)
      return nullptr;
    common = source;
  }
  bool visible = common && common->value.getParentRegion()->isAncestor(
                               node.start().block->getParent());
  return visible ? common : nullptr;
}

/// Finds roots on the assumption that no loop changes an input outside
/// `varying`. If that proves wrong, adds the culprits and returns false.
bool Roots::resolve(const FlowGraph &graph, DenseSet<Value> &varying) {
  all.clear();
  rootOf.clear();
  for (const Node &node : graph.nodes) {
    for (Value value : node.unexplained)
      add(value, node.steps.front());
    for (auto [index, value] : llvm::enumerate(node.inputs)) {
      Root *source =
          varying.contains(value) ? nullptr : commonSource(node, index);
      if (source)
        rootOf[value] = source;
      else
        add(value, node.steps.front())->input = index;
    }
    for (Step *step : node.steps)
      forEachResult(*step, [&](Value result, const ResultEffect &effect) {
        auto rootAt = [&](unsigned index) {
          return of(step->op->getOperand(index));
        };
        bool sameBuffer = effect.isView || (isa<arith::SelectOp>(step->op) &&
                                            rootAt(1) == rootAt(2));
        if (Root *source = sameBuffer ? rootAt(effect.operands[0]) : nullptr)
          rootOf[result] = source;
        else
          add(result, step);
      });
  }

  size_t known = varying.size();
  for (const Node &node : graph.nodes)
    for (auto [index, value] : llvm::enumerate(node.inputs))
      if (!isRoot(value) && commonSource(node, index) != of(value))
        varying.insert(value);
  return varying.size() == known;
}

/// Returns whether anything changed.
bool Roots::propagateTraits(const FlowGraph &graph) {
  bool changed = false;
  auto widen = [&](Value value, Traits more) {
    Traits &current = traits[value];
    changed |= (more & ~current) != 0;
    current |= more;
  };
  for (const Node &node : graph.nodes) {
    for (Value value : node.unexplained)
      widen(value, node.index == 0 ? Argument : Foreign);
    for (Edge *edge : node.predecessors)
      for (auto [input, operand] : llvm::zip_equal(node.inputs, edge->operands))
        widen(input, traitsOf(operand));
    for (Step *step : node.steps)
      forEachResult(*step, [&](Value result, const ResultEffect &effect) {
        Traits all = effect.traits;
        for (unsigned index : effect.operands)
          all |= traitsOf(step->op->getOperand(index));
        // A manual buffer stays manual when it is resized.
        if (auto realloc = dyn_cast<memref::ReallocOp>(step->op);
            realloc && all == Managed) {
          Traits source = traitsOf(realloc.getSource());
          all = (source & Manual) |
                (source & AnyOrigin & ~Manual ? Managed : Traits());
        }
        widen(result, all);
      });
  }
  return changed;
}

/// Connects each root to its sources, and groups the roots into webs.
void Roots::weave(const FlowGraph &graph) {
  llvm::IntEqClasses classes(all.size());
  for (Root &root : all) {
    root.traits = traitsOf(root.value);
    if (root.input) {
      root.introducesBuffer = false;
      for (Edge *edge : root.step->node->predecessors)
        root.sources.push_back(of(edge->operands[*root.input]));
    } else if (const ResultEffect *effect = root.effect()) {
      root.introducesBuffer = (effect->traits & AnyOrigin) != 0;
      for (unsigned index : effect->operands)
        root.sources.push_back(of(root.step->op->getOperand(index)));
      for (unsigned index : effect->siblings)
        root.sources.push_back(of(root.step->op->getResult(index)));
    } else if (root.step->node->index == 0) {
      root.argument = cast<BlockArgument>(root.value).getArgNumber();
      arguments.push_back(&root);
    }
    for (Root *source : root.sources)
      classes.join(root.index, source->index);
  }

  classes.compress();
  webs.resize(classes.getNumClasses());
  for (Root &root : all) {
    root.web = &webs[classes[root.index]];
    root.web->roots.push_back(&root);
  }
  for (Value buffer : graph.settled)
    of(buffer)->web->settled = true;
}

} // namespace pipeline_run::deallocate
