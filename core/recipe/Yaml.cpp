#include "core/recipe/Yaml.h"

#include "core/recipe/YamlMistakes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>

using namespace pipeline_run;

/// A level of steps is a map and a list, and options lie below the last one.
constexpr unsigned maxYamlDepth = 2 * maxNesting + 8;
/// What aliases may multiply a file's text to.
constexpr size_t maxExpandedBytes = 4 * maxFileBytes;

constexpr llvm::StringLiteral tooDeep =
    "this is nested beyond the limit of 64 levels";
constexpr llvm::StringLiteral tooLarge =
    "the file holds more than the limit of 100,000 nodes, once aliases are "
    "expanded";

namespace {
/// Thrown through yaml-cpp to stop it.
struct Refusal {
  Place place;
  std::string message, remedy;
};

/// How much of the limits a subtree takes.
struct Extent {
  size_t nodes = 1, bytes = 0;
  unsigned depth = 0;
};

/// Builds a tree from yaml-cpp's events. Its own tree would hide repeated keys
/// and expand aliases without bound.
class TreeBuilder : public YAML::EventHandler {
public:
  TreeBuilder(SourcePtr source, size_t base, Diagnostics &diagnostics)
      : source(std::move(source)), base(base), diagnostics(diagnostics) {}

  Node root;

  Place placeOf(const YAML::Mark &mark) const {
    return {source,
            std::min(base + std::max(mark.pos, 0), source->text().size())};
  }

  void OnDocumentStart(const YAML::Mark &mark) override {
    documentStart = placeOf(mark);
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark &mark, YAML::anchor_t anchor) override {
    addLeaf({Node::Kind::Null, placeOf(mark)}, anchor);
  }

  void OnScalar(const YAML::Mark &mark, const std::string &tag,
                YAML::anchor_t anchor, const std::string &value) override {
    Node node{Node::Kind::Scalar, placeOf(mark), value, /*quoted=*/tag != "?"};
    if (std::optional<size_t> quote =
            node.quoted ? findUnclosedQuote(source->text(), node.place.offset)
                        : std::nullopt)
      throw Refusal{{source, *quote},
                    "this quote is not closed",
                    "close it; if the text is meant to go on, indent its "
                    "further lines more deeply"};
    if (!node.quoted && startsWithCurlyQuote(value))
      throw Refusal{
          node.place,
          "this is a curly quote, which YAML takes as part of the text",
          "retype it as a straight \" or '"};
    if (!node.quoted && StringRef(value).starts_with("\u00A0"))
      throw Refusal{
          node.place,
          "this is a non-breaking space, which YAML takes as part of the text",
          "retype it as a plain space"};
    addLeaf(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark &mark, YAML::anchor_t anchor) override {
    auto found = anchored.find(anchor);
    if (found == anchored.end())
      throw Refusal{placeOf(mark), "this alias stands inside its own anchor"};
    charge(found->second.extent, placeOf(mark));
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark &mark, const std::string &,
                       YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Node::Kind::List, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark &mark, const std::string &,
                  YAML::anchor_t anchor, YAML::EmitterStyle::value) override {
    open(Node::Kind::Map, mark, anchor);
  }
  void OnMapEnd() override { close(); }

  static bool startsWithCurlyQuote(StringRef text) {
    return llvm::any_of(
        std::array{"“", "”", "‘", "’", "„"},
        [&](StringRef quote) { return text.starts_with(quote); });
  }

private:
  struct Tree {
    Node node;
    Extent extent;
  };
  /// An unfinished collection. A map holds its keys and values as items.
  struct Collection {
    Tree tree;
    YAML::anchor_t anchor;
  };

  void charge(const Extent &extent, const Place &place) {
    total.nodes += extent.nodes;
    total.bytes += extent.bytes;
    if (total.nodes > maxNodes)
      throw Refusal{place, tooLarge.str()};
    if (total.bytes > maxExpandedBytes)
      throw Refusal{place,
                    "aliases expand the text far beyond the limit of 4 MiB"};
    if (stack.size() + extent.depth > maxYamlDepth)
      throw Refusal{place, tooDeep.str()};
  }

  void addLeaf(Node node, YAML::anchor_t anchor) {
    Extent extent{1, node.text.size()};
    charge(extent, node.place);
    add({std::move(node), extent}, anchor);
  }

  void add(Tree tree, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor)
      anchored[anchor] = tree;
    if (stack.empty()) {
      if (!root.isNull() && !tree.node.isNull())
        throw Refusal{documentStart, "a second YAML document starts here",
                      "a file holds one; remove this '---', or move what "
                      "follows to its own file"};
      if (root.isNull())
        root = std::move(tree.node);
      return;
    }
    Tree &parent = stack.back().tree;
    parent.extent.nodes += tree.extent.nodes;
    parent.extent.bytes += tree.extent.bytes;
    parent.extent.depth = std::max(parent.extent.depth, tree.extent.depth + 1);
    parent.node.items.push_back(std::move(tree.node));
  }

