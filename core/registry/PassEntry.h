#ifndef PIPELINE_RUN_CORE_REGISTRY_PASSENTRY_H
#define PIPELINE_RUN_CORE_REGISTRY_PASSENTRY_H

#include "core/support/LLVM.h"

#include <map>
#include <optional>
#include <string>

namespace mlir {
class OpPassManager;
class Pass;
class PassRegistryEntry;
class RegisteredOperationName;
} // namespace mlir

namespace pipeline_run {

class Tool;

struct OptionInfo {
  /// `Other` has a parser of its own, which alone can judge a value.
  enum class Type { Boolean, Signed, Unsigned, Number, String, Choice, Other };

  std::string name, description;
  /// Of the value, or of each of a list's elements.
  Type type = Type::Other;
  bool isList = false;
  unsigned bits = 64;
  std::vector<std::string> choices;
  /// A tool's help doesn't show which options are lists. Where that is not
  /// known otherwise, this describes the option for when it is given a list.
  std::shared_ptr<const OptionInfo> asList;

  /// Such as "list of unsigned integers".
  std::string typeName() const;
};

/// A registered pass or pipeline, with what MLIR knows of it but doesn't show.
class PassEntry {
public:
  /// Nothing unless MLIR has a pass or pipeline of that name.
  static std::optional<PassEntry> lookup(StringRef name);
  /// The same for a tool's. `namesake` is the linked MLIR's, if it has one.
  static std::optional<PassEntry> lookup(StringRef name, Tool &tool,
                                         const PassEntry *namesake);
  /// The names of all passes and pipelines, sorted.
  static std::vector<std::string> allNames();

  StringRef name() const { return passName; }
  StringRef summary() const { return description; }
  /// Where it runs; null for this process.
  Tool *tool() const { return owner; }
  bool isPipeline() const { return pipeline; }
  /// The one op that it runs on, or nothing if it isn't tied to one.
  StringRef anchor() const;
  bool canRunOn(mlir::RegisteredOperationName op) const;

  /// Sorted by name.
  ArrayRef<OptionInfo> options() const { return optionInfos; }
  const OptionInfo *findOption(StringRef name) const;
  /// The options' defaults by name, as pipeline text writes them.
  std::map<std::string, std::string> defaults() const;

  /// Adds it to `manager`. On failure, `error` has MLIR's reason. A tool's pass
  /// always fails.
  LogicalResult addTo(mlir::OpPassManager &manager, StringRef options,
                      std::string &error) const;

private:
  PassEntry(const mlir::PassRegistryEntry &entry, bool pipeline);
  PassEntry() = default;

  StringRef passName, description;
  const mlir::PassRegistryEntry *entry = nullptr;
  Tool *owner = nullptr;
  /// For a tool with our version of MLIR, the linked pass of the same name.
  const PassEntry *linked = nullptr;
  bool pipeline = false;
  std::string anchorName;
  std::shared_ptr<mlir::Pass> sample;
  std::vector<OptionInfo> optionInfos;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REGISTRY_PASSENTRY_H
