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

struct OptionInfo {
  /// `Other` has a parser of its own, which alone can judge a value.
  enum class Type { Boolean, Signed, Unsigned, Number, String, Choice, Other };

  std::string name, description;
  /// Of the value, or of each of a list's elements.
  Type type = Type::Other;
  bool isList = false;
  unsigned bits = 64;
  std::vector<std::string> choices;

  /// Such as "list of unsigned integers".
  std::string typeName() const;
};

/// A registered pass or pipeline, with what MLIR knows of it but doesn't show.
class PassEntry {
public:
  /// Nothing unless MLIR has a pass or pipeline of that name.
  static std::optional<PassEntry> lookup(StringRef name);
  /// The names of all passes and pipelines, sorted.
  static std::vector<std::string> allNames();

  StringRef name() const;
  StringRef summary() const;
  bool isPipeline() const { return pipeline; }
  /// The one op that it runs on, or nothing if it isn't tied to one.
  StringRef anchor() const { return anchorName; }
  bool canRunOn(mlir::RegisteredOperationName op) const;

  /// Sorted by name.
  ArrayRef<OptionInfo> options() const { return optionInfos; }
  const OptionInfo *findOption(StringRef name) const;
  /// The options' defaults by name, as pipeline text writes them.
  std::map<std::string, std::string> defaults() const;

  /// Adds it to `manager`. On failure, `error` has MLIR's reason.
  LogicalResult addTo(mlir::OpPassManager &manager, StringRef options,
                      std::string &error) const;

private:
  PassEntry(const mlir::PassRegistryEntry &entry, bool pipeline);

  const mlir::PassRegistryEntry *entry;
  bool pipeline;
  std::string anchorName;
  std::shared_ptr<mlir::Pass> sample;
  std::vector<OptionInfo> optionInfos;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REGISTRY_PASSENTRY_H
