#include "core/check/OpSet.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace pipeline_run;
using mlir::Operation;

OpSet OpSet::anything(ArrayRef<std::string> dialects) {
  OpSet set;
  set.forget(dialects);
  return set;
}

void OpSet::forget(ArrayRef<std::string> dialects) {
  for (Fact &fact : llvm::make_second_range(known))
    fact.presence = Presence::Unknown;
  for (const std::string &dialect : dialects) {
    add({dialect, Form::Tensor}, Presence::Unknown, nullptr);
    if (dialect != "tensor" && dialect != "tosa")
      add({dialect, Form::Buffer}, Presence::Unknown, nullptr);
  }
}

/// Nearly every pass folds and drops dead code in passing. This says whether a
/// live op would survive that.
static bool resistsFolding(Operation *op) {
  if (auto symbol = llvm::dyn_cast<mlir::SymbolOpInterface>(op))
    return symbol.isPublic();
  if (op->hasTrait<mlir::OpTrait::IsTerminator>())
    return false;
  if (op->getNumRegions() > 0 || !mlir::isMemoryEffectFree(op))
    return true;
  // Casts, views and queries fold by their types alone.
  auto isScalar = [](mlir::Type type) { return type.isIntOrFloat(); };
  mlir::OperandRange operands = op->getOperands();
  return llvm::all_of(op->getResultTypes(), isScalar) && !operands.empty() &&
         (operands.size() == 1 || !llvm::all_equal(operands)) &&
         llvm::all_of(operands, llvm::IsaPred<mlir::BlockArgument>);
}

OpSet OpSet::of(mlir::ModuleOp module, const Inventory &inventory) {
  OpSet set;
  for (const OpKind &kind : llvm::make_first_range(inventory.counts))
    set.add(kind, Presence::Possible, nullptr);

  // Backwards, an op's parent and users come before it.
  llvm::DenseSet<Operation *> live{module};
  llvm::DenseSet<std::pair<mlir::OperationName, unsigned>> settled;
  module.getBody()->walk<mlir::WalkOrder::PreOrder, mlir::ReverseIterator>(
      [&](Operation *op) {
        auto isLive = [&](Operation *other) { return live.contains(other); };
        if (isLive(op->getParentOp()) &&
            (llvm::any_of(op->getUsers(), isLive) ||
             !mlir::wouldOpBeTriviallyDead(op)))
          live.insert(op);
        Form form = formOf(op);
        std::pair key{op->getName(), unsigned(form)};
        if (settled.contains(key))
          return;
        Presence &presence =
            set.known[{op->getName().getStringRef().str(), form}].presence;
        // A terminator goes with its parent, and has no findings of its own.
        if (op->hasTrait<mlir::OpTrait::IsTerminator>() &&
            op->getDialect() == op->getParentOp()->getDialect())
          presence = Presence::Unknown;
        else if (isLive(op) &&
                 (resistsFolding(op) || op->getNumSuccessors() > 1))
          presence = Presence::Certain;
        if (presence != Presence::Possible)
          settled.insert(key);
      });
  return set;
}

Presence OpSet::presenceOf(ArrayRef<OpPattern> patterns) const {
  Presence result = Presence::Absent;
  for (const auto &[kind, fact] : known)
    if (fact.presence > result && overlaps(patterns, kind))
      result = std::max(result, covers(patterns, kind) ? fact.presence
                                                       : Presence::Unknown);
  return result;
}

void OpSet::add(const OpKind &kind, Presence presence, const Step *origin) {
  auto [slot, isNew] = known.try_emplace(kind, Fact{presence, origin});
  Fact &fact = slot->second;
  if (origin && presence >= std::min(fact.presence, Presence::Possible))
    fact.origin = origin;
  fact.presence = std::max(fact.presence, presence);
}

void OpSet::eraseIf(function_ref<bool(const OpKind &)> shouldErase) {
  std::erase_if(known,
                [&](const auto &entry) { return shouldErase(entry.first); });
}

void OpSet::join(const OpSet &other) {
  for (auto &[kind, fact] : known) {
    auto theirs = other.known.find(kind);
    if (theirs == other.known.end() ||
        theirs->second.presence != Presence::Certain)
      fact.presence = std::min(fact.presence, Presence::Possible);
  }
  for (const auto &[kind, fact] : other.known)
    add(kind, std::min(fact.presence, Presence::Possible), fact.origin);
}

bool OpSet::operator==(const OpSet &other) const {
  return llvm::equal(known, other.known, [](const auto &a, const auto &b) {
    return a.first == b.first && a.second.presence == b.second.presence;
  });
}

