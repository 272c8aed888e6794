#include "core/recipe/Parameters.h"
#include "core/recipe/Yaml.h"
#include "tests/support/Catch.h"

using namespace pipeline_run;
using Kind = StepSyntax::Kind;

namespace {
struct Reader {
  std::string printed;
  llvm::raw_string_ostream stream{printed};
  Diagnostics diagnostics{stream};

  Node yaml(StringRef text) {
    std::optional<Node> node = parseYaml(
        std::make_shared<Source>("a.yaml", text.str(), Source::Origin::File),
        diagnostics);
    REQUIRE(node);
    return *node;
  }

  Recipe recipe(StringRef text) {
    std::optional<Recipe> read = parseRecipe(text, "a.yaml", diagnostics);
    REQUIRE(read);
    return *read;
  }
};
} // namespace

static std::pair<unsigned, unsigned> positionOf(const Place &place) {
  return {place.line(), place.column()};
}

TEST_CASE("YAML values keep their order, their place and their quotes") {
  Node root = Reader().yaml("b: &x {p: 1, q: '2'}\na:\n  <<: *x\n  p: [3, ~]");
  CHECK(root.str() == "{b: {p: 1, q: 2}, a: {p: [3, null], q: 2}}");
  CHECK(positionOf(root.find("a")->find("p")->place) == std::pair(4U, 6U));
  CHECK(root.find("a")->find("q")->quoted);
  CHECK(!root.find("b")->find("p")->quoted);
}

TEST_CASE("quoted text reads back as itself") {
  for (StringRef text :
       {"", "-", "null", "a: b", "[", "#", "\"'\\", " a\n", "é"})
    CHECK(Reader().yaml("[" + quoteYaml(text) + "]").items.at(0).text ==
          text.str());
}

TEST_CASE("pipeline text gives steps with places inside the text") {
  Recipe recipe = Reader().recipe(
      "pipeline: \"builtin.module(func.func(a{x=1,2 y}),\n  b)\"");
  REQUIRE(recipe.steps.size() == 1);
  const StepSyntax &root = recipe.steps[0];
  REQUIRE(root.steps.size() == 2);
  CHECK(root.kind == Kind::Root);
  CHECK(root.steps[0].kind == Kind::Anchor);
  const Node &options = root.steps[0].steps.at(0).argument;
  CHECK(options.find("x")->items.size() == 2);
  CHECK(options.find("y")->text == "true");
  CHECK(positionOf(root.steps[1].place) == std::pair(2U, 3U));
}

TEST_CASE("a wrong step is reported and left out, and the others are kept") {
  Reader reader;
  Recipe recipe = reader.recipe("pipeline: [a, [b], {c: , anchor: d}]");
  CHECK(recipe.hasErrors);
  CHECK(reader.diagnostics.errorCount() == 1);
  REQUIRE(recipe.steps.size() == 2);
  CHECK(recipe.steps[1].name.text == "d");
  CHECK(recipe.steps[1].steps.at(0).name.text == "c");
}

TEST_CASE("parameters keep their type, and are substituted once") {
  Reader reader;
  Recipe recipe =
      reader.recipe("params: {a: 1, b: [$a, 2], c: x}\npipeline: []");
  Parameters parameters(recipe, reader.yaml("{a: 7, c: $a}").entries, {}, {},
                        reader.diagnostics);
  std::optional<Node> value =
      parameters.substitute(reader.yaml("[$b, '${a}x', $a-$a, $$a, $c]"));
  REQUIRE(value);
  CHECK(value->str() == R"([[7, 2], 7x, 7-7, "$a", "$a"])");
  CHECK(!parameters.substitute(reader.yaml("$d")));
}
