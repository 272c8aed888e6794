#include "core/recipe/Lighthouse.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

/// Reads `FILE.mlir[seq=NAME]{options}`. Only a Python schedule, which the
/// planner refuses, has a use for other arguments or for options.
static void splitTransformArguments(StepSyntax &step,
                                    Diagnostics &diagnostics) {
  std::string written = step.name.text;
  constexpr StringRef extension = ".mlir";
  size_t end = StringRef(written).rfind(extension);
  if (end == StringRef::npos)
    return;
  end += extension.size();
  StringRef rest = StringRef(written).drop_front(end).trim();
  if (!rest.starts_with("[") && !rest.starts_with("{"))
    return;
  step.name.text.resize(end);

  auto ignore = [&](StringRef what) {
    diagnostics.warning(step.name.place,
                        "'" + what + "' has no effect on an MLIR schedule");
  };
  if (rest.consume_front("[")) {
    StringRef arguments;
    std::tie(arguments, rest) = rest.split(']');
    for (StringRef argument : llvm::split(arguments, ',')) {
      argument = argument.trim();
      if (argument.consume_front("seq="))
        step.argument = Node::scalar(argument, step.name.place);
      else if (!argument.empty())
        ignore(argument);
    }
  }
  if (!rest.trim("{} ").empty())
    ignore(rest.trim());
}

/// Makes `[4,8]` the same as `4,8`, which is a list where a pass wants one.
static void unbracket(Node &value) {
  StringRef text = value.text;
  if (!value.alsoList || !text.consume_front("[") || !text.consume_back("]"))
    return;
  value.items.clear();
  for (StringRef item : llvm::split(text, ','))
    if (!item.trim().empty())
      value.items.push_back(Node::scalar(item.trim(), value.place));
  value.text = text.str();
}

std::vector<StepSyntax>
pipeline_run::readDescriptorSteps(const Node &pipeline,
                                  Diagnostics &diagnostics) {
  Node written = pipeline;
  std::erase_if(written.items, [&](const Node &item) {
    if (item.find("bundle"))
      diagnostics
          .error(item.place,
                 "a bundle is defined in Lighthouse's Python, which a recipe "
                 "cannot run")
          .note("include the descriptor of the same passes instead");
    return item.find("bundle");
  });
  for (Node &item : written.items)
    for (Node::Entry &entry : item.entries)
      if (entry.key == "schedule" && !item.find("transform"))
        entry.key = "transform";

  std::vector<StepSyntax> steps = readSteps(written, diagnostics);
  for (StepSyntax &step : steps) {
    if (step.kind == StepSyntax::Kind::Transform)
      splitTransformArguments(step, diagnostics);
    if (step.kind == StepSyntax::Kind::Include)
      for (Node::Entry &variable : step.argument.entries)
        unbracket(variable.value);
  }
  return steps;
}
