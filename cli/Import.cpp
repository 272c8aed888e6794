#include "cli/Command.h"

#include "core/authoring/import/Import.h"

#include "llvm/Support/Path.h"

using namespace pipeline_run;

namespace {
class ImportCommand : public Command {
public:
  /// The text may be a command line with flags of its own. Ours stand before
  /// it, or after it if it is a single word.
  void takeOwnArguments(std::vector<std::string> &arguments) override {
    auto isOurs = [](StringRef word) {
      return llvm::is_contained(
          {"-h", "--help", "--version", "--strict", "-q", "-v", "--"}, word);
    };
    std::vector<std::string> ours;
    for (size_t i = 0; i < arguments.size(); ++i) {
      StringRef flag = StringRef(arguments[i]).split('=').first;
      bool isOutput =
          flag == "-o" && words.size() <= 1 &&
          !(words.size() == 1 && StringRef(words[0]).ends_with("-opt") &&
            !PassEntry::lookup(words[0]));
      if (isOutput ||
          llvm::is_contained({"--rule", "--tool", "--tool-arg", "--contracts"},
                             flag)) {
        size_t count = flag == arguments[i] && i + 1 < arguments.size() ? 2 : 1;
        llvm::append_range(ours, ArrayRef(arguments).slice(i, count));
        i += count - 1;
      } else if (arguments[i] != "--") {
        (isOurs(arguments[i]) ? ours : words).push_back(arguments[i]);
      }
    }
    arguments = std::move(ours);
  }

  void declare(CLI::App &app) override {
    app.add_option("TEXT", "MLIR pipeline text, an mlir-opt command line, or a "
                           "script, Makefile, lit test or reproducer");
    app.add_option("--rule", options.rule,
                   "In a Makefile, import the rules that make this target")
        ->type_name("TARGET");
    output.declare(app, /*hasFormats=*/false);
  }

  ExitStatus run(CommandContext &context) override {
    options.folder = llvm::sys::path::parent_path(output.path);
    std::optional<std::string> recipe =
        importRecipe(words, options, context.invocation);
    if (recipe)
      return output.write(context, [&](raw_ostream &os) { os << *recipe; });
    return namesFileToImport(words) ? statusForUnusable(words.front())
                                    : ExitStatus::Misuse;
  }

private:
  std::vector<std::string> words;
  ImportOptions options;
  OutputFlags output;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeImportCommand() {
  return std::make_unique<ImportCommand>();
}
