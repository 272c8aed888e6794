#include "core/plan/Options.h"

#include "core/plan/OptionSpelling.h"
#include "core/support/Text.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace pipeline_run;
using Type = OptionInfo::Type;

static constexpr StringRef spacesNotCommas =
    "in pipeline text, options are separated by spaces, not commas";

namespace {
/// Checks the value of one option.
class ValueChecker {
public:
  ValueChecker(const Step &step, const OptionInfo &option, Registry &registry,
               Diagnostics &diagnostics)
      : step(step), option(option), registry(registry),
        diagnostics(diagnostics),
        rule(ruleFor(option.name, step.contract.get())) {}

  /// The value, or a list's elements, as MLIR spells them.
  FailureOr<std::vector<std::string>> check(const Node &value) {
    if (failed(checkPunctuation(value)))
      return failure();
    std::vector<std::string> texts;
    bool valid = true;
    for (const Node &element : elementsOf(value)) {
      FailureOr<std::string> text = checkElement(element);
      valid &= succeeded(text);
      texts.push_back(text.value_or(""));
    }
    if (!valid)
      return failure();
    return texts;
  }

private:
  std::string subject() const {
    return "option '" + option.name + "' of '" + step.name + "'";
  }

  Diagnostics::Builder mustBe(const Node &value, const Twine &expected) {
    return diagnostics.error(value.place, subject() + " must be " + expected +
                                              ", not " + value.str());
  }

  /// Catches the two ways in which pipeline text is commonly mispunctuated.
  LogicalResult checkPunctuation(const Node &value) {
    if (!value.alsoList)
      return success();
    for (const Node &item :
         ArrayRef(value.items).drop_front(!value.items.empty())) {
      StringRef name = StringRef(item.text).split('=').first;
      const OptionInfo *swallowed = step.pass->findOption(name);
      if (swallowed && (name != item.text || swallowed->type == Type::Boolean))
        return diagnostics
            .error(item.place, "'" + item.text + "' would be swallowed as " +
                                   (option.isList ? "a list element"
                                                  : "part of the value") +
                                   " of '" + option.name + "'")
            .note(spacesNotCommas);
    }
    StringRef text = value.text;
    if (text.starts_with("“") || text.starts_with("‘"))
      return diagnostics
          .error(value.place,
                 "this is a curly quote, which MLIR takes as part of the value")
          .note("retype it as a straight \" or '");
    if (option.isList && option.type != Type::Other &&
        text.consume_front("[") && text.consume_back("]"))
      return diagnostics
          .error(value.place, "pipeline text has no lists in square brackets")
          .note("write " + option.name + "=" + text + " or " + option.name +
                "={" + text + "}");
    return success();
  }

  std::vector<Node> elementsOf(const Node &value) const {
    if (!option.isList)
      return {value};
    std::vector<Node> elements =
        value.alsoList ? value.items : value.asList().vec();
    if (!value.isMap())
      return elements;
    elements.clear();
    for (const Node::Entry &entry : value.entries) {
      ArrayRef<Node> parts = entry.value.asList();
      if (const Node *nested = llvm::find_if_not(
              parts, [](const Node &part) { return part.isScalar(); });
          nested != parts.end())
        elements.push_back(*nested);
      else
        elements.push_back(Node::scalar(
            entry.key + "=" +
                llvm::join(
                    llvm::map_range(parts,
                                    [](const Node &part) { return part.text; }),
                    "+"),
            entry.keyPlace));
    }
    return elements;
  }

  FailureOr<std::string> checkElement(const Node &value) {
    if (failed(expectScalar(value,
                            (option.isList ? "an element of " : "") + subject(),
                            diagnostics)))
      return failure();
    switch (option.type) {
    case Type::Boolean:
      if (value.text == "0" || value.text == "1")
        return std::string(value.text == "1" ? "true" : "false");
      if (std::optional<bool> flag = expectBool(value, subject(), diagnostics))
        return std::string(*flag ? "true" : "false");
      return failure();
    case Type::Signed:
    case Type::Unsigned:
      return checkInteger(value);
    case Type::Number:
      if (double number = 0; !llvm::to_float(value.text, number))
        return LogicalResult(mustBe(value, "a number"));
      return value.text;
    case Type::Choice:
    case Type::String:
    case Type::Other:
      break;
    }
    if (failed(checkChoice(value)) || failed(checkNames(value)))
      return failure();
    return value.text;
  }

