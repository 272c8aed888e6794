#include "core/registry/Contract.h"

#include "core/support/Text.h"

using namespace pipeline_run;

static constexpr std::pair<StringRef, StringRef> keysWithHelp[] = {
    // These also stand in a case.
    {"acts-as", "Passes whose built-in contracts apply first, in order"},
    {"rejects", "Ops on which the pass fails or goes wrong"},
    {"removes", "Ops of which none is left afterwards"},
    {"keeps", "Exceptions to `removes`, `may-remove` and `unknown`"},
    {"may-remove", "Ops that it may or may not get rid of"},
    {"rarely-removes", "Ops that it leaves as a rule, but not for certain"},
    {"bufferizes", "Ops on tensors that become the same ops on buffers"},
    {"creates", "Ops that it always creates when it has work"},
    {"may-create", "Ops that it may create"},
    {"rarely-creates", "Ops that it creates too seldom to warn about"},
    {"scalarizes", "What it removes lives on as scalar ops of the same names"},
    {"may-idle", "Having nothing to work on is worth no warning"},
    {"unknown", "What the pass does to the ops is not described"},

    {"kind", "optimization, lowering or cleanup; only an idle optimization "
             "gets a warning"},
    {"needs", "The pass does nothing unless the IR holds one of these"},
    {"cases", "Further effects, each under `has`, `lacks` or `option`"},
    {"waits-for", "The pass must come after the step that removes these"},
    {"role", "A name shared by passes that do the same job"},
    {"once", "It must be the first step of its role"},
    {"idempotent", "Running it twice in a row is redundant"},
    {"simplifies", "It may fold any op away"},
    {"folds", "It erases dead ops and folds those on constants"},
    {"needs-symbol-table", "It must run on a module or another symbol table"},
    {"host-access", "It starts programs or writes files"},
    {"runs-passes", "It runs other passes, which its options or the IR name"},
    {"function-local", "It may run on each function in parallel"},
    {"separable", "When it may run on unrelated parts of a module in parallel"},
    {"options", "Legal values of options, beyond their types"},
    {"advice", "Text shown with findings about the pass"},
    {"hazards", "Known ways in which it miscompiles, by name"},
    {"learned", "It comes from sample runs, so its findings are warnings"},
    {"retired", "For a name that is not registered: what became of it"},
    {"unneeded", "For a name that is not registered: why the step is skipped"}};
static constexpr size_t effectKeyCount = 13;

ArrayRef<std::pair<StringRef, StringRef>> pipeline_run::contractKeys() {
  return keysWithHelp;
}

OpPatterns pipeline_run::readPatterns(const Node &node, const Twine &what,
                                      Diagnostics &diagnostics) {
  OpPatterns patterns;
  for (const Node &item : node.asList()) {
    if (item.isScalar() && !item.text.empty())
      patterns.push_back(OpPattern::parse(item.text, item.place));
    else
      diagnostics.error(item.place,
                        what + " takes names of dialects or ops, not " +
                            item.str());
  }
  return patterns;
}

static std::vector<std::string>
namesOf(ArrayRef<std::pair<StringRef, StringRef>> keys) {
  std::vector<std::string> names;
  for (StringRef key : llvm::make_first_range(keys))
    names.push_back(key.str());
  return names;
}

namespace {
/// Typed access to the keys of one map. An absent key gives an empty value.
struct Fields {
  const Node &map;
  Diagnostics &diagnostics;

