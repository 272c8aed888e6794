#include "core/registry/Registry.h"

#include "core/recipe/BuiltIn.h"
#include "core/registry/ContractFile.h"
#include "core/support/Text.h"

#include "mlir/IR/Dialect.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

Registry::Registry(const mlir::DialectRegistry &dialects)
    : dialectRegistry(dialects) {}

Registry::~Registry() = default;

const PassEntry *Registry::findPass(StringRef name) {
  std::scoped_lock lock(mutex);
  if (auto known = passes.find(name); known != passes.end())
    return &known->second;
  std::optional<PassEntry> entry = PassEntry::lookup(name);
  return entry ? &passes.try_emplace(name, std::move(*entry)).first->second
               : nullptr;
}

ArrayRef<std::string> Registry::passNames() {
  std::scoped_lock lock(mutex);
  if (sortedPassNames.empty())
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

ContractPtr Registry::findContract(StringRef pass) {
  std::scoped_lock lock(mutex);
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
  indexContracts();
  return contractOrder;
}

std::vector<std::string> Registry::dialectNames() const {
  auto names = dialectRegistry.getDialectNames();
  return {names.begin(), names.end()};
}

bool Registry::hasDialect(StringRef name) const {
  return static_cast<bool>(dialectRegistry.getDialectAllocator(name));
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
  // Loading a dialect may add interfaces to the ops of another.
  std::scoped_lock lock(mutex);
  return pass.canRunOn(*findOp(op));
}

bool Registry::allowsOp(StringRef name) {
  std::scoped_lock lock(mutex);
  mlir::Dialect *dialect = loadDialectOf(name);
  return dialect && (dialect->allowsUnknownOperations() || findOp(name));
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
