#include "cli/Command.h"

#include "core/authoring/Starter.h"
#include "core/support/Files.h"

#include "llvm/Support/FileSystem.h"

using namespace pipeline_run;

namespace {
class NewCommand : public Command {
public:
  void declare(CLI::App &app) override {
    app.add_option("FILE", path,
                   "The recipe to create: YAML, or JSON if FILE ends in .json")
        ->required()
        ->type_name("");
  }

  ExitStatus run(CommandContext &context) override {
    if (llvm::sys::fs::exists(path)) {
      context.diagnostics.error("'" + path + "' already exists")
          .note("choose another name, or remove it first");
      return ExitStatus::Failed;
    }
    LogicalResult written =
        printToFile(path, context.diagnostics,
                    [&](raw_ostream &os) { printStarter(path, os); });
    return succeeded(written) ? ExitStatus::Done : ExitStatus::Failed;
  }

private:
  std::string path;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeNewCommand() {
  return std::make_unique<NewCommand>();
}
