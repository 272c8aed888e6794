#include "core/check/OpSet.h"

using namespace pipeline_run;

Presence OpSet::presenceOf(ArrayRef<OpPattern> patterns) const {
  Presence result = Presence::Absent;
  for (const auto &[kind, fact] : known)
    if (fact.presence > result && overlaps(patterns, kind))
      result = std::max(result, covers(patterns, kind) ? fact.presence
                                                       : Presence::Unknown);
  return result;
}

void OpSet::add(const OpKind &kind, const Fact &added) {
  Fact &fact = known.try_emplace(kind, added).first->second;
  if (added.origin &&
      added.presence >= std::min(fact.presence, Presence::Possible))
    fact.origin = added.origin;
  if (added.presence >= Presence::Possible)
    fact.isFoldable = added.isFoldable &&
                      (fact.isFoldable || fact.presence < Presence::Possible);
  fact.presence = std::max(fact.presence, added.presence);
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
  for (auto [kind, fact] : other.known) {
    fact.presence = std::min(fact.presence, Presence::Possible);
    add(kind, fact);
  }
}

bool OpSet::operator==(const OpSet &other) const {
  return llvm::equal(known, other.known, [](const auto &a, const auto &b) {
    return a.first == b.first && a.second.presence == b.second.presence;
  });
}

void OpSet::fold() {
  for (Fact &fact : llvm::make_second_range(known))
    if (fact.isFoldable)
      fact.presence = Presence::Unknown;
}

void OpSet::simplify() {
  for (auto &[kind, fact] : known)
    if (kind.name != "func.func" && kind.name != "gpu.module")
      fact.presence = std::min(fact.presence, Presence::Possible);
}

/// The likelihood of the likeliest of `cases` that has `kind` under `field`.
static Presence likelihoodOf(OpPatterns ContractCase::*field,
                             const OpKind &kind, ArrayRef<ActiveCase> cases) {
  Presence result = Presence::Absent;
  for (auto [effects, likelihood] : cases)
    if (likelihood > result && covers(effects->*field, kind))
      result = likelihood;
  return result;
}

void OpSet::forget(ArrayRef<std::string> dialects, ArrayRef<ActiveCase> cases) {
  for (auto &[kind, fact] : known)
    fact.presence =
        std::clamp(std::min(fact.presence,
                            likelihoodOf(&ContractCase::keeps, kind, cases)),
                   Presence::Unknown, Presence::Possible);
  for (const std::string &dialect : dialects) {
    add({dialect, Form::Tensor}, {Presence::Unknown});
    if (dialect != "tensor" && dialect != "tosa")
      add({dialect, Form::Buffer}, {Presence::Unknown});
  }
}

bool pipeline_run::optionsSelect(const Step &step, StringRef option,
                                 StringRef value) {
  if (option.empty())
    return true;
  const OptionValue *given = step.findOption(option);
  if (!given || given->values.empty())
    return value == "null" || value == "false";
  return value.empty() || llvm::is_contained(given->values, value);
}

SmallVector<ActiveCase> OpSet::select(const Contract &contract,
                                      const Step &step, Presence work) const {
  SmallVector<ActiveCase> active;
  for (const ContractCase &effects : contract.cases) {
    if (!optionsSelect(step, effects))
      continue;
    Presence likelihood =
        effects.has.empty() ? work : std::min(work, presenceOf(effects.has));
    if (Presence unwanted = presenceOf(effects.lacks);
        unwanted != Presence::Absent)
      likelihood = std::min(likelihood, unwanted == Presence::Certain
                                            ? Presence::Absent
                                            : Presence::Unknown);
    if (likelihood != Presence::Absent)
      active.push_back({&effects, likelihood});
  }
  return active;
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
    // Once both sides of a cast are converted, it folds with its inverse.
    bool isCast = kind.name == "builtin.unrealized_conversion_cast";
    add(kind, {presence, &step, /*isFoldable=*/isCast});
    // Whatever makes buffers or loops makes indices.
    if (kind.form != Form::Plain)
      add({"builtin.<convertible-type>"},
          {std::min(presence, Presence::Possible), &step});
    changes.created.push_back(std::move(kind));
  }
}

void OpSet::apply(ArrayRef<ActiveCase> cases, const Step &step,
                  bool seesWholeModule, Changes &changes) {
  auto names = [&](OpPatterns ContractCase::*field, const OpKind &kind) {
    return likelihoodOf(field, kind, cases) != Presence::Absent;
  };
  bool scalarizes = llvm::any_of(cases, [](const ActiveCase &active) {
    return active.effects->scalarizes;
  });
  bool onTensors =
      presenceOf(OpPattern::parse("linalg on tensors")) != Presence::Absent;
  bool onBuffers =
      presenceOf(OpPattern::parse("linalg on buffers")) != Presence::Absent;

  std::vector<std::pair<OpKind, Fact>> converted;
  for (auto entry = known.begin(); entry != known.end();) {
    const OpKind &kind = entry->first;
    Fact &fact = entry->second;
    bool bufferized =
        kind.form == Form::Tensor && names(&ContractCase::bufferizes, kind);
    bool removed = bufferized || names(&ContractCase::removes, kind);
    if (removed && names(&ContractCase::keeps, kind)) {
      changes.kept.push_back(kind);
      removed = bufferized = false;
    }
    if (removed) {
      changes.removed.push_back(kind);
      if (bufferized || scalarizes)
        converted.push_back(
            {{kind.name, bufferized ? Form::Buffer : Form::Plain},
             {fact.presence, &step, fact.isFoldable && !scalarizes}});
      // Ordinary ops of a dialect may have included those that it keeps.
      for (const ActiveCase &active : cases)
        for (const OpPattern &kept : active.effects->keeps)
          if (kind.isDialect() && kept.overlaps(kind))
            converted.push_back(
                {{kept.name, kind.form}, {Presence::Unknown, fact.origin}});
    }
    if (removed && seesWholeModule) {
      entry = known.erase(entry);
      continue;
    }
    // A public function goes only if a function of any form may.
    bool isPublic =
        kind.name == "func.func" && fact.presence == Presence::Certain;
    bool mayGo =
        names(&ContractCase::mayRemove, isPublic ? OpKind{kind.name} : kind);
    if (removed || (mayGo && likelihoodOf(&ContractCase::keeps, kind, cases) <
                                 Presence::Possible))
      fact.presence = Presence::Unknown;
    else if (mayGo || names(&ContractCase::rarelyRemoves, kind))
      fact.presence = std::min(fact.presence, Presence::Possible);
    ++entry;
  }

  for (const auto &[kind, fact] : converted) {
    add(kind, fact);
    if (fact.origin == &step)
      changes.created.push_back(kind);
  }
  for (auto [effects, likelihood] : cases) {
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
}
