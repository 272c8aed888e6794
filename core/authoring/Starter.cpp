#include "core/authoring/Starter.h"

#include "core/recipe/BuiltIn.h"
#include "core/recipe/Loader.h"
#include "core/recipe/Yaml.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace pipeline_run;

/// Keeps the order of the keys, which a `json::Object` would sort.
static void writeInOrder(const Node &node, llvm::json::OStream &json) {
  if (node.isList())
    return json.array([&] {
      for (const Node &item : node.items)
        writeInOrder(item, json);
    });
  if (node.isMap())
    return json.object([&] {
      for (const Node::Entry &entry : node.entries) {
        json.attributeBegin(entry.key);
        writeInOrder(entry.value, json);
        json.attributeEnd();
      }
    });
  // YAML spells numbers and booleans as JSON does.
  json.value(llvm::expectedToOptional(llvm::json::parse(node.text))
                 .value_or(node.text));
}

void pipeline_run::printStarter(StringRef path, raw_ostream &os) {
  SourcePtr starter = builtInFile("templates/starter.yaml");
  if (path.ends_with_insensitive(".json")) {
    Diagnostics diagnostics(llvm::errs());
    llvm::json::OStream json(os, 2);
    writeInOrder(*parseYaml(starter, diagnostics), json);
    os << '\n';
    return;
  }
  // A line break would end the comment that names the file.
  std::string reference =
      path.contains('\n')
          ? "FILE"
          : shellQuote((namesRecipeFile(path) ? "" : "./") + path.str());
  os << llvm::join(llvm::split(starter->text(), "THIS_FILE"),
                   validUTF8(reference));
}
