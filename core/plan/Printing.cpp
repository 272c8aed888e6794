#include "core/plan/Printing.h"

#include "core/plan/OptionSpelling.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

/// A value that reads back as itself, and never as a reference to a parameter.
static std::string yamlValue(StringRef text) {
  return quoteYaml(llvm::join(llvm::split(text, '$'), "$$"));
}

static void printYamlStep(const Step &step, unsigned indent, raw_ostream &os) {
  if (step.kind == Step::Kind::LowerTo || step.kind == Step::Kind::Require) {
    os.indent(indent) << "- " << step.summary() << '\n';
    return;
  }
  os.indent(indent) << "- " << step.name;
  if (step.kind == Step::Kind::Transform) {
    os << ": " << yamlValue(step.schedule->name()) << '\n';
    if (!step.argument.empty())
      os.indent(indent) << "  entry: " << yamlValue(step.argument) << '\n';
    return;
  }
  os << (step.options.empty() ? "\n" : ":\n");
  for (const OptionValue &option : step.options) {
    std::string values =
        llvm::join(llvm::map_range(option.values, yamlValue), ", ");
    os.indent(indent + 4) << option.info->name << ": "
                          << (option.info->isList ? "[" + values + "]" : values)
                          << '\n';
  }
}

static void printYamlSteps(ArrayRef<Step> steps, unsigned depth,
                           unsigned indent, raw_ostream &os) {
  (void)forEachGroup(
      steps, depth, [&](const Scope *scope, ArrayRef<Step> group) {
        bool isTool = scope && scope->kind == Scope::Kind::Tool;
        bool nests = isTool || (scope && scope->kind == Scope::Kind::Anchor);
        if (nests)
          (os.indent(indent)
           << (isTool ? "- tool: " : "- anchor: ") << scope->name << '\n')
                  .indent(indent)
              << "  steps:\n";
        if (scope)
          printYamlSteps(group, depth + 1, nests ? indent + 4 : indent, os);
        else
          printYamlStep(group.front(), indent, os);
        return success();
      });
}

std::string pipeline_run::toYaml(ArrayRef<Step> steps) {
  std::string yaml = steps.empty() ? "pipeline: []\n" : "pipeline:\n";
  llvm::raw_string_ostream os(yaml);
  printYamlSteps(steps, 0, 2, os);
  return yaml;
}

namespace {
struct PipelineWriter {
  const PipelineHints &hints;
  Diagnostics &diagnostics;
  bool complete = true;
  const Step *lastPass = nullptr;

  void refuse(const Step &step, const Place &place, const Twine &why) {
    auto error = diagnostics.error(place, "pipeline text cannot express " +
                                              step.label() + ": " + why);
    step.noteIncludes(error);
    complete = false;
  }

  void addPass(const Step &step, std::vector<std::string> &elements) {
    if (const Step *previous = std::exchange(lastPass, &step);
        previous && previous->tool() != step.tool())
      refuse(step, step.place,
             "it runs in another program than the step before");
    if (!hasBalancedBraces(step.optionsText))
      refuse(step, step.place, "one of its values has unbalanced braces");
    for (const std::vector<std::string> &path : hints.nestingOf(step)) {
      std::string text = step.summary();
      for (const std::string &anchor : llvm::reverse(path))
        text = (Twine(anchor) + "(" + text + ")").str();
      elements.push_back(std::move(text));
    }
  }

  void addStep(const Step &step, std::vector<std::string> &elements) {
    switch (step.kind) {
    case Step::Kind::Pass:
      return addPass(step, elements);
    case Step::Kind::Transform:
      return refuse(step, step.place, "it applies a schedule from a file");
    case Step::Kind::Require:
      return refuse(step, step.place, "it is an assertion");
    case Step::Kind::LowerTo:
      const std::vector<const Step *> *picks = hints.picksOf(step);
      if (!picks)
        return refuse(step, step.place,
                      "its passes depend on the IR; give an INPUT");
      for (const Step *pick : *picks)
        addPass(*pick, elements);
    }
  }

  void addSteps(ArrayRef<Step> steps, unsigned depth,
                std::vector<std::string> &elements) {
    (void)forEachGroup(
        steps, depth, [&](const Scope *scope, ArrayRef<Step> group) {
          if (!scope) {
            addStep(group.front(), elements);
          } else if (scope->kind == Scope::Kind::Anchor) {
            elements.push_back(nest(scope->name, group, depth + 1));
          } else {
            if (scope->kind == Scope::Kind::Fixpoint)
              refuse(group.front(), scope->place, "it stands in a fixpoint");
            else if (!scope->has.empty())
              refuse(group.front(), scope->place,
                     "it runs under a condition on the IR");
            addSteps(group, depth + 1, elements);
          }
          return success();
        });
  }

  std::string nest(StringRef anchor, ArrayRef<Step> steps, unsigned depth) {
    std::vector<std::string> elements;
    addSteps(steps, depth, elements);
    return (anchor + "(" + llvm::join(elements, ",") + ")").str();
  }
};
} // namespace

std::optional<std::string>
pipeline_run::toPipelineText(ArrayRef<Step> steps, const PipelineHints &hints,
                             Diagnostics &diagnostics) {
  PipelineWriter writer{hints, diagnostics};
  std::string text = writer.nest("builtin.module", steps, 0);
  return writer.complete ? std::optional(text) : std::nullopt;
}
