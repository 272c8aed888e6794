#ifndef PIPELINE_RUN_CORE_AUTHORING_LSP_SCHEMAWALK_H
#define PIPELINE_RUN_CORE_AUTHORING_LSP_SCHEMAWALK_H

#include "core/authoring/lsp/Cursor.h"
#include "core/recipe/Node.h"

namespace pipeline_run {

/// The parts of recipes/templates/schema.yaml that may describe some value of a
/// recipe. So the editor offers a new key as soon as the schema has it.
class SchemaWalk {
public:
  /// Starts at the whole recipe.
  SchemaWalk();

  /// Goes to an item of a list, or to the value under the map's current key.
  void enter(const Cursor::Collection &collection);

  /// Whether one of the parts is the schema's definition of that name.
  bool is(StringRef definition) const {
    return definitions.contains(definition);
  }
  /// The keys that go with those that `map` has, each with its description.
  std::map<std::string, std::string>
  furtherKeys(const Cursor::Collection &map) const;

private:
  void add(const Node &schema);

  std::vector<const Node *> parts;
  llvm::StringSet<> definitions;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_LSP_SCHEMAWALK_H