  OpPatterns patterns(StringRef key) const {
    const Node *value = map.find(key);
    return value ? readPatterns(*value, "'" + key + "'", diagnostics)
                 : OpPatterns();
  }
  bool flag(StringRef key) const {
    const Node *value = map.find(key);
    return value &&
           expectBool(*value, "'" + key + "'", diagnostics).value_or(false);
  }
  std::string text(StringRef key) const {
    const Node *value = map.find(key);
    return value &&
                   succeeded(expectScalar(*value, "'" + key + "'", diagnostics))
               ? value->text
               : "";
  }
  std::optional<int64_t> integer(StringRef key) const {
    const Node *value = map.find(key);
    if (value && !value->asInteger())
      diagnostics.error(value->place, "'" + key + "' must be an integer");
    return value ? value->asInteger() : std::nullopt;
  }
  /// The position of the value among `choices`.
  std::optional<size_t> choice(StringRef key,
                               ArrayRef<std::string> choices) const {
    std::string value = text(key);
    if (const auto *found = llvm::find(choices, value); found != choices.end())
      return found - choices.begin();
    if (!value.empty())
      diagnostics.error(map.find(key)->place,
                        "'" + key + "' must be " + listInWords(choices, "or"));
    return std::nullopt;
  }
  ArrayRef<Node> list(StringRef key) const {
    const Node *value = map.find(key);
    return value ? value->asList() : ArrayRef<Node>();
  }
  std::vector<std::string> texts(StringRef key) const {
    std::vector<std::string> texts;
    for (const Node &item : list(key))
      texts.push_back(item.text);
    return texts;
  }
  ArrayRef<Node::Entry> entries(StringRef key) const {
    const Node *value = map.find(key);
    if (!value || failed(expectMap(*value, "'" + key + "'", diagnostics)))
      return {};
    return value->entries;
  }
};
} // namespace

static Fields fieldsOf(const Node &node, ArrayRef<std::string> keys,
                       StringRef what, Diagnostics &diagnostics) {
  if (succeeded(expectMap(node, what, diagnostics)))
    (void)expectKeys(node, keys, what, diagnostics);
  return {node, diagnostics};
}

static ContractCase readCase(const Fields &fields) {
  std::string condition = fields.text("option");
  auto [option, value] = StringRef(condition).split('=');
  ContractCase effects{fields.patterns("has"),
                       fields.patterns("lacks"),
                       option.str(),
                       value.str(),
                       fields.texts("acts-as"),
                       fields.patterns("rejects"),
                       fields.patterns("removes"),
                       fields.patterns("keeps"),
                       fields.patterns("may-remove"),
                       fields.patterns("rarely-removes"),
                       fields.patterns("bufferizes"),
                       fields.patterns("creates"),
                       fields.patterns("may-create"),
                       fields.patterns("rarely-creates"),
                       fields.flag("scalarizes"),
                       fields.flag("may-idle"),
                       fields.flag("unknown")};
  // Whoever rejects the tensor dialect can't handle other ops on tensors
  // either.
  for (OpPattern &pattern : effects.rejects)
    if (pattern.name == "tensor")
      pattern = {"", Form::Tensor, pattern.place};
  return effects;
}

static Hazard readHazard(const Node::Entry &entry, Diagnostics &diagnostics) {
  Fields fields =
      fieldsOf(entry.value, {"has", "option", "trigger", "effect", "report"},
               "a hazard", diagnostics);
  std::string condition = fields.text("option");
  auto [option, value] = StringRef(condition).split('=');
  Hazard hazard{entry.key,
                fields.patterns("has"),
                option.str(),
                value.str(),
                fields.text("trigger"),
                fields.text("effect"),
                fields.text("report")};
  if (entry.value.isMap() && (hazard.has.empty() || hazard.effect.empty()))
    diagnostics.error(entry.keyPlace, "a hazard needs 'has' and 'effect'")
        .note("'has' lists the ops that it takes, and 'effect' says what goes "
              "wrong");
  return hazard;
}

static OptionRule readOptionRule(const Node &node, Diagnostics &diagnostics) {
  Fields fields = fieldsOf(node,
                           {"min", "max", "special", "power-of-two", "choices",
                            "names", "agrees-on"},
                           "an option's rule", diagnostics);
  OptionRule rule{fields.integer("min"), fields.integer("max")};
  for (const Node::Entry &entry : fields.entries("special"))
    rule.special[Node::scalar(entry.key).asInteger().value_or(0)] =
        entry.value.text;
  rule.powerOfTwo = fields.flag("power-of-two");
  rule.choices = fields.texts("choices");
  rule.names = OptionRule::Names(
      fields.choice("names", {"anything", "dialect", "pipeline", "op", "file"})
          .value_or(0));
  if (node.find("agrees-on"))
    rule.agreesOn = fields.text("agrees-on");
  return rule;
}

