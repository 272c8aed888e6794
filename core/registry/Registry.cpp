#include "core/registry/Registry.h"

#include "core/recipe/BuiltIn.h"
#include "core/registry/ContractFile.h"
#include "core/support/Text.h"
#include "core/tool/Tool.h"

#include "mlir/IR/Dialect.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

Registry::Registry(const mlir::DialectRegistry &dialects)
    : dialectRegistry(dialects) {}

Registry::~Registry() = default;

void Registry::addTool(std::unique_ptr<Tool> tool) {
  auto registry = std::make_unique<Registry>(dialectRegistry);
  registry->parent = this;
  registry->ownTool = std::move(tool);
  auto position = registry->tool()->name().empty() ? toolRegistries.begin()
                                                   : toolRegistries.end();
  toolRegistries.insert(position, std::move(registry));
}

Registry *Registry::findTool(StringRef name) {
  for (const std::unique_ptr<Registry> &registry : engine().toolRegistries)
    if (registry->tool()->name() == name)
      return registry.get();
  return nullptr;
}

Registry &Registry::ownerOf(StringRef pass) {
  if (findPass(pass))
    return *this;
  for (const std::unique_ptr<Registry> &registry : engine().toolRegistries)
    if (registry->findPass(pass))
      return *registry;
  return engine().findPass(pass) ? engine() : *this;
}

std::vector<Tool *> Registry::tools() const {
  std::vector<Tool *> all;
  all.reserve((parent ? parent : this)->toolRegistries.size());
  for (const auto &registry : (parent ? parent : this)->toolRegistries)
    all.push_back(registry->tool());
  return all;
}

const PassEntry *Registry::findPass(StringRef name) {
  std::scoped_lock lock(mutex);
  if (auto known = passes.find(name); known != passes.end())
    return &known->second;
  std::optional<PassEntry> entry =
      ownTool ? PassEntry::lookup(name, *ownTool, parent->findPass(name))
              : PassEntry::lookup(name);
  return entry ? &passes.try_emplace(name, std::move(*entry)).first->second
               : nullptr;
}

ArrayRef<std::string> Registry::passNames() {
  std::scoped_lock lock(mutex);
  if (sortedPassNames.empty() && ownTool)
    llvm::append_range(sortedPassNames,
                       llvm::make_first_range(ownTool->help().passes));
  else if (sortedPassNames.empty())
    sortedPassNames = PassEntry::allNames();
  return sortedPassNames;
}

/// Each contract starts with its pass's name in the first column, so they can
/// be found without parsing those that a run doesn't use.
void Registry::indexContracts() {
  if (!contracts.empty())
    return;
  for (const std::string &path : builtInFilesIn("contracts/")) {
    SourcePtr source = builtInFile(path);
    StringRef text = source->text();
    ContractSlot *previous = nullptr;
    for (StringRef line : llvm::split(text, '\n')) {
      if (line.empty() || !llvm::isAlpha(line[0]))
        continue;
      size_t offset = line.data() - text.data();
      if (previous)
        previous->end = offset;
      auto [slot, isNew] = contracts.try_emplace(
          line.split(':').first, ContractSlot{source, offset, text.size()});
      assert(isNew && "a pass has two built-in contracts");
      previous = &slot->second;
      contractOrder.push_back(slot->getKey().str());
    }
  }
}

void Registry::addContract(StringRef pass, ContractPtr contract) {
  // No file can switch off the guard against host access.
  if (ContractPtr earlier = findContract(pass)) {
    auto guarded = std::make_shared<Contract>(*contract);
    guarded->hostAccess |= earlier->hostAccess;
    guarded->runsPasses |= earlier->runsPasses;
    contract = std::move(guarded);
  } else {
    contractOrder.push_back(pass.str());
  }
  contracts[pass] = {nullptr, 0, 0, std::move(contract)};
}

bool Registry::isLoaded(StringRef pass) {
  std::scoped_lock lock(mutex);
  return !contracts.lookup(pass).source;
}

/// The built-in contracts describe MLIR 22. For another version they are a
/// guess, which must not refuse a step or the value of an option.
ContractPtr Registry::findContractForTool(StringRef pass) {
  ContractPtr contract = parent->findContract(pass);
  if (!contract || ownTool->hasOurVersion() || parent->isLoaded(pass))
    return contract;
  if (!findPass(pass))
    return nullptr;
  ContractPtr &known = contracts[pass].contract;
  if (!known) {
    auto guess = std::make_shared<Contract>(*contract);
    guess->advisory = true;
    guess->needsSymbolTable = false;
    std::erase_if(guess->options, [](const auto &option) {
      return option.second.names != OptionRule::Names::File;
    });
    known = std::move(guess);
  }
  return known;
}

