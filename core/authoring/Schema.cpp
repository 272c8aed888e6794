#include "core/authoring/Catalog.h"

#include "core/plan/Planner.h"
#include "core/recipe/BuiltIn.h"
#include "core/recipe/Yaml.h"
#include "core/report/Json.h"

#include "llvm/Support/FormatVariadic.h"

using namespace pipeline_run;
using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

static Object reference(const Twine &definition) {
  return Object{{"$ref", ("#/definitions/" + definition).str()}};
}

static Object valueSchema(const OptionInfo &option, const OptionRule &rule) {
  using Type = OptionInfo::Type;
  if (!rule.choices.empty() || option.type == Type::Choice) {
    // YAML reads a choice such as `0` or `true` as a number or a boolean.
    Array choices;
    for (const std::string &choice :
         rule.choices.empty() ? option.choices : rule.choices) {
      choices.push_back(choice);
      if (Value typed = toJson(Node::scalar(choice)); !typed.getAsString())
        choices.push_back(std::move(typed));
    }
    return Object{{"enum", std::move(choices)}};
  }
  if (option.type == Type::Boolean)
    return reference("boolean");
  if (option.type == Type::String || option.type == Type::Other)
    return Object{{"type", Array{"string", "number", "boolean"}}};

  Object number{{"type", option.type == Type::Number ? "number" : "integer"}};
  if (rule.min || option.type == Type::Unsigned)
    number["minimum"] = rule.min.value_or(0);
  if (rule.max)
    number["maximum"] = *rule.max;
  Array forms{Value(std::move(number)), reference("quoted-number")};
  for (const auto &[special, meaning] : rule.special)
    forms.push_back(Object{{"const", special}, {"description", meaning}});
  return Object{{"anyOf", std::move(forms)}};
}

static Object optionsSchema(const PassEntry &pass, const Contract *contract) {
  std::map<std::string, std::string> defaults = pass.defaults();
  Object properties;
  for (const OptionInfo &option : pass.options()) {
    const OptionRule &rule = ruleFor(option.name, contract);
    Array forms{Value(valueSchema(option, rule)), reference("parameter"),
                Object{{"type", "null"}}};
    if (option.isList || option.asList)
      forms.push_back(Object{
          {"type", "array"},
          {"items", Object{{"anyOf", Array{Value(valueSchema(option, rule)),
                                           reference("parameter")}}}}});
    if (option.isList && option.type == OptionInfo::Type::String)
      forms.push_back(Object{{"type", "object"}});
    std::string help =
        option.description + " (" + option.typeName() +
        (defaults.contains(option.name) ? "; default: " + defaults[option.name]
                                        : "") +
        ")";
    properties[option.name] =
        Object{{"description", std::move(help)}, {"anyOf", std::move(forms)}};
  }
  return Object{{"description", pass.summary()},
                {"type", Array{"object", "null", "string"}},
                {"pattern", "^\\$"},
                {"properties", std::move(properties)},
                {"additionalProperties", false}};
}

/// Fills in the parts of the hand-written schema that come from the registry.
static void addRegistry(Object &definitions, Registry &registry) {
  auto definition = [&](StringRef name) -> Object & {
    return *definitions.getObject(name);
  };
  Array names, summaries, longForms;
  Object shortForms, options;
  for (const std::string &name : registry.passNames()) {
    const PassEntry &pass = *registry.findPass(name);
    names.push_back(name);
    summaries.push_back(pass.summary());
    options[name] = optionsSchema(pass, registry.findContract(name).get());
    shortForms[name] = reference("options/properties/" + name);
    longForms.push_back(Object{
        {"if",
         Object{{"properties", Object{{"pass", Object{{"const", name}}}}}}},
        {"then", Object{{"properties",
                         Object{{"options",
                                 reference("options/properties/" + name)}}}}}});
  }
  for (const std::string &name : registry.contractNames()) {
    if (const std::string &why = registry.findContract(name)->unneeded;
        !why.empty() && !registry.findPass(name)) {
      names.push_back(name);
      summaries.push_back("Not needed: " + why);
    }
  }
  definition("pass-name")["enum"] = std::move(names);
  definition("pass-name")["enumDescriptions"] = std::move(summaries);
  definition("options")["properties"] = std::move(options);
  definition("long-form")["allOf"] = std::move(longForms);
  for (auto &[name, schema] : shortForms)
    (*definition("short-form").getObject("properties"))[name] =
        std::move(schema);
  definition("built-in-recipe")["enum"] = toJson(builtInRecipeNames());
  definition("level")["enum"] = toJson(loweringLevels());

  Object contractKeysSchema;
  for (auto [key, help] : contractKeys())
    contractKeysSchema[key] = Object{{"description", help}};
  definition("contract")["properties"] = std::move(contractKeysSchema);
}

void pipeline_run::printSchema(Registry &registry, raw_ostream &os) {
  Diagnostics diagnostics(llvm::errs());
  Value schema =
      toJson(*parseYaml(builtInFile("templates/schema.yaml"), diagnostics));
  addRegistry(*schema.getAsObject()->getObject("definitions"), registry);
  os << llvm::formatv("{0:1}\n", schema);
}
