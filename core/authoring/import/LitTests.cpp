// Turns what RUN lines check into the tests of a recipe.
//
//   mlir-opt %s -cse -split-input-file       - name: cse
//   | FileCheck %s --check-prefix=CSE    =>    input: a.mlir
//                                              split-input-file: true
//                                              expect: {filecheck: {...}}

#include "core/authoring/import/Lit.h"

#include "core/recipe/Parameters.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace pipeline_run;

static bool callsFileCheck(const ShellCommand &command) {
  return llvm::sys::path::filename(command.words.front().text)
      .contains_insensitive("filecheck");
}

/// Whether the flag changes how the IR is printed.
static bool changesPrinting(const CommandFlag &flag) {
  StringRef name = flag.name;
  return (name.starts_with("mlir-print-") &&
          !name.starts_with("mlir-print-ir")) ||
         name.starts_with("mlir-elide-") || name == "mlir-pretty-debuginfo" ||
         name == "mlir-use-nameloc-as-prefix";
}

static Node makeMapNode(std::vector<Node::Entry> entries) {
  return {.kind = Node::Kind::Map, .entries = std::move(entries)};
}

namespace {
class LitTestMaker {
public:
  LitTestMaker(StringRef folder, Omissions &omissions)
      : folder(folder), omissions(omissions) {}

  void addTestsOf(Flow::Call &call) {
    size_t before = tests.size();
    std::erase_if(call.readers, [&](const Flow::Reader &reader) {
      return callsFileCheck(reader.command) && add(call, &reader);
    });
    if (tests.size() == before && call.find("verify-diagnostics"))
      add(call, nullptr);
  }

  std::vector<LitTest> tests;
  /// What `pipeline-run test` needs for them, each flag after a space.
  std::optional<std::string> printFlags;

private:
  /// Adds the test in which `checker`, if any, reads the output of `call`.
  bool add(const Flow::Call &call, const Flow::Reader *checker) {
    obstacle.clear();
    std::vector<const Flow::Call *> path = call.path();
    LitTest test{&call, "run-" + std::to_string(path[0]->place().line())};
    auto set = [](std::vector<Node::Entry> &keys, StringRef key, Node value) {
      keys.push_back({key.str(), {}, std::move(value)});
    };
    auto anyHas = [&](StringRef flag) {
      return llvm::any_of(path, [&](auto *link) { return link->find(flag); });
    };

    set(test.keys, "input", readFileName(findInput(*path.front())));
    for (StringRef flag : {"split-input-file", "allow-unregistered-dialect"})
      if (anyHas(flag))
        set(test.keys, flag, Node::scalar("true"));
    for (const Flow::Call *link : path)
      checkCall(*link);

    std::vector<Node::Entry> expect;
    if (checker && checker->filters.empty())
      set(expect, "filecheck", readFileCheck(checker->command, test.name));
    else if (checker)
      set(expect, "run", readRun(*checker, test.name));
    if (anyHas("verify-diagnostics") && (!checker || checker->filters.empty()))
      set(expect, "verify-diagnostics", Node::scalar("true"));
    set(test.keys, "expect", makeMapNode(std::move(expect)));

    std::string flags;
    for (const CommandFlag &flag : call.flags)
      if (changesPrinting(flag))
        flags += " --" + StringRef(flag.word.text).ltrim('-').str();
    if (printFlags && flags != *printFlags)
      obstacle = "it prints the IR with other flags than the first test does";
    if (!obstacle.empty()) {
      omissions.warn(checker ? checker->command.words.front().place
                             : call.place(),
                     "this check is left out, since " + obstacle);
      return false;
    }
    printFlags = flags;
    if (call.command.mergesErrors)
      omissions.mention("The test '" + test.name +
                        "' sees the IR alone, and not standard error.");
    tests.push_back(std::move(test));
    return true;
  }

  static std::string findInput(const Flow::Call &root) {
    if (root.feeder) {
      ArrayRef<ShellWord> words = root.feeder->words;
      return words.size() == 2 && words[0].text == "cat" ? words[1].text : "";
    }
    return root.operands.empty() ? root.command.input
                                 : root.operands.front().text;
  }

  void checkCall(const Flow::Call &call) {
    if (call.command.words.front().text == "not")
      obstacle = "it expects the tool to fail; write that as 'expect: {error: "
                 "TEXT}'";
    if (!call.filters.empty())
      obstacle = "another program changes the IR on its way";
    for (const CommandFlag &flag : call.flags) {
      StringRef name = flag.name;
      bool hasOwnValue =
          (name == "split-input-file" || name == "verify-diagnostics") &&
          !flag.value().empty() && flag.value() != "all";
      bool printsMore =
          name.starts_with("mlir-print-ir") || name.starts_with("dump-") ||
          name.starts_with("debug") || name.starts_with("mlir-timing") ||
          name.starts_with("mlir-pass-statistics");
      if (hasOwnValue || (printsMore && call.command.mergesErrors))
        obstacle = "a test has nothing like " + flag.word.text;
    }
  }