ContractPtr Registry::findContract(StringRef pass) {
  std::scoped_lock lock(mutex);
  if (ownTool)
    return findContractForTool(pass);
  indexContracts();
  auto found = contracts.find(pass);
  if (found == contracts.end())
    return nullptr;
  ContractSlot &slot = found->second;
  if (!slot.contract) {
    Diagnostics diagnostics(llvm::errs());
    slot.contract = readContract(
        parseBuiltInContract(slot.source->text().slice(slot.begin, slot.end)),
        diagnostics);
    assert(diagnostics.errorCount() == 0 && "a built-in contract is invalid");
  }
  return slot.contract;
}

ArrayRef<std::string> Registry::contractNames() {
  std::scoped_lock lock(mutex);
  if (!ownTool)
    indexContracts();
  else if (contractOrder.empty())
    llvm::copy_if(parent->contractNames(), std::back_inserter(contractOrder),
                  [&](StringRef name) { return findPass(name); });
  return contractOrder;
}

std::vector<std::string> Registry::dialectNames() const {
  auto linked = dialectRegistry.getDialectNames();
  std::vector<std::string> names(linked.begin(), linked.end());
  for (const Tool *tool : tools())
    for (const std::string &dialect : tool->help().dialects)
      if (!llvm::is_contained(names, dialect))
        names.push_back(dialect);
  return names;
}

/// Some drivers don't list their dialects.
static bool mayHaveDialect(const Tool &tool, StringRef name) {
  ArrayRef<std::string> listed = tool.help().dialects;
  return listed.empty() || llvm::is_contained(listed, name);
}

bool Registry::hasDialect(StringRef name) const {
  return dialectRegistry.getDialectAllocator(name) ||
         llvm::any_of(tools(), [&](const Tool *tool) {
           return mayHaveDialect(*tool, name);
         });
}

bool Registry::mayBeToolsOp(StringRef name) {
  StringRef dialect = name.split('.').first;
  return name.contains('.') && llvm::any_of(tools(), [&](const Tool *tool) {
           return mayHaveDialect(*tool, dialect) &&
                  (!tool->hasOurVersion() ||
                   !dialectRegistry.getDialectAllocator(dialect) ||
                   nearestOp(name).empty());
         });
}

mlir::Dialect *Registry::loadDialectOf(StringRef op) {
  if (!scratch)
    scratch = std::make_unique<mlir::MLIRContext>(
        dialectRegistry, mlir::MLIRContext::Threading::DISABLED);
  return scratch->getOrLoadDialect(op.split('.').first);
}

std::optional<mlir::RegisteredOperationName> Registry::findOp(StringRef name) {
  std::scoped_lock lock(mutex);
  loadDialectOf(name);
  return mlir::RegisteredOperationName::lookup(name, scratch.get());
}

bool Registry::canRunOn(const PassEntry &pass, StringRef op) {
  // Spares the tool a probe for each op of an input.
  if (pass.tool() && !pass.anchor().empty())
    return pass.anchor() == op;
  // Loading a dialect may add interfaces to the ops of another.
  std::scoped_lock lock(mutex);
  return pass.canRunOn(*findOp(op));
}

bool Registry::allowsOp(StringRef name) {
  std::scoped_lock lock(mutex);
  mlir::Dialect *dialect = loadDialectOf(name);
  return (dialect && (dialect->allowsUnknownOperations() || findOp(name))) ||
         mayBeToolsOp(name);
}

std::string Registry::nearestOp(StringRef typo) {
  std::scoped_lock lock(mutex);
  // An op may have moved to a dialect of its own name, as `builtin.func` did.
  auto [dialect, mnemonic] =
      typo.contains('.') ? typo.split('.') : std::pair{typo, typo};
  std::string nearDialect = nearestName(dialect, dialectNames());
  for (const std::string &owner :
       {nearDialect, mnemonic.str(), std::string("builtin")})
    if (std::string name = owner + "." + mnemonic.str(); findOp(name))
      return name;

  std::vector<std::string> names;
  for (mlir::RegisteredOperationName op : scratch->getRegisteredOperations())
    if (op.getDialectNamespace() == nearDialect)
      names.push_back(op.getStringRef().str());
  return nearestName(nearDialect + "." + mnemonic.str(), names);
}
