// From op counts to a contract:
//
//   removes     gone after each run that had them; a whole dialect, if no op of
//               it was ever left
//   may-remove  gone after some runs only
//   may-create  more after some run than before
//   needs       what every run that changed the counts had some of to remove
//   rejects     in the IR when the pass failed, and never when it succeeded

#include "core/authoring/Evidence.h"

#include "core/recipe/Node.h"

#include "llvm/ADT/SetOperations.h"

using namespace pipeline_run;

static size_t countIn(const OpCounts &counts, const OpKind &kind) {
  auto found = counts.find(kind);
  return found == counts.end() ? 0 : found->second;
}

namespace {
/// What happened to each kind of op in at least one of some runs.
struct Fates {
  explicit Fates(ArrayRef<Evidence::Run> runs) {
    for (const auto &[before, after] : runs) {
      for (const auto &[kind, count] : before) {
        given.insert(kind);
        if (countIn(after, kind) < count)
          shrank.insert(kind);
        if (count > 0 && !after.contains(kind))
          vanished.insert(kind);
      }
      for (const auto &[kind, count] : after) {
        left.insert(kind);
        if (countIn(before, kind) < count || !before.contains(kind))
          grew.insert(kind);
      }
    }
  }

  OpKinds given, left, vanished, shrank, grew;
};
} // namespace

static bool explainsAllChanges(const OpKinds &needs,
                               ArrayRef<Evidence::Run> runs) {
  return llvm::all_of(runs, [&](const Evidence::Run &run) {
    return run.before == run.after ||
           llvm::any_of(needs, [&](const OpKind &kind) {
             return run.before.contains(kind);
           });
  });
}

LearnedContract::LearnedContract(const Evidence &evidence) {
  Fates usual(evidence.runs), unusual(evidence.experiments);
  auto dialectOf = [](const OpKind &kind) {
    return OpKind{kind.dialect().str()};
  };
  OpKinds dialectsLeft{{"builtin"}};
  for (const OpKind &kind : usual.left)
    dialectsLeft.insert(dialectOf(kind));

  for (const OpKind &kind : usual.vanished) {
    if (usual.left.contains(kind))
      mayRemove.insert(kind);
    else
      removes.insert(dialectsLeft.contains(dialectOf(kind)) ? kind
                                                            : dialectOf(kind));
  }
  for (const OpKind &kind : unusual.given) {
    bool isCovered = removes.contains(dialectOf(kind));
    if (usual.given.contains(kind))
      continue;
    if (isCovered && !unusual.vanished.contains(kind))
      keeps.insert(kind);
    else if (!isCovered && unusual.vanished.contains(kind))
      (unusual.left.contains(kind) ? mayRemove : removes).insert(kind);
  }
  mayCreate = usual.grew;

  if (explainsAllChanges(usual.vanished, evidence.runs))
    llvm::set_union(needs = removes, mayRemove);
  else if (explainsAllChanges(usual.shrank, evidence.runs))
    llvm::set_union(needs = removes, usual.shrank);

  for (const OpCounts &given : evidence.failures)
    for (const auto &[kind, count] : given)
      if (count > 0 && !usual.given.contains(kind) &&
          !unusual.given.contains(kind))
        rejects.insert(kind);
}

std::string LearnedContract::str(const std::set<std::string> &onTensors) const {
  std::string text = "  learned: true\n";
  auto addList = [&](StringRef key, const OpKinds &kinds) {
    constexpr size_t width = 100;
    std::string line = "  " + key.str() + ": [";
    for (const OpKind &kind : kinds) {
      std::string item =
          quoteYaml(kind.form != Form::Tensor && onTensors.contains(kind.name)
                        ? kind.name + " on buffers"
                        : kind.str());
      if (line.size() + item.size() >= width) {
        text += StringRef(line).rtrim().str() + "\n";
        line = "    ";
      }
      line += item + (&kind == &*kinds.rbegin() ? "" : ", ");
    }
    text += line + "]\n";
  };
  // Without the key, a pass needs what it removes.
  if (needs != removes)
    addList("needs", needs);
  // The samples cannot show that a step is there in vain.
  if (removes.empty() && !needs.empty())
    text += "  may-idle: true\n";
  for (auto [key, kinds] : {std::pair{"rejects", &rejects},
                            {"removes", &removes},
                            {"keeps", &keeps},
                            {"may-remove", &mayRemove},
                            {"may-create", &mayCreate},
                            {"rarely-creates", &rarelyCreates}})
    if (!kinds->empty())
      addList(key, *kinds);
  return text;
}
