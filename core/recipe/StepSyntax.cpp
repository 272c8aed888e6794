#include "core/recipe/StepSyntax.h"

#include "core/recipe/PipelineText.h"
#include "core/support/Text.h"

using namespace pipeline_run;
using Kind = StepSyntax::Kind;

namespace {
/// A kind of step in map form: the key that selects it, and the key of its
/// argument or inner steps.
struct StepForm {
  StringRef key;
  Kind kind;
  StringRef secondKey;
};
} // namespace

/// `anchor` comes last, since it may also stand beside `pass`.
static constexpr StepForm stepForms[] = {
    {"pass", Kind::Pass, "options"},
    {"stage", Kind::Stage, "steps"},
    {"include", Kind::Include, "with"},
    {"fixpoint", Kind::Fixpoint, "max"},
    {"transform", Kind::Transform, "entry"},
    {"require", Kind::Require, ""},
    {"lower-to", Kind::LowerTo, ""},
    {"tool", Kind::Tool, "steps"},
    {"anchor", Kind::Anchor, "steps"}};

static bool isModifier(StringRef key) {
  return key == "when" || key == "unless" || key == "anchor";
}

static bool isSecondKey(StringRef key) {
  return llvm::any_of(stepForms, [&](const StepForm &form) {
    return !key.empty() && form.secondKey == key;
  });
}

static std::optional<StepSyntax> readTextStep(const Node &text,
                                              Diagnostics &diagnostics) {
  if (StringRef(text.text).trim().empty()) {
    diagnostics.error(text.place, "this step names no pass")
        .note("name one, or remove the step");
    return std::nullopt;
  }
  std::optional<std::vector<StepSyntax>> steps =
      parsePipelineText(text, diagnostics);
  if (!steps)
    return std::nullopt;
  if (steps->size() == 1)
    return std::move(steps->front());
  return StepSyntax{Kind::Sequence, text.place, {}, {}, std::move(*steps)};
}

/// Reads `NAME` or `NAME{text options}`, and its options in YAML, if any.
static std::optional<StepSyntax> readPass(const Node &name, const Node *options,
                                          Diagnostics &diagnostics) {
  std::optional<StepSyntax> step = readTextStep(name, diagnostics);
  if (!step || !options || options->isNull())
    return step;
  if (step->kind != Kind::Pass || !step->argument.entries.empty()) {
    diagnostics
        .error(options->place,
               "options in YAML can only follow the bare name of one pass")
        .note("give the options either here or in the pipeline text");
    return std::nullopt;
  }
  step->argument = *options;
  return step;
}

/// Reads `NAME: {options}`.
static std::optional<StepSyntax> readShortForm(const Node &map,
                                               Diagnostics &diagnostics) {
  SmallVector<const Node::Entry *> entries;
  for (const Node::Entry &entry : map.entries)
    if (!isModifier(entry.key))
      entries.push_back(&entry);
  std::vector<std::string> forms;
  for (const StepForm &form : stepForms)
    forms.push_back(form.key.str());

  if (entries.empty() || isSecondKey(entries[0]->key)) {
    diagnostics.error(map.place, "this step does not say what to do")
        .note("give it the name of a pass, or " + listInWords(forms, "or"));
    return std::nullopt;
  }
  const Node::Entry &first = *entries[0];
  bool takesOptions =
      entries.size() == 1 && (first.value.isMap() || first.value.isNull());
  if (std::string meant = nearestName(first.key, forms);
      !takesOptions && !first.value.isNull() && !meant.empty()) {
    diagnostics
        .error(first.keyPlace, "unknown kind of step '" + first.key + "'")
        .note("did you mean '" + meant + "'?");
    return std::nullopt;
  }
  for (const Node::Entry *extra : ArrayRef(entries).drop_front()) {
    auto error =
        diagnostics.error(extra->keyPlace, "unknown key '" + extra->key +
                                               "' beside '" + first.key + "'");
    error.note(didYouMean(extra->key, {"when", "unless", "anchor"}));
    if (extra->key == "options")
      error.note("'options' goes with the long form, 'pass: " + first.key +
                 "'");
    else
      error.note("if it is an option, indent it further than '" + first.key +
                 "'; if it is another step, put '- ' before it");
  }
  return readPass(Node::scalar(first.key, first.keyPlace), &first.value,
                  diagnostics);
}

