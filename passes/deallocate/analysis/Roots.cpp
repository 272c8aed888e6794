#include "passes/deallocate/analysis/Roots.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;

namespace pipeline_run::deallocate {

const ResultEffect *Root::effect() const {
  auto result = dyn_cast<OpResult>(value);
  return result && !input
             ? &statement->effects.results[result.getResultNumber()]
             : nullptr;
}

Roots::Roots(const FlowGraph &graph) {
  DenseSet<Value> varying;
  while (!resolve(graph, varying))
    ;
  while (propagateProvenance(graph))
    ;
  findSourcesAndClasses(graph);
}

Root *Roots::add(Value value, const Statement *statement) {
  all.push_back({unsigned(all.size()), value, statement});
  return rootOf[value] = &all.back();
}

/// The one root that all edges give to an input, if that root is in scope where
/// the input is. An edge doesn't count if its operand has no root yet, as on a
/// loop's back edge, or if it comes from a call that is not known to return.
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

/// Finds the roots optimistically: it assumes that each loop gives back its
/// inputs unchanged, except for those in `varying`. If that proves wrong, it
/// adds the inputs at fault to `varying` and returns false.
bool Roots::resolve(const FlowGraph &graph, DenseSet<Value> &varying) {
  all.clear();
  rootOf.clear();
  for (const Node &node : graph.nodes) {
    for (Value value : node.opaqueArguments)
      add(value, node.statements.front());
    for (auto [index, value] : llvm::enumerate(node.inputs)) {
      Root *source =
          varying.contains(value) ? nullptr : commonSource(node, index);
      if (source)
        rootOf[value] = source;
      else
        add(value, node.statements.front())->input = index;
    }
    for (const Statement *statement : node.statements)
      statement->forEachResult([&](Value result, const ResultEffect &effect) {
        auto rootAt = [&](unsigned index) {
          return of(statement->op->getOperand(index));
        };
        bool sameBuffer =
            effect.isView ||
            (isa<arith::SelectOp>(statement->op) && rootAt(1) == rootAt(2));
        if (Root *source = sameBuffer ? rootAt(effect.operands[0]) : nullptr)
          rootOf[result] = source;
        else
          add(result, statement);
      });
  }

  size_t known = varying.size();
  for (const Node &node : graph.nodes)
    for (auto [index, value] : llvm::enumerate(node.inputs))
      if (!isRoot(value) && commonSource(node, index) != of(value))
        varying.insert(value);
  return varying.size() == known;
}

/// One round of a forward data-flow analysis. Returns whether anything changed.
bool Roots::propagateProvenance(const FlowGraph &graph) {
  bool changed = false;
  auto widen = [&](Value value, Provenance more) {
    Provenance &current = provenance[value];
    changed |= (more & ~current) != 0;
    current |= more;
  };
  for (const Node &node : graph.nodes) {
    for (Value value : node.opaqueArguments)
      widen(value, node.isEntry() ? Argument : Foreign);
    for (Edge *edge : node.predecessors)
      for (auto [input, operand] : llvm::zip_equal(node.inputs, edge->operands))
        widen(input, provenanceOf(operand));
    for (const Statement *statement : node.statements)
      statement->forEachResult([&](Value result, const ResultEffect &effect) {
        Provenance all = effect.provenance;
        for (unsigned index : effect.operands)
          all |= provenanceOf(statement->op->getOperand(index));
        // A manual buffer stays manual when it is resized.
        if (auto realloc = dyn_cast<memref::ReallocOp>(statement->op);
            realloc && all == Managed) {
          Provenance source = provenanceOf(realloc.getSource());
          all = (source & Manual) |
                (source & AnyOrigin & ~Manual ? Managed : Provenance());
        }
        widen(result, all);
      });
  }
  return changed;
}

void Roots::findSourcesAndClasses(const FlowGraph &graph) {
  llvm::IntEqClasses classes(all.size());
  for (Root &root : all) {
    root.provenance = provenanceOf(root.value);
    if (root.input) {
      root.introducesBuffer = false;
      for (Edge *edge : root.statement->node->predecessors)
        root.sources.push_back(of(edge->operands[*root.input]));
    } else if (const ResultEffect *effect = root.effect()) {
      root.introducesBuffer = (effect->provenance & AnyOrigin) != 0;
      for (unsigned index : effect->operands)
        root.sources.push_back(of(root.statement->op->getOperand(index)));
      for (unsigned index : effect->siblings)
        root.sources.push_back(of(root.statement->op->getResult(index)));
    } else if (root.statement->node->isEntry()) {
      root.argument = cast<BlockArgument>(root.value).getArgNumber();
      arguments.push_back(&root);
    }
    for (Root *source : root.sources)
      classes.join(root.index, source->index);
  }

  classes.compress();
  aliasClasses.resize(classes.getNumClasses());
  for (Root &root : all) {
    root.aliasClass = &aliasClasses[classes[root.index]];
    root.aliasClass->roots.push_back(&root);
  }
  for (Value buffer : graph.settled)
    of(buffer)->aliasClass->settled = true;
}

} // namespace pipeline_run::deallocate
