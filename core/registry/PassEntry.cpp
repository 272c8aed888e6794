// MLIR keeps a pass's options private, but they are `llvm::cl` options, and
// RTTI tells their types. Reading them at run time covers pipelines and plugins
// too, and can't disagree with the MLIR that is linked.

#include "core/registry/PassEntry.h"

#include "core/recipe/PipelineText.h"
#include "core/tool/Tool.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <mutex>

using namespace pipeline_run;
using mlir::detail::PassOptions;
namespace cl = llvm::cl;

namespace {
using OptionsVisitor = function_ref<void(const PassOptions &)>;
void visitOptions(const mlir::PassRegistryEntry &entry, OptionsVisitor visit);

/// An explicit instantiation may name a private member.
template <auto Handler>
struct OptionsAccess {
  friend void visitOptions(const mlir::PassRegistryEntry &entry,
                           OptionsVisitor visit) {
    (entry.*Handler)(visit);
  }
};
template struct OptionsAccess<&mlir::PassRegistryEntry::optHandler>;

struct ScheduleAccess : mlir::Pass {
  static constexpr bool (Pass::*canSchedule)(
      mlir::RegisteredOperationName) const = &ScheduleAccess::canScheduleOn;
};
} // namespace

/// An enum option lists its values only while it has no name of its own.
static std::vector<std::string> choicesOf(cl::Option &option) {
  llvm::SaveAndRestore nameless(option.ArgStr, StringRef());
  SmallVector<StringRef> names;
  option.getExtraOptionNames(names);
  return {names.begin(), names.end()};
}

template <typename T>
static bool recognize(cl::Option &option, OptionInfo::Type type,
                      OptionInfo &info) {
  if (!dynamic_cast<cl::opt_storage<T, false, std::is_class_v<T>> *>(&option) &&
      !dynamic_cast<cl::list_storage<T, bool> *>(&option))
    return false;
  info.type = type;
  info.bits = sizeof(T) * CHAR_BIT;
  return true;
}

template <typename... Ts>
static void recognizeAny(cl::Option &option, OptionInfo::Type type,
                         OptionInfo &info) {
  (void)(recognize<Ts>(option, type, info) || ...);
}

static OptionInfo describe(cl::Option &option) {
  using Type = OptionInfo::Type;
  OptionInfo info{option.ArgStr.str(), option.HelpStr.trim().str()};
  info.isList = option.getNumOccurrencesFlag() == cl::ZeroOrMore;
  recognizeAny<bool>(option, Type::Boolean, info);
  recognizeAny<int, long, long long>(option, Type::Signed, info);
  recognizeAny<unsigned, unsigned long, unsigned long long>(
      option, Type::Unsigned, info);
  recognizeAny<float, double>(option, Type::Number, info);
  recognizeAny<std::string>(option, Type::String, info);
  info.choices = choicesOf(option);
  if (!info.choices.empty())
    info.type = Type::Choice;
  return info;
}

std::string OptionInfo::typeName() const {
  static constexpr StringRef names[] = {
      "boolean", "integer", "unsigned integer", "number", "string",
      "choice",  "value"};
  StringRef name = names[llvm::to_underlying(type)];
  return isList ? ("list of " + name + "s").str() : name.str();
}

PassEntry::PassEntry(const mlir::PassRegistryEntry &entry, bool pipeline)
    : passName(entry.getPassArgument()),
      description(entry.getPassDescription().trim()), entry(&entry),
      pipeline(pipeline) {
  visitOptions(entry, [&](const PassOptions &options) {
    // Only a C-style cast reaches a protected base.
    for (const auto &option : ((const cl::SubCommand &)options).OptionsMap)
      if (!llvm::is_contained(option.second->Subs, &cl::SubCommand::getAll()))
        optionInfos.push_back(describe(*option.second));
  });
  llvm::sort(optionInfos, [](const OptionInfo &a, const OptionInfo &b) {
    return a.name < b.name;
  });

  auto manager = std::make_shared<mlir::OpPassManager>(
      pipeline ? "builtin.module" : "any",
      mlir::OpPassManager::Nesting::Implicit);
  std::string ignored;
  (void)addTo(*manager, "", ignored);
  if (!pipeline) {
    sample = {manager, &*manager->begin()};
    anchorName = sample->getOpName().value_or("");
  } else if (llvm::any_of(*manager, [](mlir::Pass &pass) {
               return pass.getOpName() || pass.getArgument().empty();
             })) {
    // It holds module passes, or nests passes as only a module's children can.
    anchorName = "builtin.module";
  }
}

std::optional<PassEntry> PassEntry::lookup(StringRef name) {
  if (const auto *pipeline = mlir::PassPipelineInfo::lookup(name))
    return PassEntry(*pipeline, /*pipeline=*/true);
  if (const auto *pass = mlir::PassInfo::lookup(name))
    return PassEntry(*pass, /*pipeline=*/false);
  return std::nullopt;
}

