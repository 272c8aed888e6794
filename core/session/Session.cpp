#include "core/session/Session.h"

#include "core/ir/Workers.h"
#include "core/plan/Names.h"
#include "core/recipe/Yaml.h"
#include "core/support/Cache.h"
#include "core/tool/Tool.h"

using namespace pipeline_run;

Session::Session(const mlir::DialectRegistry &dialects,
                 const SessionOptions &options)
    : passRegistry(dialects) {
  if (options.threads != 1)
    pool = createWorkers(options.threads, options.prepareWorker);
}

Session::~Session() = default;

void Session::addTool(const ToolCommand &command) {
  passRegistry.addTool(std::make_unique<Tool>(command));
}

LogicalResult Session::loadContracts(const SourcePtr &file,
                                     Diagnostics &diagnostics) {
  unsigned errorsBefore = diagnostics.errorCount();
  std::optional<Node> root = parseYaml(file, diagnostics);
  if (!root || failed(expectMap(*root, "a file of contracts", diagnostics)))
    return failure();
  if (const Node *version = root->find("version");
      version && version->asInteger() != contractFileVersion)
    return diagnostics
        .error(version->place, "this pipeline-run reads contracts of version " +
                                   Twine(contractFileVersion) + ", not " +
                                   version->str())
        .note(version->asInteger() > contractFileVersion
                  ? "upgrade pipeline-run"
                  : "write 'version: 1'");
  // A recipe that holds contracts, for others to include, serves too.
  const Node *inRecipe = root->find("contracts");
  if (inRecipe && failed(expectMap(*inRecipe, "'contracts'", diagnostics)))
    return failure();
  if (!inRecipe && root->find("pipeline"))
    return diagnostics
        .error("'" + file->name() + "' is a recipe, and holds no contracts")
        .note("`pipeline-run learn` writes a file for --contracts");

  for (const Node::Entry &entry : (inRecipe ? *inRecipe : *root).entries) {
    if (entry.key == "version")
      continue;
    ContractPtr contract = readContract(entry.value, diagnostics);
    // The names in a learned one were seen in real IR.
    if (!contract->advisory)
      NameChecker(registry(), /*allowUnregistered=*/false, diagnostics)
          .checkContract(entry, *contract);
    passRegistry.addContract(entry.key, std::move(contract));
  }
  return success(diagnostics.errorCount() == errorsBefore);
}

void Session::useCache(StringRef folder, uint64_t maxBytes, StringRef flags) {
  std::string setting = flags.str();
  for (const Tool *tool : passRegistry.tools())
    if (tool->problem().empty())
      setting += "\ntool " + tool->name().str() + "\n" + tool->identity();
  results = std::make_unique<Cache>(folder, maxBytes, setting);
}