  FailureOr<std::string> checkInteger(const Node &value) {
    bool isSigned = option.type == Type::Signed;
    if (uint64_t huge = 0;
        !isSigned && option.bits == 64 && !rule.max && !rule.powerOfTwo &&
        !StringRef(value.text).getAsInteger(10, huge) && huge > INT64_MAX)
      return std::to_string(huge);

    int64_t min = rule.min.value_or(isSigned ? llvm::minIntN(option.bits) : 0);
    int64_t max = rule.max.value_or(
        llvm::maxIntN(std::min(option.bits + !isSigned, 64U)));
    std::optional<int64_t> number = value.asInteger();
    if (number && (rule.special.contains(*number) ||
                   (*number >= min && *number <= max &&
                    (!rule.powerOfTwo || llvm::isPowerOf2_64(*number)))))
      return std::to_string(*number);

    SmallVector<std::string> legal;
    for (const auto &[special, meaning] : rule.special)
      legal.push_back(std::to_string(special) + " (" + meaning + ")");
    if (rule.powerOfTwo)
      legal.emplace_back("a power of two");
    else if (!number)
      legal.emplace_back(isSigned ? "an integer" : "an unsigned integer");
    else
      legal.push_back(*number < min ? "at least " + std::to_string(min)
                                    : "at most " + std::to_string(max));
    auto error = mustBe(value, listInWords(legal, "or"));
    if (number && !rule.powerOfTwo && (!isSigned || rule.max))
      error.note(Twine(isSigned ? "its" : "it is unsigned; its") +
                 " range is " + Twine(min) + " to " + Twine(max));
    if (StringRef(value.text).contains(','))
      error.note(value.alsoList  ? spacesNotCommas
                 : option.isList ? "write a YAML list, as in [4, 8]"
                                 : "");
    return LogicalResult(error);
  }

  LogicalResult checkChoice(const Node &value) {
    ArrayRef<std::string> choices =
        rule.choices.empty() ? option.choices : rule.choices;
    if (choices.empty() || llvm::is_contained(choices, value.text))
      return success();
    return mustBe(value, listInWords(choices, "or"))
        .note(didYouMean(value.text, choices));
  }

  LogicalResult checkNames(const Node &value) {
    if (rule.names == OptionRule::Names::Dialect &&
        !registry.hasDialect(value.text))
      return diagnostics
          .error(value.place, "there is no dialect '" + value.text + "'")
          .note(didYouMean(value.text, registry.dialectNames()));
    // An op of an unregistered dialect is welcome, so only a near miss counts.
    if (rule.names == OptionRule::Names::Op && !registry.allowsOp(value.text))
      if (std::string op = registry.nearestOp(value.text); !op.empty())
        diagnostics
            .warning(value.place, "'" + value.text + "' is not a registered op")
            .note("did you mean '" + op + "'?");
    if (rule.names != OptionRule::Names::Pipeline || value.text.empty() ||
        step.tool())
      return success();
    std::string reason;
    llvm::raw_string_ostream os(reason);
    mlir::OpPassManager manager;
    if (succeeded(mlir::parsePassPipeline(value.text, manager, os)))
      return success();
    return diagnostics
        .error(value.place, subject() + " is not a valid pipeline")
        .note(StringRef(reason).split("error: ").second.split('\n').first);
  }

  const Step &step;
  const OptionInfo &option;
  Registry &registry;
  Diagnostics &diagnostics;
  const OptionRule &rule;
};
} // namespace

