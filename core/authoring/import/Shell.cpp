// The structure of a shell script: assignments, functions, conditions, pipes
// and redirections. The result is one flat list of commands.

#include "core/authoring/import/ShellWords.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pipeline_run;

namespace {
class ShellParser : ShellWordReader {
public:
  using ShellWordReader::ShellWordReader;

  void parse() {
    readBlock(/*endsAtBrace=*/false);
    // A file of functions is a library, whose callers are elsewhere.
    for (const std::string &name : std::vector(functionOrder))
      if (!functions[name].wasCalled)
        readBody(functions[name].body);
  }

private:
  struct Function {
    /// The script from just after the opening brace.
    StringRef body;
    bool wasCalled = false;
  };

  void readBlock(bool endsAtBrace) {
    llvm::SaveAndRestore outer(braceDepth, 1);
    while (!rest.empty() && (!endsAtBrace || braceDepth > 0)) {
      skipBlanks();
      if (!readKeyword() && !readFunction() && !readAssignment())
        readCommand();
    }
  }

  void readBody(StringRef body) {
    llvm::SaveAndRestore resumed(rest, body);
    readBlock(/*endsAtBrace=*/true);
  }

  /// Reads a word that only structures the script.
  bool readKeyword() {
    StringRef word = rest.take_until([](char c) {
      return llvm::isSpace(c) || StringRef(";()").contains(c);
    });
    if (llvm::is_contained({"then", "do", "case"}, word))
      ++conditionDepth;
    else if (llvm::is_contained({"elif", "fi", "done", "esac"}, word))
      conditionDepth -= conditionDepth > 0;
    else if (word == "{" || word == "}")
      braceDepth += word == "{" ? 1 : -1;
    else if (!llvm::is_contained({"if", "else", "for", "while", "until", "!"},
                                 word) &&
             !rest.starts_with("$ ")) // A prompt, pasted with its command.
      return false;
    rest = rest.drop_front(word.size());
    if (word == "for")
      variables.erase(rest.ltrim().take_while(isShellNameCharacter));
    return true;
  }

  /// Notes where a function's body is, and goes on after it.
  bool readFunction() {
    static const llvm::Regex header(
        R"(^(function +([-_[:alnum:]]+) *(\(\))?|([-_[:alnum:]]+) *\( *\)))"
        R"([[:space:]]*\{)");
    SmallVector<StringRef, 5> groups;
    if (callDepth >= maxCallDepth ||
        !header.match(rest.take_front(128), &groups))
      return false;
    StringRef name = groups[2].empty() ? groups[4] : groups[2];
    rest = rest.drop_front(groups[0].size());
    if (functions.insert_or_assign(name, Function{rest}).second)
      functionOrder.push_back(name.str());

    llvm::SaveAndRestore unchanged(variables);
    llvm::SaveAndRestore skipping(isSkipping, true);
    llvm::SaveAndRestore deeper(callDepth, callDepth + 1);
    readBlock(/*endsAtBrace=*/true);
    return true;
  }

  /// Adds the commands of `function` in place of `command`, which calls it.
  void call(Function &function, const ShellCommand &command) {
    function.wasCalled = true;
    llvm::StringMap<Variable> outer = variables;
    ArrayRef<ShellWord> arguments = ArrayRef(command.words).drop_front();
    bindArguments(arguments);
    size_t first = script.commands.size();
    {
      llvm::SaveAndRestore deeper(callDepth, callDepth + 1);
      llvm::SaveAndRestore condition(conditionDepth,
                                     unsigned(command.isConditional));
      llvm::SaveAndRestore link(follows, Link::None);
      readBody(function.body);
    }
    for (char name : StringRef("@*123456789")) {
      StringRef key(&name, 1);
      if (outer.contains(key))
        variables[key] = outer[key];
      else
        variables.erase(key);
    }
    if (first == script.commands.size())
      return;
    script.commands[first].isPiped = command.isPiped;
    if (!command.input.empty())
      script.commands[first].input = command.input;
    if (!command.output.empty())
      script.commands.back().output = command.output;
  }

  void bindArguments(ArrayRef<ShellWord> arguments) {
    for (size_t i = 0; i < 9; ++i)
      variables[std::to_string(i + 1)] = {
          arguments.drop_front(std::min(i, arguments.size())).take_front()};
    variables["@"] = variables["*"] = {arguments, /*isArray=*/true};
  }

