#include "core/authoring/lsp/SchemaWalk.h"

#include "core/recipe/BuiltIn.h"
#include "core/recipe/Yaml.h"

using namespace pipeline_run;

static const Node &recipeSchema() {
  static const Node schema = [] {
    Diagnostics diagnostics(llvm::errs());
    return *parseYaml(builtInFile("templates/schema.yaml"), diagnostics);
  }();
  return schema;
}

SchemaWalk::SchemaWalk() { add(recipeSchema()); }

/// Adds `schema` with all that it refers to, whatever the conditions are.
void SchemaWalk::add(const Node &schema) {
  parts.push_back(&schema);
  if (const Node *reference = schema.find("$ref")) {
    StringRef name = StringRef(reference->text).rsplit('/').second;
    if (definitions.insert(name).second)
      add(*recipeSchema().find("definitions")->find(name));
  }
  for (StringRef key : {"allOf", "anyOf", "oneOf", "then", "else"})
    if (const Node *alternatives = schema.find(key))
      for (const Node &alternative : alternatives->asList())
        add(alternative);
}

void SchemaWalk::enter(const Cursor::Collection &collection) {
  definitions.clear();
  for (const Node *part : std::exchange(parts, {})) {
    const Node *properties = part->find("properties");
    const Node *inner = properties ? properties->find(collection.key) : nullptr;
    if (collection.isList || !inner)
      inner = part->find(collection.isList ? "items" : "additionalProperties");
    if (inner)
      add(*inner);
  }
}

std::map<std::string, std::string>
SchemaWalk::furtherKeys(const Cursor::Collection &map) const {
  // Of several forms, those are meant that have the most of the map's keys.
  std::map<std::string, std::string> keys;
  size_t mostKnown = 0;
  for (const Node *part : parts) {
    const Node *properties = part->find("properties");
    if (!properties)
      continue;
    size_t known = llvm::count_if(map.entries, [&](const auto &entry) {
      return properties->find(entry.first);
    });
    if (known < mostKnown)
      continue;
    if (known > std::exchange(mostKnown, known))
      keys.clear();
    for (const Node::Entry &property : properties->entries) {
      if (map.entries.contains(property.key))
        continue;
      const Node *description = property.value.find("description");
      const Node *reference = property.value.find("$ref");
      if (!description && reference)
        description = recipeSchema()
                          .find("definitions")
                          ->find(StringRef(reference->text).rsplit('/').second)
                          ->find("description");
      keys[property.key] = description ? description->text : "";
    }
  }
  return keys;
}