static Separability readSeparability(const Node &node,
                                     Diagnostics &diagnostics) {
  Fields fields = fieldsOf(
      node, {"only", "none", "options", "declares", "declarations-suffice"},
      "'separable'", diagnostics);
  return {fields.patterns("only"), fields.patterns("none"),
          fields.texts("options"), fields.texts("declares"),
          fields.flag("declarations-suffice")};
}

ContractPtr pipeline_run::readContract(const Node &node,
                                       Diagnostics &diagnostics) {
  static const std::vector<std::string> keys = namesOf(keysWithHelp);
  Fields fields = fieldsOf(node, keys, "a contract", diagnostics);
  auto contract = std::make_shared<Contract>();

  contract->cases.push_back(readCase(fields));
  for (const Node &item : fields.list("cases")) {
    std::vector<std::string> caseKeys{"has", "lacks", "option"};
    llvm::append_range(caseKeys, ArrayRef(keys).take_front(effectKeyCount));
    contract->cases.push_back(
        readCase(fieldsOf(item, caseKeys, "a case", diagnostics)));
  }

  const OpPatterns &removes = contract->cases.front().removes;
  contract->kind =
      removes.empty() ? Contract::Kind::Optimization : Contract::Kind::Lowering;
  if (std::optional<size_t> kind =
          fields.choice("kind", {"optimization", "lowering", "cleanup"}))
    contract->kind = Contract::Kind(*kind);
  contract->needs = node.find("needs") ? fields.patterns("needs") : removes;
  contract->waitsFor = fields.patterns("waits-for");
  contract->role = fields.text("role");
  contract->once = fields.flag("once");
  contract->idempotent = fields.flag("idempotent");
  contract->simplifies = fields.flag("simplifies");
  contract->folds = fields.flag("folds");
  contract->needsSymbolTable = fields.flag("needs-symbol-table");
  contract->hostAccess = fields.flag("host-access");
  contract->runsPasses = fields.flag("runs-passes");
  contract->functionLocal = fields.flag("function-local");
  if (const Node *separable = node.find("separable"))
    contract->separable = readSeparability(*separable, diagnostics);
  for (const Node::Entry &entry : fields.entries("options"))
    contract->options[entry.key] = readOptionRule(entry.value, diagnostics);
  contract->advice = fields.text("advice");
  for (const Node::Entry &entry : fields.entries("hazards"))
    contract->hazards.push_back(readHazard(entry, diagnostics));
  contract->advisory = fields.flag("learned");
  contract->retired = fields.text("retired");
  contract->unneeded = fields.text("unneeded");
  contract->source = node;
  return contract;
}

const OptionRule &pipeline_run::ruleFor(StringRef option,
                                        const Contract *contract) {
  static const OptionRule anything;
  if (!contract)
    return anything;
  auto found = contract->options.find(option);
  return found == contract->options.end() ? anything : found->second;
}

void Contract::forEachPattern(
    function_ref<void(const OpPattern &)> visit) const {
  llvm::for_each(needs, visit);
  llvm::for_each(waitsFor, visit);
  if (separable)
    llvm::for_each(
        llvm::concat<const OpPattern>(separable->only, separable->none), visit);
  for (const ContractCase &e : cases)
    for (const OpPatterns *patterns :
         {&e.has, &e.lacks, &e.rejects, &e.removes, &e.keeps, &e.mayRemove,
          &e.rarelyRemoves, &e.bufferizes, &e.creates, &e.mayCreate,
          &e.rarelyCreates})
      llvm::for_each(*patterns, visit);
  for (const Hazard &hazard : hazards)
    llvm::for_each(hazard.has, visit);
}
