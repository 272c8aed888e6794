#include "core/recipe/BuiltIn.h"
#include "core/recipe/Yaml.h"
#include "tests/support/Catch.h"
#include "tests/support/Engine.h"

using namespace pipeline_run;
using Type = OptionInfo::Type;

TEST_CASE("the registry reads the types, choices and defaults of options") {
  Registry registry(allDialects());
  const PassEntry *pass = registry.findPass("canonicalize");
  REQUIRE(pass);
  CHECK(pass->findOption("top-down")->type == Type::Boolean);
  CHECK(pass->findOption("max-iterations")->type == Type::Signed);
  CHECK(pass->findOption("disable-patterns")->typeName() == "list of strings");
  CHECK(pass->findOption("region-simplify")->choices ==
        std::vector<std::string>{"disabled", "normal", "aggressive"});
  CHECK(pass->defaults().at("max-iterations") == "10");
  CHECK(pass->defaults().at("region-simplify") == "normal");
  CHECK(!registry.findPass("canonicalise"));
}

TEST_CASE("an enum option that holds none of its choices has no default") {
  Registry registry(allDialects());
  const PassEntry *pass = registry.findPass("llvm-use-default-visibility");
  REQUIRE(pass->options().size() == 1);
  CHECK(pass->defaults().empty());
}

TEST_CASE("the registry knows where a pass can run") {
  Registry registry(allDialects());
  const PassEntry *tile = registry.findPass("affine-loop-tile");
  CHECK(tile->anchor().str() == "func.func");
  CHECK(registry.canRunOn(*tile, "func.func"));
  CHECK(!registry.canRunOn(*tile, "builtin.module"));
  CHECK(registry.canRunOn(*registry.findPass("cse"), "gpu.module"));
  CHECK(registry.findPass("buffer-deallocation-pipeline")->isPipeline());
  CHECK(registry.nearestOp("builtin.func") == "func.func");
  CHECK(registry.nearestOp("scf.fro") == "scf.for");
}

TEST_CASE("the quick reader of built-in contracts agrees with yaml-cpp") {
  Registry registry(allDialects());
  Diagnostics diagnostics(llvm::errs());
  size_t count = 0;
  for (const std::string &path : builtInFilesIn("contracts/")) {
    std::optional<Node> file = parseYaml(builtInFile(path), diagnostics);
    REQUIRE(file);
    for (const Node::Entry &entry : file->entries) {
      ContractPtr contract = registry.findContract(entry.key);
      REQUIRE(contract);
      CHECK(contract->source.str() == entry.value.str());
      ++count;
    }
  }
  CHECK(count > 0);
  CHECK(count == registry.contractNames().size());
}

TEST_CASE("op patterns select by name and by form") {
  OpKind onTensors{"linalg.map", Form::Tensor}, scalar{"linalg.index"};
  CHECK(OpPattern::parse("tensors").covers(onTensors));
  CHECK(!OpPattern::parse("linalg on buffers").covers(onTensors));
  CHECK(OpPattern::parse("linalg on buffers").covers(scalar));
  CHECK(!OpPattern::parse("buffers").covers(scalar));
  CHECK(!OpPattern::parse("scf.for").covers({"scf"}));
  CHECK(OpPattern::parse("scf.for").overlaps({"scf"}));
}
