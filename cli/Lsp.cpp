#include "cli/Command.h"

#include "core/authoring/lsp/Server.h"

using namespace pipeline_run;

namespace {
class LspCommand : public Command {
public:
  void declare(CLI::App &app) override {
    flags.declare(app);
    app.add_flag("--stdio")->description(
        "Has no effect, but some editors pass it to every server");
  }

  ExitStatus run(CommandContext &context) override {
    if (failed(flags.resolve(context)))
      return ExitStatus::Misuse;
    // No pass runs, so there is nothing to guard against.
    flags.options.allowHostAccess = true;
    return succeeded(serveLanguage(
               stdin, llvm::outs(),
               {context.session, flags.options, flags.includeFolders},
               context.invocation.options.program))
               ? ExitStatus::Done
               : ExitStatus::Failed;
  }

private:
  PlanFlags flags;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeLspCommand() {
  return std::make_unique<LspCommand>();
}
