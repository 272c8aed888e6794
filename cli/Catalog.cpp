// `list`, `describe` and `schema`: the commands that show the registry.

#include "cli/Command.h"

#include "core/authoring/Catalog.h"
#include "core/plan/Names.h"
#include "core/recipe/BuiltIn.h"
#include "core/support/Text.h"

using namespace pipeline_run;

namespace {
class ListCommand : public Command {
public:
  void declare(CLI::App &app) override {
    app.add_option("WHAT", what, "List only these")
        ->check(CLI::IsMember({"passes", "recipes"}))
        ->type_name("");
    app.add_option("--grep", filter,
                   "Only those whose name or summary holds TEXT");
    output.declare(app);
  }

  ExitStatus run(CommandContext &context) override {
    if (failed(requireWorkingTools(context.invocation)))
      return ExitStatus::Misuse;
    Listing listing = what.empty()       ? Listing::Both
                      : what == "passes" ? Listing::Passes
                                         : Listing::Recipes;
    return output.write(context, [&](raw_ostream &os) {
      printList(listing, filter, output.isJson(), context.registry, os);
    });
  }

private:
  std::string what, filter;
  OutputFlags output;
};

class DescribeCommand : public Command {
public:
  void declare(CLI::App &app) override {
    app.add_option("NAME", name, "A pass, a built-in recipe or a recipe file")
        ->required()
        ->type_name("");
    output.declare(app);
  }

  ExitStatus run(CommandContext &context) override {
    if (failed(requireWorkingTools(context.invocation)))
      return ExitStatus::Misuse;
    if (const PassEntry *pass = context.registry.findPass(name))
      return output.write(context, [&](raw_ostream &os) {
        describePass(*pass, output.isJson(), context.registry, os);
      });
    if (!namesRecipeFile(name) &&
        nearestName(name, builtInRecipeNames()).empty()) {
      NameChecker(context.registry, /*allowUnregistered=*/false,
                  context.diagnostics)
          .reportUnknownPass(Node::scalar(name));
      return ExitStatus::Misuse;
    }
    std::shared_ptr<const Recipe> recipe =
        context.invocation.loader.loadRecipe(name);
    if (!recipe || recipe->hasErrors)
      return namesRecipeFile(name) ? statusForUnusable(name)
                                   : ExitStatus::Misuse;
    return output.write(context, [&](raw_ostream &os) {
      describeRecipe(*recipe, output.isJson(), os);
    });
  }

private:
  std::string name;
  OutputFlags output;
};

class SchemaCommand : public Command {
public:
  void declare(CLI::App &app) override {
    output.declare(app, /*hasFormats=*/false);
  }

  ExitStatus run(CommandContext &context) override {
    if (failed(requireWorkingTools(context.invocation)))
      return ExitStatus::Misuse;
    return output.write(
        context, [&](raw_ostream &os) { printSchema(context.registry, os); });
  }

private:
  OutputFlags output;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeListCommand() {
  return std::make_unique<ListCommand>();
}
std::unique_ptr<Command> pipeline_run::makeDescribeCommand() {
  return std::make_unique<DescribeCommand>();
}
std::unique_ptr<Command> pipeline_run::makeSchemaCommand() {
  return std::make_unique<SchemaCommand>();
}