static OptionInfo describe(const ToolHelp::Option &option,
                           const OptionInfo *namesake) {
  using Type = OptionInfo::Type;
  OptionInfo info{option.name, option.description};
  info.choices = option.choices;
  info.type = llvm::StringSwitch<Type>(option.type)
                  .Case("", Type::Boolean)
                  .Cases({"int", "long"}, Type::Signed)
                  .Cases({"uint", "ulong"}, Type::Unsigned)
                  .Case("number", Type::Number)
                  .Case("string", Type::String)
                  .Default(Type::Other);
  if (!info.choices.empty())
    info.type = Type::Choice;
  if (option.type == "int" || option.type == "uint")
    info.bits = 32;
  if (namesake && namesake->type == info.type) {
    info.isList = namesake->isList;
  } else {
    auto list = std::make_shared<OptionInfo>(info);
    list->isList = true;
    info.asList = std::move(list);
  }
  return info;
}

std::optional<PassEntry> PassEntry::lookup(StringRef name, Tool &tool,
                                           const PassEntry *namesake) {
  auto found = tool.help().passes.find(name);
  if (found == tool.help().passes.end())
    return std::nullopt;
  PassEntry pass;
  pass.passName = found->first;
  pass.description = found->second.summary;
  pass.owner = &tool;
  pass.linked = tool.hasOurVersion() ? namesake : nullptr;
  pass.pipeline = found->second.isPipeline;
  for (const ToolHelp::Option &option : found->second.options)
    pass.optionInfos.push_back(describe(
        option, namesake ? namesake->findOption(option.name) : nullptr));
  return pass;
}

std::vector<std::string> PassEntry::allNames() {
  // The parser behind this flag is MLIR's only list of its registry.
  static std::mutex flagTable;
  std::scoped_lock lock(flagTable);
  StringRef flag = "pipeline-run-pass-names";
  mlir::PassNameCLParser parser(flag, "");
  cl::Option *option = cl::getRegisteredOptions()[flag];
  std::vector<std::string> names = choicesOf(*option);
  option->removeArgument();
  llvm::sort(names);
  return names;
}

StringRef PassEntry::anchor() const {
  if (!owner)
    return anchorName;
  StringRef op = owner->nestingOf(passName, "builtin.module");
  return op == "any" ? "" : op;
}

bool PassEntry::canRunOn(mlir::RegisteredOperationName op) const {
  if (owner)
    return owner->nestingOf(passName, op.getStringRef()).empty();
  if (sample)
    return (*sample.*ScheduleAccess::canSchedule)(op);
  return anchorName.empty() || op.getStringRef() == anchorName;
}

const OptionInfo *PassEntry::findOption(StringRef name) const {
  auto found = llvm::find_if(optionInfos, [&](const OptionInfo &option) {
    return option.name == name;
  });
  return found == optionInfos.end() ? nullptr : &*found;
}

/// Sets an enum option to the one of `choices` that it holds, or to the last if
/// it holds none, as one without a default may not. Returns which was the case.
///
/// LLVM tells this only to standard output. But whatever the enum's type, its
/// value lies right behind the base class, so each choice can be compared.
static bool settleOnChoice(cl::Option &option, ArrayRef<std::string> choices) {
  auto readValue = [&] {
    uint64_t word = 0;
    std::memcpy(&word, reinterpret_cast<char *>(&option) + sizeof option,
                sizeof word);
    return word;
  };
  uint64_t initial = readValue();
  return llvm::any_of(choices, [&](StringRef choice) {
    cl::ProvidePositionalOption(&option, choice, 0);
    return readValue() == initial;
  });
}

std::map<std::string, std::string> PassEntry::defaults() const {
  // A tool's help shows none.
  if (owner)
    return linked ? linked->defaults() : std::map<std::string, std::string>();
  Node printed = Node::scalar("");
  llvm::raw_string_ostream os(printed.text);
  SmallVector<StringRef> withoutDefault;
  visitOptions(*entry, [&](const PassOptions &options) {
    // MLIR crashes when it prints an enum that holds none of its choices.
    for (const OptionInfo &info : optionInfos) {
      cl::Option *option =
          ((const cl::SubCommand &)options).OptionsMap.lookup(info.name);
      if (!info.choices.empty() && !info.isList &&
          !settleOnChoice(*option, info.choices))
        withoutDefault.push_back(info.name);
    }
    options.print(os);
  });

  std::map<std::string, std::string> values;
  Diagnostics ignored(llvm::nulls());
  if (std::optional<Node> options =
          parseOptionsText(printed, 1, printed.text.size() - 1, ignored))
    for (const Node::Entry &option : options->entries)
      if (findOption(option.key) && !option.value.text.empty() &&
          !llvm::is_contained(withoutDefault, option.key))
        values[option.key] = option.value.text;
  return values;
}

LogicalResult PassEntry::addTo(mlir::OpPassManager &manager, StringRef options,
                               std::string &error) const {
  if (owner) {
    error = "it is a pass of " + owner->program().str();
    return failure();
  }
  return entry->addToPipeline(manager, options, [&](const Twine &message) {
    error += StringRef(message.str()).trim();
    return failure();
  });
}
