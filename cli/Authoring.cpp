// `import` and `new`: the commands that write a recipe.

#include "cli/Command.h"

#include "core/plan/Import.h"
#include "core/recipe/BuiltIn.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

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
      if (arguments[i] == "-o" && words.size() <= 1 &&
          i + 1 < arguments.size() &&
          !(words.size() == 1 && StringRef(words[0]).ends_with("-opt") &&
            !PassEntry::lookup(words[0]))) {
        llvm::append_range(ours, ArrayRef(arguments).slice(i++, 2));
      } else if (arguments[i] != "--") {
        (isOurs(arguments[i]) ? ours : words).push_back(arguments[i]);
      }
    }
    arguments = std::move(ours);
  }

  void declare(CLI::App &app) override {
    app.add_option("TEXT", "MLIR pipeline text, an mlir-opt command line, or a "
                           "file that holds one or a reproducer");
    output.declare(app, /*hasFormats=*/false);
  }

  ExitStatus run(Tool &tool) override {
    std::optional<std::string> recipe =
        importRecipe(words, tool.registry, tool.diagnostics);
    return recipe ? output.write(tool, [&](raw_ostream &os) { os << *recipe; })
                  : ExitStatus::Misuse;
  }

private:
  std::vector<std::string> words;
  OutputFlags output;
};

class NewCommand : public Command {
public:
  void declare(CLI::App &app) override {
    app.add_option("FILE", path, "The recipe to create")
        ->required()
        ->type_name("");
  }

  ExitStatus run(Tool &tool) override {
    if (llvm::sys::fs::exists(path)) {
      tool.diagnostics.error("'" + path + "' already exists")
          .note("choose another name, or remove it first");
      return ExitStatus::Failed;
    }
    std::string reference =
        shellQuote(namesRecipeFile(path) ? path : "./" + path);
    if (StringRef(reference).contains('\n'))
      reference = "FILE";
    SourcePtr starter = builtInFile("templates/starter.yaml");
    std::string text = llvm::join(llvm::split(starter->text(), "THIS_FILE"),
                                  validUTF8(reference));
    return succeeded(writeFile(path, tool.diagnostics, text))
               ? ExitStatus::Done
               : ExitStatus::Failed;
  }

private:
  std::string path;
};
} // namespace

std::unique_ptr<Command> pipeline_run::makeImportCommand() {
  return std::make_unique<ImportCommand>();
}
std::unique_ptr<Command> pipeline_run::makeNewCommand() {
  return std::make_unique<NewCommand>();
}
