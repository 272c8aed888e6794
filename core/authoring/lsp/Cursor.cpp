#include "core/authoring/lsp/Cursor.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

namespace {
/// Reads YAML line by line, and keeps only the collections that are open.
/// Indentation wins over brackets and quotes, so that one which is left open
/// spoils no more than its own entry.
class CursorScanner {
public:
  explicit CursorScanner(Cursor &cursor)
      : cursor(cursor), path(cursor.path), typed(cursor.typed) {}

  void scanLine(StringRef line, bool isLast) {
    int indent = std::min(line.find_first_not_of(' '), line.size());
    StringRef content = line.drop_front(indent);
    cursor.isInComment = content.starts_with("#") && !isBlockScalar;
    if (cursor.isInComment || (content.empty() && !isLast) || line == "---")
      return;

    bool isDeeper = path.empty() || indent > path.back().indent;
    bool closesBracket = !path.empty() && path.back().isFlow &&
                         (content.starts_with("]") || content.starts_with("}"));
    if (isDeeper &&
        (isBlockScalar || quote || (!typed.empty() && !isInFlow()))) {
      typed += ' ';
    } else if (!(isInFlow() && (isDeeper || closesBracket))) {
      startBlockLine(indent, startsItem(content));
    }
    for (size_t i = indent; i < line.size() && !cursor.isInComment; ++i)
      scan(line, i);
  }

private:
  bool isInFlow() const { return !path.empty() && path.back().isFlow; }
  static bool startsItem(StringRef text) {
    return text == "-" || text.starts_with("- ");
  }

  void endScalar() {
    if (!path.empty() && !path.back().key.empty() && !typed.empty())
      path.back().entries[path.back().key] = StringRef(typed).trim();
    typed.clear();
    quote = 0;
    isBlockScalar = false;
  }

  void startBlockLine(int indent, bool isItem) {
    endScalar();
    // A list may be indented as far as its key.
    while (!path.empty() &&
           (path.back().isFlow || path.back().indent > indent ||
            (path.back().indent == indent && path.back().isList && !isItem)))
      path.pop_back();
    bool continuesMap =
        !path.empty() && path.back().indent == indent && !isItem;
    if (continuesMap)
      path.back().key.clear();
    cursor.mayStartMap = !continuesMap;
  }

  void scan(StringRef line, size_t &i) {
    char c = line[i];
    bool endsToken = i + 1 == line.size() || line[i + 1] == ' ';
    if (isBlockScalar || (quote && c != quote)) {
      typed += c;
      i += quote == '"' && c == '\\';
    } else if (quote) {
      quote = 0;
      wasQuoted = true;
      return;
    } else if (c == '#' && (i == 0 || line[i - 1] == ' ')) {
      cursor.isInComment = true;
    } else if (c == ':' && (endsToken || wasQuoted)) {
      startValue();
    } else if (isInFlow() && (c == ',' || c == ']' || c == '}')) {
      endItem(/*closes=*/c != ',');
    } else if (!typed.empty()) {
      typed += c;
    } else if (c != ' ') {
      startNode(line, i, endsToken);
    }
    wasQuoted = false;
  }

  void startNode(StringRef line, size_t &i, bool endsToken) {
    char c = line[i];
    int column = i;
    scalarColumn = column;
    if (c == '-' && endsToken && !isInFlow()) {
      if (path.empty() || !path.back().isList || path.back().indent != column)
        path.push_back({.isList = true, .indent = column});
      cursor.mayStartMap = true;
    } else if (c == '[' || c == '{') {
      path.push_back({.isList = c == '[',
                      .indent = path.empty() ? -1 : path.back().indent,
                      .isFlow = true});
      cursor.mayStartMap = c == '[';
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '|' || c == '>') {
      isBlockScalar = true;
      cursor.mayStartMap = false;
      i = line.size();
    } else if (c == '&' || c == '!') {
      i = std::min(line.find(' ', i), line.size());
    } else {
      typed += c;
    }
  }

  /// After a colon, the scalar turns out to be a key.
  void startValue() {
    if (cursor.mayStartMap || path.empty()) {
      bool isPair = isInFlow();
      path.push_back({.indent = isPair ? path.back().indent : scalarColumn,
                      .isFlow = isPair,
                      .isPair = isPair});
    }
    path.back().key = StringRef(typed).trim();
    path.back().entries[path.back().key];
    typed.clear();
    cursor.mayStartMap = false;
  }

  void endItem(bool closes) {
    endScalar();
    if (path.back().isPair)
      path.pop_back();
    path.back().key.clear();
    cursor.mayStartMap = !closes && path.back().isList;
    if (closes)
      path.pop_back();
  }

  Cursor &cursor;
  std::vector<Cursor::Collection> &path;
  std::string &typed;
  int scalarColumn = 0;
  char quote = 0;
  bool isBlockScalar = false, wasQuoted = false;
};
} // namespace

Cursor::Cursor(StringRef text, size_t offset) {
  CursorScanner scanner(*this);
  text = text.take_front(offset);
  for (StringRef line : llvm::split(text, '\n'))
    scanner.scanLine(line, line.end() == text.end());
}