bool pipeline_run::optionsSelect(const Step &step,
                                 const ContractCase &effects) {
  if (effects.option.empty())
    return true;
  const OptionValue *option = step.findOption(effects.option);
  if (!option || option->values.empty())
    return effects.optionValue == "null" || effects.optionValue == "false";
  return effects.optionValue.empty() ||
         option->values.front() == effects.optionValue;
}

void OpSet::create(ArrayRef<OpPattern> patterns, Presence presence,
                   const Step &step, bool onTensors, Changes &changes) {
  for (const OpPattern &pattern : patterns) {
    OpKind kind{pattern.name};
    StringRef dialect = kind.dialect();
    if (pattern.name.empty())
      kind = {pattern.form == Form::Tensor ? "tensor" : "memref",
              *pattern.form};
    else if (pattern.form)
      kind.form = *pattern.form;
    else if (dialect == "tensor" || dialect == "tosa" ||
             (dialect == "linalg" && onTensors))
      kind.form = Form::Tensor;
    else if (dialect == "memref" || dialect == "linalg" ||
             dialect == "bufferization")
      kind.form = Form::Buffer;
    add(kind, presence, &step);
    changes.created.push_back(std::move(kind));
  }
}

OpSet::Changes OpSet::apply(const Step &step, Presence work,
                            bool seesWholeModule) {
  // The conditions look at the IR that the step is given.
  SmallVector<std::pair<const ContractCase *, Presence>> active;
  for (const ContractCase &effects : step.contract->cases)
    if (Presence likelihood = effects.has.empty()
                                  ? work
                                  : std::min(work, presenceOf(effects.has));
        likelihood != Presence::Absent && optionsSelect(step, effects))
      active.emplace_back(&effects, likelihood);
  auto anyActive = [&](OpPatterns ContractCase::*field, const OpKind &kind) {
    return llvm::any_of(active, [&](const auto &entry) {
      return covers(entry.first->*field, kind);
    });
  };
  bool onTensors =
      presenceOf(OpPattern::parse("linalg on tensors")) != Presence::Absent;
  bool onBuffers =
      presenceOf(OpPattern::parse("linalg on buffers")) != Presence::Absent;
  const ContractCase &always = step.contract->cases.front();

  Changes changes;
  std::vector<std::pair<OpKind, Presence>> converted;
  for (auto entry = known.begin(); entry != known.end();) {
    const OpKind &kind = entry->first;
    Presence &presence = entry->second.presence;
    bool bufferized =
        kind.form == Form::Tensor && anyActive(&ContractCase::bufferizes, kind);
    bool removed = bufferized || anyActive(&ContractCase::removes, kind);
    if (removed && anyActive(&ContractCase::keeps, kind)) {
      changes.kept.push_back(kind);
      removed = bufferized = false;
    }
    if (removed) {
      changes.removed.push_back(kind);
      if (bufferized || always.scalarizes)
        converted.push_back(
            {{kind.name, bufferized ? Form::Buffer : Form::Plain}, presence});
      // Ordinary ops of a dialect may have included those that it keeps.
      for (const OpPattern &kept : always.keeps)
        if (kind.isDialect() && kept.overlaps(kind))
          converted.push_back({{kept.name, kind.form}, Presence::Unknown});
    }
    if (removed && seesWholeModule) {
      entry = known.erase(entry);
      continue;
    }
    if (removed || anyActive(&ContractCase::mayRemove, kind))
      presence = Presence::Unknown;
    else if (step.contract->simplifies &&
             !llvm::is_contained({"func.func", "gpu.module"}, kind.name))
      presence = std::min(presence, Presence::Possible);
    ++entry;
  }

  for (const auto &[kind, presence] : converted) {
    add(kind, presence, &step);
    changes.created.push_back(kind);
  }
  for (auto [effects, likelihood] : active) {
    // A linalg op with no stated form has that of the ops it was made from.
    for (bool form : {true, false}) {
      if (form ? !onTensors : onTensors && !onBuffers)
        continue;
      create(effects->creates, likelihood, step, form, changes);
      create(effects->mayCreate, std::min(likelihood, Presence::Possible), step,
             form, changes);
      create(effects->rarelyCreates, Presence::Unknown, step, form, changes);
    }
  }
  // Whatever makes buffers or loops makes indices.
  if (llvm::any_of(changes.created,
                   [](const OpKind &kind) { return kind.form != Form::Plain; }))
    add({"builtin.<convertible-type>"}, std::min(work, Presence::Possible),
        &step);
  return changes;
}