  void open(Node::Kind kind, const YAML::Mark &mark, YAML::anchor_t anchor) {
    charge({}, placeOf(mark));
    stack.push_back({{{kind, placeOf(mark)}}, anchor});
  }

  void close() {
    Collection collection = std::move(stack.back());
    stack.pop_back();
    if (collection.tree.node.isMap())
      pairUp(collection.tree.node);
    add(std::move(collection.tree), collection.anchor);
  }

  void pairUp(Node &map) {
    std::vector<Node> items = std::exchange(map.items, {});
    std::vector<Node> merged;
    llvm::StringMap<Place> keys;
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
      Node &key = items[i], &value = items[i + 1];
      // yaml-cpp puts a missing value at whatever comes next.
      if (value.isNull())
        value.place = key.place;
      if (!key.isScalar())
        throw Refusal{key.place, "a key must be a name",
                      "if this is text, quote this"};
      if (key.text == "<<" && !key.quoted) {
        llvm::append_range(merged, value.asList());
      } else if (auto [first, isNew] = keys.try_emplace(key.text, key.place);
                 !isNew) {
        diagnostics.error(key.place, "the key '" + key.text + "' is repeated")
            .note("it first stands here; keep one of them", first->second);
      } else {
        map.entries.push_back({key.text, key.place, std::move(value)});
      }
    }
    for (Node &other : merged) {
      if (!other.isMap())
        throw Refusal{other.place, "'<<' merges only maps"};
      for (Node::Entry &entry : other.entries)
        if (keys.try_emplace(entry.key, entry.keyPlace).second)
          map.entries.push_back(std::move(entry));
    }
  }

  SourcePtr source;
  size_t base;
  Diagnostics &diagnostics;
  Place documentStart;
  std::vector<Collection> stack;
  std::map<YAML::anchor_t, Tree> anchored;
  Extent total{0};
};
} // namespace

/// The limit that the tree under `node` breaks, if any.
static StringRef gauge(llvm::yaml::Node *node, unsigned depth, size_t &nodes) {
  if (depth > maxYamlDepth)
    return tooDeep;
  if (++nodes > maxNodes)
    return tooLarge;
  StringRef broken;
  auto breaks = [&](llvm::yaml::Node *child) {
    return !(broken = gauge(child, depth + 1, nodes)).empty();
  };
  if (auto *list = llvm::dyn_cast_if_present<llvm::yaml::SequenceNode>(node))
    for (llvm::yaml::Node &item : *list)
      if (breaks(&item))
        break;
  if (auto *map = llvm::dyn_cast_if_present<llvm::yaml::MappingNode>(node))
    for (llvm::yaml::KeyValueNode &entry : *map)
      if (breaks(entry.getKey()) || breaks(entry.getValue()))
        break;
  return broken;
}

/// yaml-cpp scans a whole bracketed collection before its first event, which
/// takes seconds for a huge one. LLVM's parser streams, so it measures first.
static StringRef brokenLimit(StringRef text) {
  if (text.size() < maxNodes)
    return {};
  llvm::SourceMgr manager;
  manager.setDiagHandler([](const llvm::SMDiagnostic &, void *) {});
  llvm::yaml::Stream stream(text, manager);
  size_t nodes = 0;
  return gauge(stream.begin()->getRoot(), 0, nodes);
}

std::optional<Node> pipeline_run::parseYaml(const SourcePtr &source,
                                            size_t begin, size_t end,
                                            Diagnostics &diagnostics) {
  StringRef text = source->text().slice(begin, end);
  size_t invalid = text.find('\0');
  if (invalid != StringRef::npos || !llvm::json::isUTF8(text, &invalid)) {
    diagnostics.error({source, begin + invalid}, "this is not UTF-8 text")
        .note("save the file as UTF-8");
    return std::nullopt;
  }
  bool isJSON = text.ltrim().starts_with("{");
  if (std::optional<size_t> tab = isJSON ? std::nullopt : findTabIndent(text)) {
    diagnostics
        .error({source, begin + *tab}, "this line is indented with a tab")
        .note("YAML is indented with spaces; replace the tabs");
    return std::nullopt;
  }
  if (StringRef broken = brokenLimit(text); !broken.empty()) {
    diagnostics.error({source, begin}, broken);
    return std::nullopt;
  }

  TreeBuilder builder(source, begin, diagnostics);
  try {
    std::istringstream stream(text.str());
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder))
      continue;
  } catch (const Refusal &refusal) {
    diagnostics.error(refusal.place, refusal.message).note(refusal.remedy);
    return std::nullopt;
  } catch (const YAML::Exception &exception) {
    reportSyntaxError(builder.placeOf(exception.mark), exception.msg,
                      diagnostics);
    return std::nullopt;
  }
  if (!builder.root.place)
    builder.root.place = {source, begin};
  return std::move(builder.root);
}

std::optional<Node> pipeline_run::parseYaml(const SourcePtr &source,
                                            Diagnostics &diagnostics) {
  return parseYaml(source, 0, source->text().size(), diagnostics);
}
