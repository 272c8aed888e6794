// As Make does, this first reads all rules and variables, and then expands the
// recipes in the order of their dependencies. The shell parser gets each one on
// the lines where it is written, so that diagnostics point into the Makefile.

#include "core/authoring/import/Makefile.h"

#include "core/authoring/import/MakeVariables.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace pipeline_run;

bool pipeline_run::looksLikeMakefile(const Source &source) {
  StringRef name = llvm::sys::path::filename(source.name());
  if (name.contains_insensitive("makefile") || name.ends_with(".mk"))
    return true;
  auto has = [&](StringRef pattern) {
    return llvm::Regex(pattern, llvm::Regex::Newline).match(source.text());
  };
  if (name.ends_with(".sh") || has("^[_[:alnum:]]+[ \t]*[:?]="))
    return !name.ends_with(".sh");
  // A rule, an assignment with spaces, or what only Make's recipes hold.
  return !source.text().starts_with("#!") &&
         (has("^[^[:space:]#][^=\"']*:([^=\"']*)?\n[ \t]") ||
          has("^[_[:alnum:]]+[ \t]+\\+?=") || has("^[ \t]*@") ||
          has(R"(\$[<^]|\$\([_A-Z0-9]+\))"));
}

namespace {
struct MakeAssignment {
  std::string name, sign, value;

  static std::optional<MakeAssignment> parse(StringRef line) {
    static const llvm::Regex form(
        "^((export|override)[ \t]+)*([^[:space:]:=+?!]+)[ \t]*(:{0,3}=|[+?!]=)"
        "[ \t]*(.*)$");
    SmallVector<StringRef, 6> groups;
    if (!form.match(line.trim(), &groups))
      return std::nullopt;
    return MakeAssignment{groups[3].str(), groups[4].str(), groups[5].str()};
  }
};

struct MakeRule {
  std::vector<std::string> targets, prerequisites;
  /// For a static pattern rule, the pattern of its targets.
  std::string targetPattern;
  /// Each line of the recipe, with those that a backslash joins to it.
  std::vector<ShellWord> lines;
  bool isConditional = false, wasVisited = false;
};

class MakefileReader {
public:
  MakefileReader(FileReader &files, Diagnostics &diagnostics)
      : files(files), diagnostics(diagnostics) {}

  void read(const SourcePtr &source) {
    for (StringRef rest = source->text(); !rest.empty();) {
      Place place{source, source->text().size() - rest.size()};
      size_t end = rest.find('\n');
      while (end != StringRef::npos && rest.take_front(end).ends_with("\\"))
        end = rest.find('\n', end + 1);
      readLine({rest.take_front(end).str(), place});
      rest = rest.substr(end).substr(1);
    }
  }

  std::optional<ShellScript> build(StringRef goal) {
    if (goal.empty()) {
      // A pattern is best seen with the files that another rule asks of it.
      for (bool patterns : {false, true})
        for (MakeRule &rule : rules)
          if (StringRef(rule.targets.front()).contains('%') == patterns)
            visit(rule, rule.targets.front(), "%", 0);
    } else if (!make(goal, 0)) {
      std::vector<std::string> known;
      for (const MakeRule &rule : rules)
        if (!rule.lines.empty() && !rule.targets.front().empty())
          known.push_back(rule.targets.front());
      diagnostics.error("no rule makes '" + goal + "'")
          .note(didYouMean(goal, known))
          .note(known.empty()
                    ? ""
                    : "there are rules for " + listInWords(known, "and"));
      return std::nullopt;
    }
    return std::move(script);
  }

private:
  /// One `ifeq` with its `else` branches.
  struct Condition {
    /// Whether the current branch is taken, and whether an earlier one was.
    std::optional<bool> holds, hasHeld = false;
  };

  /// Whether the current line counts, if that is known.
  std::optional<bool> isActive() const {
    std::optional<bool> active = true;
    for (const Condition &condition : conditions) {
      if (condition.holds == false)
        return false;
      active = condition.holds ? active : std::nullopt;
    }
    return active;
  }

  bool readCondition(StringRef line) {
    auto split = [](StringRef text) {
      StringRef word = text.trim().take_while(llvm::isAlpha);
      return std::pair(word, text.trim().drop_front(word.size()));
    };
    auto [keyword, rest] = split(line);
    if (llvm::is_contained({"ifeq", "ifneq", "ifdef", "ifndef"}, keyword)) {
      conditions.push_back({scope.holds(keyword, rest)});
    } else if (keyword == "else" && !conditions.empty()) {
      Condition &last = conditions.back();
      if (last.hasHeld != true && last.holds != false)
        last.hasHeld = last.holds;
      std::tie(keyword, rest) = split(rest);
      last.holds = keyword.empty() ? true : scope.holds(keyword, rest);
      if (last.hasHeld == true)
        last.holds = false;
      else if (!last.hasHeld && last.holds == true)
        last.holds.reset();
    } else if (keyword == "endif" && !conditions.empty()) {
      conditions.pop_back();
    } else {
      return false;
    }
    return true;
  }