  /// `path` as the recipe must write it.
  Node readFileName(const std::string &path) {
    if (!llvm::sys::fs::is_regular_file(path)) {
      obstacle = path.empty() ? "another program makes its input"
                              : "there is no file " + quoteYaml(path);
      return {};
    }
    std::error_code error;
    return Node::scalar(std::filesystem::proximate(
                            path, folder.empty() ? "." : folder.str(), error)
                            .string());
  }

  Node readFileCheck(const ShellCommand &command, std::string &testName) {
    CommandArguments arguments = CommandArguments::read(
        ArrayRef(command.words).drop_front(), [](StringRef name) {
          return name.starts_with("check-prefix") ||
                 llvm::is_contained(
                     {"implicit-check-not", "input-file", "dump-input", "D"},
                     name);
        });
    Node file = readFileName(
        arguments.operands.empty() ? "" : arguments.operands.front().text);
    std::vector<Node::Entry> keys{{"file", {}, file}};
    auto append = [&](StringRef key, StringRef item) {
      auto list =
          llvm::find_if(keys, [&](auto &own) { return own.key == key; });
      if (list == keys.end())
        list = keys.insert(list, {key.str(), {}, {Node::Kind::List}});
      list->value.items.push_back(Node::scalar(item));
    };

    for (const CommandFlag &flag : arguments.flags) {
      StringRef name = flag.name;
      if (!flag.word.unknown().empty() && name != "input-file") {
        obstacle = "the value of " + flag.word.unknown().str() + " is unknown";
      } else if (name.starts_with("check-prefix")) {
        for (StringRef prefix : llvm::split(flag.value(), ',')) {
          append("check-prefixes", prefix);
          prefix.consume_front("CHECK");
          if (std::string own = prefix.ltrim("-_").lower();
              isParameterName(own))
            testName = own;
        }
      } else if (name == "implicit-check-not") {
        append(name, flag.value());
      } else if (name.starts_with("D")) {
        append("defines", name == "D"
                              ? flag.value()
                              : StringRef(flag.word.text).ltrim('-').substr(1));
      } else if (llvm::is_contained({"allow-unused-prefixes",
                                     "enable-var-scope", "ignore-case",
                                     "match-full-lines", "strict-whitespace"},
                                    name)) {
        if (flag.value() != "false" && flag.value() != "0")
          keys.push_back({flag.name, {}, Node::scalar("true")});
      } else if (!name.starts_with("dump-input") &&
                 !llvm::is_contained({"input-file", "v", "vv", "color"},
                                     name)) {
        obstacle = "a test has nothing like " + flag.word.text;
      }
    }
    return keys.size() == 1 ? file : makeMapNode(std::move(keys));
  }

  /// For `mlir-runner -e NAME | FileCheck`.
  Node readRun(const Flow::Reader &checker, std::string &testName) {
    const ShellCommand &runner = checker.filters.front();
    CommandArguments arguments = CommandArguments::read(
        ArrayRef(runner.words).drop_front(), [](StringRef name) {
          return llvm::is_contained({"e", "entry-point-result", "shared-libs"},
                                    name);
        });
    const CommandFlag *entry = arguments.find("e"),
                      *result = arguments.find("entry-point-result");
    if (checker.filters.size() > 1 || !callsRunner(runner))
      obstacle = "it reads what another program makes of the IR";
    else if (!result || result->value() != "void")
      obstacle = "it reads the result that the runner prints; write that as "
                 "'run: {results: [VALUE]}'";
    else if (arguments.find("shared-libs"))
      omissions.mention("Give `pipeline-run test` the paths of the runner's "
                        "libraries, with --shared-libs.");
    return makeMapNode(
        {{"entry", {}, Node::scalar(entry ? entry->value() : "main")},
         {"filecheck", {}, readFileCheck(checker.command, testName)}});
  }

  StringRef folder;
  Omissions &omissions;
  /// Why the test in the making cannot be one, if that is so.
  std::string obstacle;
};
} // namespace

std::vector<LitTest> pipeline_run::takeLitTests(Flow &flow, StringRef folder,
                                                Omissions &omissions) {
  LitTestMaker maker(folder, omissions);
  for (Flow::Call &call : flow.calls)
    maker.addTestsOf(call);
  if (!maker.printFlags.value_or("").empty())
    omissions.mention("Run `pipeline-run test` with" + *maker.printFlags + ".");

  llvm::StringSet<> names;
  for (LitTest &test : maker.tests) {
    std::string stem = test.name;
    for (unsigned count = 2; !names.insert(test.name).second; ++count)
      test.name = stem + "-" + std::to_string(count);
  }
  llvm::SmallPtrSet<const Flow::Call *, 8> tested;
  for (const LitTest &test : maker.tests)
    tested.insert_range(test.last->path());
  for (Flow::Call &call : flow.calls)
    if (tested.contains(&call))
      std::erase_if(call.flags, [](const CommandFlag &flag) {
        return changesPrinting(flag) ||
               llvm::is_contained({"split-input-file", "verify-diagnostics",
                                   "allow-unregistered-dialect"},
                                  StringRef(flag.name));
      });
  return std::move(maker.tests);
}