static void reportUnknownOption(const Step &step, const Node::Entry &entry,
                                Diagnostics &diagnostics) {
  auto names =
      llvm::map_to_vector(step.pass->options(),
                          [](const OptionInfo &option) { return option.name; });
  auto error = diagnostics.error(
      entry.keyPlace, "'" + step.name + "' has no option '" + entry.key + "'");
  StringRef key = entry.key;
  if (key == "when" || key == "unless" || key == "anchor")
    error.note("'" + key +
               "' belongs beside the pass's name, not among its options");
  else if (key.contains(','))
    error.note(spacesNotCommas);
  else if (key.contains(':') || key.contains('='))
    error.note("YAML writes 'name: value', with a space; pipeline text writes "
               "name=value");
  else
    error.note(didYouMean(key, names));
  error.note(names.empty() ? "it takes no options"
                           : "its options are " + listInWords(names, "and"));
}

/// Whether pipeline text means a list by `value`. A string may hold commas.
static bool isListInText(const Node &value, const OptionInfo &option) {
  return value.alsoList && value.items.size() != 1 &&
         option.type != Type::String && option.type != Type::Other;
}

static std::optional<std::string> spellOrRefuse(const Step &step,
                                                const OptionInfo &option,
                                                ArrayRef<std::string> values,
                                                const Place &place,
                                                Diagnostics &diagnostics) {
  const Tool *tool = step.tool();
  std::optional<std::string> spelling =
      tool ? spellOption(option, values, *tool) : spellOption(option, values);
  if (!spelling && tool)
    diagnostics
        .error(place, "the tool's pipeline text cannot carry this value of "
                      "option '" +
                          option.name + "' of '" + step.name + "'")
        .note(
            "it has no escapes: braces must pair up, and a value may hold "
            "only one kind of quote; before MLIR 22, an element of a list may "
            "hold no quote, space or comma");
  else if (!spelling)
    diagnostics.error(place, "MLIR's option syntax cannot carry this value")
        .note("it has no escapes; use only one kind of quote in the value");
  return spelling;
}

LogicalResult pipeline_run::resolveOptions(Step &step, const Node &written,
                                           const Parameters *parameters,
                                           Registry &registry,
                                           Diagnostics &diagnostics) {
  // The whole map may be a parameter; what that holds is final.
  bool isReference =
      written.isScalar() && StringRef(written.text).starts_with("$");
  if (isReference && !parameters)
    return success();
  std::optional<Node> options =
      isReference ? parameters->substitute(written) : written;
  if (!options ||
      failed(expectMap(*options, "the options of '" + step.name + "'",
                       diagnostics)))
    return failure();

  bool valid = true;
  std::vector<std::string> spellings;
  for (const Node::Entry &entry : options->entries) {
    const OptionInfo *option = step.pass->findOption(entry.key);
    if (!option) {
      reportUnknownOption(step, entry, diagnostics);
      valid = false;
    }
    if (!option || !parameters)
      continue;
    std::optional<Node> value =
        isReference ? entry.value : parameters->substitute(entry.value);
    valid &= value.has_value();
    if (!value || value->isNull())
      continue;

    if (option->asList && (!value->isScalar() || isListInText(*value, *option)))
      option = option->asList.get();

    std::optional<Diagnostics::Context> use;
    if (value->place.source != entry.value.place.source ||
        value->place.offset != entry.value.place.offset)
      use.emplace(diagnostics, "the value is used here", entry.value.place);
    FailureOr<std::vector<std::string>> values =
        ValueChecker(step, *option, registry, diagnostics).check(*value);
    std::optional<std::string> spelling =
        succeeded(values)
            ? spellOrRefuse(step, *option, *values, value->place, diagnostics)
            : std::nullopt;
    valid &= spelling.has_value();
    if (!spelling || spelling->empty())
      continue;
    spellings.push_back(std::move(*spelling));
    step.options.push_back({option, entry.keyPlace, std::move(*values)});
  }
  step.optionsText = llvm::join(spellings, " ");
  return success(valid);
}