  void readLine(const ShellWord &written) {
    StringRef raw = written.text;
    if (definition) {
      if (raw.trim() != "endef")
        definition->value +=
            (definition->value.empty() ? "" : "\n") + raw.str();
      else
        assign(*std::exchange(definition, std::nullopt), written.place);
      return;
    }
    std::string joined =
        llvm::join(llvm::map_range(llvm::split(raw.split('#').first, "\\\n"),
                                   [](StringRef part) { return part.trim(); }),
                   " ");
    StringRef line = joined;
    bool isRecipe = isInRule && raw.starts_with("\t");
    if (line.empty() || (!isRecipe && readCondition(line)))
      return;
    if (isActive() == false)
      script.unread.push_back({joined, written.place});
    else if (isRecipe || !readStatement(line, written))
      addRecipeLine(written);
  }

  /// Reads anything but a line of a recipe.
  bool readStatement(StringRef line, const ShellWord &written) {
    auto [word, rest] = llvm::getToken(line);
    if (word == "define") {
      definition = MakeAssignment{llvm::getToken(rest).first.str(), "="};
    } else if (std::optional assignment = MakeAssignment::parse(line)) {
      assign(*assignment, written.place);
    } else if (word.ltrim("-s") == "include") {
      include(rest, written.place);
    } else if (size_t colon = findOutsideReferences(line, ":\"'=");
               line.substr(colon).starts_with(":") &&
               !line.take_front(colon).contains(" -")) {
      readRule(line.take_front(colon), line.substr(colon).ltrim(':'),
               written.place);
    } else {
      return llvm::is_contained({"export", "unexport", "vpath"}, word);
    }
    return true;
  }

  void assign(const MakeAssignment &assignment, const Place &place) {
    std::string name = scope.expand(assignment.name);
    std::optional<bool> active = isActive();
    isInRule = false;
    if (active == false || (!active && assignment.sign == "+="))
      script.unread.push_back({name + " += " + assignment.value, place});
    else if (!active || assignment.sign == "!=")
      scope.forget(name);
    else
      scope.assign(name, assignment.sign, assignment.value);
  }

  /// A missing file is one that the build makes, or that lies elsewhere. Its
  /// variables are then unknown, which is said where they matter.
  void include(StringRef names, const Place &place) {
    for (const std::string &name : expandWords(names)) {
      std::string path =
          resolvePath(llvm::sys::path::parent_path(place.source->name()), name);
      if (!llvm::sys::fs::is_regular_file(path) ||
          !included.insert(path).second || included.size() > 64)
        continue;
      files.noteRead(path);
      if (std::optional<std::string> text =
              readTextFile(path, diagnostics, place))
        read(std::make_shared<Source>(path, *text, Source::Origin::File));
    }
  }

  std::vector<std::string> expandWords(StringRef text) {
    std::string expanded = scope.expand(text);
    std::vector<std::string> words;
    for (StringRef rest = StringRef(expanded).trim(); !rest.empty();) {
      StringRef word = rest.take_front(findOutsideReferences(rest, " \t"));
      words.push_back(llvm::sys::path::remove_leading_dotslash(word).str());
      rest = rest.drop_front(word.size()).ltrim();
    }
    return words;
  }

  void readRule(StringRef targets, StringRef rest, const Place &place) {
    MakeRule rule{expandWords(targets)};
    if (std::optional assignment = MakeAssignment::parse(rest)) {
      for (const std::string &target : rule.targets)
        targetVariables[target].push_back(*assignment);
      return;
    }
    auto [names, command] = rest.split(';');
    if (size_t colon = findOutsideReferences(names, ":");
        colon != StringRef::npos) {
      rule.targetPattern = scope.expand(names.take_front(colon).trim());
      names = names.substr(colon + 1);
    }
    rule.prerequisites = expandWords(names);
    std::erase(rule.prerequisites, "|");
    // `.PHONY` and its like make nothing.
    if (rule.targets.empty() ||
        llvm::Regex("^\\.[_A-Z]+$").match(rule.targets.front()))
      rule = {.targets = {std::string()}};
    rules.push_back(std::move(rule));
    isInRule = true;
    if (!command.empty())
      addRecipeLine({command.str(), place});
  }

  /// Pasted lines may have lost their tabs, or their rule.
  void addRecipeLine(const ShellWord &line) {
    if (rules.empty())
      rules.push_back({.targets = {std::string()}});
    rules.back().lines.push_back(line);
    rules.back().isConditional |= !isActive().has_value();
  }

