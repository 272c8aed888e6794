#include "core/plan/OptionSpelling.h"

#include "core/tool/Tool.h"

#include "mlir/Pass/PassOptions.h"
#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

namespace {
/// Shows how MLIR's own parser reads a spelling.
struct Probe : mlir::PassPipelineOptions<Probe> {
  Option<std::string> scalar{*this, "scalar"};
  ListOption<std::string> list{*this, "list"};
  Option<std::string> next{*this, "next"};
};
} // namespace

static bool readsBackAs(StringRef spelling, bool isList,
                        ArrayRef<std::string> values) {
  // The options after it must stay apart, even if they hold quotes.
  Probe probe;
  std::string text =
      ((isList ? "list=" : "scalar=") + spelling + " next={'a b' \"c d\"}")
          .str();
  if (failed(probe.parseFromString(text, llvm::nulls())) ||
      probe.next != "'a b' \"c d\"")
    return false;
  ArrayRef<std::string> read = isList ? ArrayRef<std::string>(*probe.list)
                                      : ArrayRef(probe.scalar.getValue());
  return llvm::equal(read, values,
                     [](StringRef a, StringRef b) { return a == b.trim(); });
}

std::optional<std::string>
pipeline_run::spellOption(const OptionInfo &option,
                          ArrayRef<std::string> values) {
  auto isPlain = [](StringRef value) {
    return !value.empty() && llvm::all_of(value, [](char c) {
      return llvm::isAlnum(c) || StringRef("_-+./:=").contains(c);
    });
  };
  if (llvm::all_of(values, isPlain))
    return option.name + "=" +
           (values.empty() ? "{}" : llvm::join(values, ","));

  for (auto [open, close] : {std::pair{'"', '"'}, {'\'', '\''}, {'{', '}'}}) {
    auto wrapped = llvm::map_range(values, [&](const std::string &value) {
      return isPlain(value) ? value : open + value + close;
    });
    std::string spelling = llvm::join(wrapped, ",");
    if (option.isList)
      spelling = ("{" + Twine(spelling) + "}").str();
    if (readsBackAs(spelling, option.isList, values))
      return option.name + "=" + spelling;
  }
  return std::nullopt;
}

bool pipeline_run::hasBalancedBraces(StringRef text) {
  int depth = 0;
  return llvm::none_of(
             text,
             [&](char c) { return (depth += (c == '{') - (c == '}')) < 0; }) &&
         depth == 0;
}

std::optional<std::string>
pipeline_run::spellOption(const OptionInfo &option,
                          ArrayRef<std::string> values, const Tool &tool) {
  std::optional<std::string> text = spellOption(option, values);
  if (!text || !hasBalancedBraces(*text) || StringRef(*text).contains('\0'))
    return std::nullopt;
  if (tool.hasOurVersion() || !StringRef(*text).starts_with(option.name + "={"))
    return text;

  // Older versions keep braces around a value, and quotes around an element.
  if (values.empty())
    return "";
  std::string bare = llvm::join(values, ",");
  if (!option.isList ||
      StringRef(bare).find_first_of(" \t\n\"'") != StringRef::npos ||
      !readsBackAs(bare, /*isList=*/true, values))
    return std::nullopt;
  return option.name + "=" + bare;
}
