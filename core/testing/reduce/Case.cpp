#include "core/testing/reduce/Case.h"

#include "core/plan/Printing.h"
#include "core/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace pipeline_run::reduction {

/// Steps keep their numbers, so the name stays as others are dropped.
static std::string getSchedulePath(const Step &step, StringRef folder) {
  return resolvePath(folder,
                     "schedule-" + std::to_string(step.number) + ".mlir");
}

static std::string toYamlList(ArrayRef<std::string> items) {
  return "[" + llvm::join(llvm::map_range(items, quoteYaml), ", ") + "]";
}

std::string Case::toRecipe(StringRef folder) const {
  std::vector<Step> relocated = steps;
  for (Step &step : relocated)
    if (step.schedule)
      step.schedule = std::make_shared<Source>(getSchedulePath(step, folder),
                                               "", Source::Origin::File);
  std::string yaml = toYaml(relocated);
  if (target && target->only)
    yaml += "target: " + toYamlList(toStrings(*target->only)) + "\n";
  return yaml;
}

LogicalResult Case::save(StringRef folder, StringRef description,
                         std::optional<double> tolerance,
                         Diagnostics &diagnostics) const {
  std::string recipe =
      "description: " + quoteYaml(description) + "\n" + toRecipe("");
  llvm::raw_string_ostream os(recipe);
  if (!entry.empty())
    os << "tests:\n"
       << "  - name: keeps the results\n"
       << "    input: input.mlir\n"
       << "    expect:\n"
       << "      run:\n"
       << "        entry: " << quoteYaml(entry) << '\n'
       << "        args: " << toYamlList(arguments) << '\n'
       << "        same-as-input: true\n";
  if (tolerance)
    os << llvm::format("        tolerance: %g\n", *tolerance);
  return success(succeeded(writeSchedules(folder, diagnostics)) &&
                 succeeded(writeFile(resolvePath(folder, "input.mlir"),
                                     diagnostics, ir)) &&
                 succeeded(writeFile(resolvePath(folder, "recipe.yaml"),
                                     diagnostics, recipe)));
}

std::vector<std::string> Case::getSchedulePaths(StringRef folder) const {
  std::vector<std::string> paths;
  for (const Step &step : steps)
    if (step.schedule &&
        !llvm::is_contained(paths, getSchedulePath(step, folder)))
      paths.push_back(getSchedulePath(step, folder));
  return paths;
}

LogicalResult Case::writeSchedules(StringRef folder,
                                   Diagnostics &diagnostics) const {
  for (const Step &step : steps)
    if (step.schedule && failed(writeFile(getSchedulePath(step, folder),
                                          diagnostics, step.schedule->text())))
      return failure();
  return success();
}

Size::Size(mlir::ModuleOp module, const Case &printed)
    : text(printed.ir + llvm::join(printed.arguments, " ")) {
  module.walk([&](mlir::Operation *op) {
    ++ops;
    nonConstants += !op->hasTrait<mlir::OpTrait::ConstantLike>() &&
                    !(llvm::isa<mlir::UnrealizedConversionCastOp>(op) &&
                      op->getNumOperands() == 0);
    values += op->getNumOperands() + op->getNumResults();
  });
  module.walk([&](mlir::Block *block) { values += block->getNumArguments(); });
}

bool Size::operator<(const Size &other) const {
  auto key = [](const Size &size) {
    return std::tuple(size.nonConstants, size.ops, size.values,
                      size.text.size(), std::string_view(size.text));
  };
  return key(*this) < key(other);
}

} // namespace pipeline_run::reduction