  /// Visits the rules for `target`, and tells whether there is one.
  bool make(StringRef target, unsigned depth) {
    bool isKnown = false, hasRecipe = false;
    for (MakeRule &rule : rules) {
      if (llvm::is_contained(rule.targets, target)) {
        isKnown = true;
        hasRecipe |= !rule.lines.empty();
        visit(rule, target, "%", depth);
      }
    }
    // Of the patterns that match, the one with the shortest stem wins.
    MakeRule *best = nullptr;
    StringRef bestStem;
    for (MakeRule &rule : rules)
      for (const std::string &pattern : rule.targets)
        if (std::optional<StringRef> stem = matchStem(pattern, target);
            stem && !hasRecipe && !stem->empty() && !rule.lines.empty() &&
            (!best || stem->size() < bestStem.size()))
          std::tie(best, bestStem) = std::pair(&rule, *stem);
    if (best)
      visit(*best, target, bestStem, depth);
    return isKnown || best;
  }

  void visit(MakeRule &rule, StringRef target, StringRef stem, unsigned depth) {
    if (depth > maxRuleDepth || std::exchange(rule.wasVisited, true))
      return;
    if (!rule.targetPattern.empty())
      stem = matchStem(rule.targetPattern, target).value_or(stem);
    std::vector<std::string> prerequisites = rule.prerequisites;
    for (std::string &pattern : prerequisites)
      pattern = fillStem(pattern, stem);

    // A target's own variables hold for its prerequisites too.
    std::optional<MakeScope> outer;
    for (const MakeAssignment &own : targetVariables.lookup(target)) {
      if (!outer)
        outer = scope;
      scope.assign(own.name, own.sign, own.value);
    }
    for (const std::string &prerequisite : prerequisites)
      make(prerequisite, depth + 1);
    scope.assign("@", "=", target);
    scope.assign("*", "=", stem);
    scope.assign("<", "=", prerequisites.empty() ? "" : prerequisites.front());
    scope.assign("^", "=", llvm::join(prerequisites, " "));
    if (target.empty())
      for (StringRef automatic : {"@", "*", "<", "^"})
        scope.forget(automatic);
    addCommands(rule, target);
    if (outer)
      scope = std::move(*outer);
  }

  void addCommands(const MakeRule &rule, StringRef target) {
    if (rule.lines.empty())
      return;
    std::string text;
    size_t lineNumber = 1;
    for (const ShellWord &line : rule.lines) {
      size_t gap = std::max<size_t>(line.place.line(), lineNumber + 1) -
                   lineNumber - (text.empty() && line.place.line() == 1);
      std::string expanded = removePrefixes(scope.expandFlags(line.text));
      text.append(gap, '\n').append(expanded);
      lineNumber += gap + StringRef(expanded).count('\n');
    }
    size_t first = script.commands.size();
    parseShell(
        std::make_shared<Source>(rule.lines.front().place.source->name().str(),
                                 text, Source::Origin::CommandLine),
        script, [&](StringRef name) { return scope.valueOf(name); });
    for (ShellCommand &command : llvm::drop_begin(script.commands, first)) {
      command.rule = target;
      command.isConditional |= rule.isConditional;
    }
  }

  /// Blanks the `@`, `-` and `+` before each command, which are for Make.
  static std::string removePrefixes(std::string recipe) {
    bool startsCommand = true;
    for (size_t i = 0; i < recipe.size(); ++i) {
      char &c = recipe[i];
      // A line of flags that has lost its backslash keeps its dashes.
      bool isFlag = StringRef(recipe).substr(i).starts_with("--");
      if (startsCommand && StringRef("@+-").contains(c) && !isFlag)
        c = ' ';
      else if (c != ' ' && c != '\t')
        startsCommand = c == '\n' && (i == 0 || recipe[i - 1] != '\\');
    }
    return recipe;
  }

  static constexpr unsigned maxRuleDepth = 256;

  FileReader &files;
  Diagnostics &diagnostics;
  MakeScope scope;
  std::vector<MakeRule> rules;
  llvm::StringMap<std::vector<MakeAssignment>> targetVariables;
  std::vector<Condition> conditions;
  /// The `define` that is being read.
  std::optional<MakeAssignment> definition;
  llvm::StringSet<> included;
  bool isInRule = false;
  ShellScript script;
};
} // namespace

std::optional<ShellScript>
pipeline_run::parseMakefile(const SourcePtr &source, StringRef goal,
                            FileReader &files, Diagnostics &diagnostics) {
  MakefileReader reader(files, diagnostics);
  reader.read(source);
  return reader.build(goal);
}