/// Reads Lighthouse's `include: other.yaml {var=value}`.
static void splitInlineArguments(StepSyntax &include,
                                 Diagnostics &diagnostics) {
  StringRef text = include.name.text;
  size_t brace = text.find('{');
  if (brace == StringRef::npos || !text.ends_with("}") ||
      text.take_front(brace).ends_with("$") || !include.argument.isNull())
    return;
  if (std::optional<Node> arguments = parseOptionsText(
          include.name, brace + 1, text.size() - 1, diagnostics))
    include.argument = std::move(*arguments);
  include.name.text = text.take_front(brace).rtrim().str();
}

static void checkKeys(const Node &map, const StepForm &form,
                      Diagnostics &diagnostics) {
  std::vector<std::string> keys{form.key.str(), "when", "unless"};
  if (!form.secondKey.empty())
    keys.insert(keys.begin() + 1, form.secondKey.str());
  if (form.kind == Kind::Pass)
    keys.emplace_back("anchor");

  const Node *second = map.find(form.secondKey);
  std::optional<Diagnostics::Context> hint;
  if (second && second->isNull())
    hint.emplace(diagnostics,
                 "'" + form.secondKey +
                     "' is empty; indent its keys further than it",
                 second->place);
  (void)expectKeys(map, keys, "this '" + form.key + "' step", diagnostics);
}

static std::optional<StepSyntax>
readLongForm(const Node &map, const StepForm &form, Diagnostics &diagnostics) {
  checkKeys(map, form, diagnostics);
  const Node &value = *map.find(form.key);
  const Node *second = map.find(form.secondKey);
  StepSyntax step{form.kind, map.place};

  if (form.kind == Kind::Require) {
    step.argument = value;
    return step;
  }
  if (form.kind == Kind::Fixpoint && value.isNull())
    diagnostics.error(map.place, "this 'fixpoint' has no steps")
        .note("list them below it, indented at least as far as 'fixpoint'");
  else if (form.kind == Kind::Fixpoint)
    step.steps = readSteps(value, diagnostics);
  else if (failed(expectScalar(value, "'" + form.key + "'", diagnostics)))
    return std::nullopt;
  else
    step.name = value;

  if (form.kind == Kind::Pass)
    return readPass(value, second, diagnostics);
  if (form.secondKey == "steps" && (!second || second->isNull()))
    diagnostics.error(map.place, "this '" + form.key + "' has no 'steps'")
        .note("list them under 'steps:', indented as far as '" + form.key +
              "'");
  else if (form.secondKey == "steps")
    step.steps = readSteps(*second, diagnostics);
  else if (second)
    step.argument = *second;
  if (form.kind == Kind::Include)
    splitInlineArguments(step, diagnostics);
  return step;
}

static std::optional<StepSyntax> readStep(const Node &node,
                                          Diagnostics &diagnostics) {
  if (!node.text.empty())
    return readTextStep(node, diagnostics);
  if (!node.isMap()) {
    diagnostics
        .error(node.place,
               node.isList() ? "a step cannot be a list" : "this step is empty")
        .note(node.isList() ? "to group steps, use 'stage: NAME' with 'steps:'"
                            : "name a pass after the '-', or remove it");
    return std::nullopt;
  }

  const StepForm *form = llvm::find_if(
      stepForms, [&](const StepForm &form) { return node.find(form.key); });
  bool isShort = form == std::end(stepForms) ||
                 (form->kind == Kind::Anchor && !node.find("steps") &&
                  llvm::any_of(node.entries, [](const Node::Entry &entry) {
                    return !isModifier(entry.key) && !entry.value.isList();
                  }));
  std::optional<StepSyntax> step = isShort
                                       ? readShortForm(node, diagnostics)
                                       : readLongForm(node, *form, diagnostics);
  if (!step)
    return std::nullopt;

  if (const Node *anchor = node.find("anchor");
      anchor && (isShort || form->kind == Kind::Pass)) {
    if (failed(expectScalar(*anchor, "'anchor'", diagnostics)))
      return std::nullopt;
    step =
        StepSyntax{Kind::Anchor, node.place, *anchor, {}, {std::move(*step)}};
  }
  if (const Node *when = node.find("when"))
    step->when = *when;
  if (const Node *unless = node.find("unless"))
    step->unless = *unless;
  return step;
}

std::vector<StepSyntax> pipeline_run::readSteps(const Node &node,
                                                Diagnostics &diagnostics) {
  std::vector<StepSyntax> steps;
  if (node.isMap()) {
    diagnostics.error(node.place, "steps are a list, but this is a map")
        .note("put '- ' before each step");
    return steps;
  }
  for (const Node &item : node.asList())
    if (std::optional<StepSyntax> step = readStep(item, diagnostics))
      steps.push_back(std::move(*step));
  return steps;
}
