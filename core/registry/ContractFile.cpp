#include "core/registry/ContractFile.h"

#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace pipeline_run;
namespace yaml = llvm::yaml;

static Node convert(yaml::Node *parsed) {
  Node node;
  if (auto *scalar = llvm::dyn_cast<yaml::ScalarNode>(parsed)) {
    llvm::SmallString<64> storage;
    node = Node::scalar(scalar->getValue(storage));
  } else if (auto *list = llvm::dyn_cast<yaml::SequenceNode>(parsed)) {
    node.kind = Node::Kind::List;
    for (yaml::Node &item : *list)
      node.items.push_back(convert(&item));
  } else if (auto *map = llvm::dyn_cast<yaml::MappingNode>(parsed)) {
    node.kind = Node::Kind::Map;
    for (yaml::KeyValueNode &entry : *map)
      node.entries.push_back(
          {convert(entry.getKey()).text, {}, convert(entry.getValue())});
  }
  return node;
}

Node pipeline_run::parseBuiltInContract(StringRef text) {
  llvm::SourceMgr sources;
  yaml::Stream stream(text, sources);
  Node map = convert(stream.begin()->getRoot());
  assert(!stream.failed() && map.entries.size() == 1 &&
         "a built-in contract is not valid YAML");
  return std::move(map.entries.front().value);
}