  /// Reads `A=x`, `A+=x` or `A=(x y)`.
  bool readAssignment() {
    StringRef start = rest;
    for (StringRef keyword :
         {"export ", "local ", "readonly ", "declare ", "-a ", "-r ", "-i "})
      rest.consume_front(keyword);
    StringRef name = rest.take_while(isShellNameCharacter);
    rest = rest.drop_front(name.size());
    bool appends = rest.consume_front("+");
    if (name.empty() || !rest.consume_front("=")) {
      rest = start;
      return false;
    }

    Variable value{{}, /*isArray=*/rest.consume_front("(")};
    if (value.isArray) {
      value.words = readElements();
    } else {
      ShellWord &text = value.words.emplace_back();
      for (const ShellWord &word : readWord(/*splitsValues=*/false)) {
        text.text += text.text.empty() ? "" : " ";
        text.append(word);
      }
    }
    bool isUncertain =
        conditionDepth > 0 || follows == Link::And || follows == Link::Or;
    if (appends && isUncertain && variables.contains(name))
      script.unread.push_back(
          {start.drop_back(rest.size()).str(),
           {source, size_t(start.data() - source->text().data())}});
    else if (isUncertain || (appends && !variables.contains(name)))
      variables.erase(name);
    else if (!appends || variables[name].words.empty())
      variables[name] = std::move(value);
    else if (value.isArray)
      llvm::append_range(variables[name].words, value.words);
    else
      variables[name].words.front().append(value.words.front());
    return true;
  }

  /// Reads the rest of an array in parentheses.
  std::vector<ShellWord> readElements() {
    std::vector<ShellWord> words;
    for (skipBlanks(); !rest.empty() && !rest.consume_front(")");
         skipBlanks()) {
      if (isAtEndOfCommand() || StringRef("<>&").contains(rest.front()))
        rest = rest.drop_front();
      else
        llvm::append_range(words, readWord());
    }
    return words;
  }

  void readRedirection(ShellCommand &command, bool isOfOutput) {
    StringRef sign =
        rest.take_while([](char c) { return StringRef("<>&").contains(c); });
    rest = rest.drop_front(sign.size());
    if (sign == "<<")
      rest.consume_front("-");
    skipBlanks();
    std::vector<ShellWord> operand = readWord(/*splitsValues=*/false);
    std::string name = operand.empty() ? "" : operand.front().text;
    if (sign == "<<")
      hereDocumentEnd = name;
    else if (sign == "<")
      command.input = name;
    else if (isOfOutput && sign.ends_with(">"))
      command.output = name;
    command.mergesErrors |= !isOfOutput && sign == ">&";
  }

  void readCommand() {
    ShellCommand command{.isPiped = follows == Link::Pipe,
                         .isConditional =
                             conditionDepth > 0 || follows == Link::Or};
    for (skipBlanks(); !isAtEndOfCommand(); skipBlanks()) {
      bool namesDescriptor =
          llvm::isDigit(rest.front()) && rest.drop_front().starts_with(">");
      bool isOfOutput = !namesDescriptor || rest.front() == '1';
      rest = rest.drop_front(namesDescriptor);
      if (StringRef("<>&").contains(rest.front()))
        readRedirection(command, isOfOutput);
      else
        llvm::append_range(command.words, readWord());
    }
    bool isEmpty = command.words.empty();
    if (!isEmpty && !isSkipping)
      add(std::move(command));
    readSeparator(isEmpty);
  }

  void add(ShellCommand command) {
    StringRef program = command.words.front().text;
    if (auto function = functions.find(program); function != functions.end() &&
                                                 callDepth < maxCallDepth &&
                                                 ++calls <= maxCalls) {
      call(function->second, command);
    } else if (program == "shift" && variables.contains("@")) {
      size_t count = 1;
      StringRef(command.words.back().text).getAsInteger(10, count);
      std::vector<ShellWord> arguments = variables["@"].words;
      bindArguments(
          ArrayRef(arguments).drop_front(std::min(count, arguments.size())));
    } else {
      script.commands.push_back(std::move(command));
    }
  }

  void readSeparator(bool afterNothing) {
    if (rest.consume_front("||"))
      follows = Link::Or;
    else if (rest.consume_front("&&"))
      follows = Link::And;
    else if (rest.consume_front("|&") || rest.consume_front("|"))
      follows = Link::Pipe;
    else if (!rest.empty()) {
      if (rest.front() == '\n' && !hereDocumentEnd.empty())
        skipHereDocument();
      rest = rest.substr(1);
      // A line that ends in a pipe goes on.
      follows = afterNothing && follows == Link::Pipe ? follows : Link::None;
    }
  }

  /// Leaves the line break after the document.
  void skipHereDocument() {
    for (bool atEnd = false; !atEnd && !rest.empty();) {
      StringRef line = rest.drop_front().split('\n').first;
      atEnd = line.trim() == hereDocumentEnd;
      rest = rest.drop_front(line.size() + 1);
    }
    hereDocumentEnd.clear();
  }

  /// How the next command is joined to the last.
  enum class Link { None, Pipe, And, Or };
  /// Functions may call each other without end.
  static constexpr unsigned maxCallDepth = 8, maxCalls = 1000;

  Link follows = Link::None;
  unsigned conditionDepth = 0, callDepth = 0, calls = 0;
  int braceDepth = 0;
  /// True while a function is being defined, and its commands don't run.
  bool isSkipping = false;
  llvm::StringMap<Function> functions;
  std::vector<std::string> functionOrder;
  std::string hereDocumentEnd;
};
} // namespace

void pipeline_run::parseShell(const SourcePtr &source, ShellScript &script,
                              MakeVariables makeVariables) {
  ShellParser(source, script, makeVariables).parse();
}
