#include "core/check/EditedSteps.h"

#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

EditedSteps::EditedSteps(ArrayRef<Step> original) : copies(original) {
  for (const Step &step : original)
    marks.push_back({&step});
}

size_t EditedSteps::positionOf(const Step &step) const {
  return llvm::find_if(copies,
                       [&](const Step &copy) {
                         return step.isPicked ? copy.number == step.number
                                              : &copy == &step;
                       }) -
         copies.begin();
}

/// Whether `step` does the same inside `scope` as outside.
static bool isIndifferentTo(const Scope &scope, const Step &step) {
  if (scope.kind == Scope::Kind::Anchor)
    return scope.name == "func.func" && !step.pass->isPipeline() &&
           (step.pass->anchor().empty() || step.pass->anchor() == scope.name) &&
           !(step.contract && step.contract->needsSymbolTable);
  return scope.kind == Scope::Kind::Stage || scope.kind == Scope::Kind::Include;
}

LogicalResult EditedSteps::place(Step step, Mark mark, size_t position) {
  // It stands in the scopes that its neighbours share.
  step.scopes.clear();
  if (position > 0 && position < copies.size()) {
    const Step &previous = copies[position - 1], &next = copies[position];
    step.scopes.assign(previous.scopes.begin(),
                       llvm::mismatch(previous.scopes, next.scopes).first);
    if (!step.scopes.empty() && previous.place.isBuiltIn() &&
        next.place.isBuiltIn() &&
        step.scopes.back()->kind == Scope::Kind::Include)
      return failure();
  }
  for (const std::shared_ptr<const Scope> &scope : step.scopes)
    if (scope->place.isBuiltIn() || !isIndifferentTo(*scope, step))
      return failure();
  mark.isPlaced = true;
  copies.insert(copies.begin() + position, std::move(step));
  marks.insert(marks.begin() + position, std::move(mark));
  return success();
}

LogicalResult EditedSteps::insert(Step step, size_t position) {
  return place(std::move(step), {nullptr}, position);
}

LogicalResult EditedSteps::move(size_t from, size_t position) {
  Step step = copies[from];
  Mark mark = marks[from];
  if (step.kind != Step::Kind::Pass || step.place.isBuiltIn() ||
      position == from || position == from + 1 ||
      !llvm::all_of(step.scopes, [&](const auto &scope) {
        return isIndifferentTo(*scope, step);
      }))
    return failure();
  copies.erase(copies.begin() + from);
  marks.erase(marks.begin() + from);
  return place(std::move(step), std::move(mark), position - (position > from));
}

LogicalResult EditedSteps::setOption(size_t position, StringRef option,
                                     StringRef value) {
  Step &step = copies[position];
  const OptionInfo *info = step.pass->findOption(option);
  if (!info || step.place.isBuiltIn() || !marks[position].option.empty() ||
      (info->isList && step.findOption(option)))
    return failure();
  std::erase_if(step.options,
                [&](const OptionValue &old) { return old.info == info; });
  step.options.push_back({info, {}, {value.str()}});
  marks[position].option = option;
  marks[position].value = value;
  return success();
}

Remedy EditedSteps::describe(const Step *landmark, const Step *subject) const {
  Remedy remedy;
  std::vector<std::string> clauses, added;
  const Step *previous = nullptr;
  for (auto [position, mark] : llvm::enumerate(marks)) {
    if (mark.original && !mark.option.empty()) {
      remedy.edits.push_back({.kind = Edit::Kind::SetOption,
                              .step = mark.original,
                              .option = mark.option,
                              .value = mark.value});
      clauses.push_back("set " + mark.option +
                        (mark.value == "true" ? "" : "=" + mark.value) +
                        " on " + mark.original->label());
    }
    if (!mark.isPlaced) {
      previous = mark.original;
      continue;
    }

    ArrayRef<Mark> later = ArrayRef(marks).drop_front(position + 1);
    ArrayRef<Mark> fixed = later.drop_while(std::mem_fn(&Mark::isPlaced));
    const Step *next = fixed.empty() ? nullptr : fixed.front().original;
    bool isPostponed =
        mark.original && previous && previous->number > mark.original->number;
    std::string where = previous && (previous == landmark || isPostponed)
                            ? "after " + previous->label()
                        : next ? "before " + next->label()
                               : "at the end";
    const std::string &name = copies[position].name;
    if (mark.original) {
      remedy.edits.push_back({Edit::Kind::Move, mark.original, next});
      clauses.push_back(mark.original == subject ? "run it "
                                                 : "move `" + name + "` ");
      clauses.back() += where;
      continue;
    }
    remedy.edits.push_back(
        {Edit::Kind::Insert, nullptr, next, name, mark.option, mark.value});
    added.push_back("`" + name +
                    (mark.option.empty()
                         ? ""
                         : "{" + mark.option + "=" + mark.value + "}") +
                    "`");
    if (later.empty() || later.front().original)
      clauses.push_back("add " + listInWords(std::exchange(added, {}), "and") +
                        " " + where);
  }
  remedy.text = llvm::join(clauses, ", and ");
  return remedy;
}
