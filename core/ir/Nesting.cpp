#include "core/ir/Nesting.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <sys/resource.h>

using namespace pipeline_run;
using mlir::Operation;

size_t pipeline_run::nestingLimit() {
  constexpr size_t bytesPerLevel = 4096;
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  return stack.rlim_cur / bytesPerLevel;
}

static LogicalResult reportTooDeep(mlir::Location location) {
  mlir::InFlightDiagnostic error = mlir::emitError(location)
                                   << "this is nested beyond the limit of "
                                   << nestingLimit() << " levels";
  error.attachNote(mlir::UnknownLoc::get(location.getContext()))
      << "the limit is one level for each 4 KiB of stack; `ulimit -s` raises "
         "it";
  return error;
}

namespace {
/// Follows the depth of MLIR text, knowing no more of its syntax than that
/// takes. It need not be right about text that the parser will refuse.
class DepthScanner {
public:
  explicit DepthScanner(StringRef text) : text(text) {}

  /// The offset at which the text first nests beyond `limit`.
  std::optional<size_t> findExcess(size_t limit) {
    for (; at < text.size(); ++at) {
      size_t start = at, reached = scanToken();
      if (reached > limit)
        return start;
      if (defined)
        *defined = std::max(*defined, reached);
    }
    return std::nullopt;
  }

private:
  /// An open bracket, and the operators since its last comma.
  struct Level {
    char opener;
    size_t operators = 0;
  };

  /// The parser recurses for each operator of an affine expression, but with
  /// smaller frames than for a region.
  static constexpr size_t operatorsPerLevel = 2;

  size_t depth() const { return levels.size() + operators / operatorsPerLevel; }

  /// Leaves `at` on the token's last character, and returns how deep it
  /// reaches, or 0 if it adds nothing.
  size_t scanToken() {
    char c = text[at], next = at + 1 < text.size() ? text[at + 1] : '\0';
    switch (c) {
    case '"':
      for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at)
        at += text[at] == '\\';
      return 0;
    case '/':
      if (next == '/')
        at = std::min(text.find_first_of("\r\n", at), text.size()) - 1;
      return 0;
    case '\n':
      defined = levels.empty() ? nullptr : defined;
      return 0;
    case '<':
      if (next == '=')
        return 0;
      [[fallthrough]];
    case '{':
    case '(':
    case '[':
      levels.push_back({c});
      return depth();
    case '>':
      // Not so in `->` and `>=`.
      if (!levels.empty() && levels.back().opener == '<' && text[at - 1] != '-')
        close();
      return 0;
    case '}':
    case ')':
    case ']':
      close();
      return 0;
    case ',':
      endExpression();
      return 0;
    case '+':
    case '-':
    case '*':
      return addOperator();
    case '#':
    case '!':
      return scanAlias();
    case ' ':
      return (next == 'm' || next == 'f' || next == 'c') && isAtNamedOperator()
                 ? addOperator()
                 : 0;
    default:
      return 0;
    }
  }

  bool isAtNamedOperator() const {
    StringRef rest = text.substr(at + 1);
    return rest.starts_with("mod ") || rest.starts_with("floordiv ") ||
           rest.starts_with("ceildiv ");
  }

  size_t addOperator() {
    if (levels.empty() || !StringRef("([").contains(levels.back().opener))
      return 0;
    ++levels.back().operators;
    ++operators;
    return depth();
  }

  void endExpression() {
    if (!levels.empty())
      operators -= std::exchange(levels.back().operators, 0);
  }

  void close() {
    endExpression();
    if (!levels.empty())
      levels.pop_back();
  }

  size_t scanAlias() {
    size_t start = at;
    while (at + 1 < text.size() && (llvm::isAlnum(text[at + 1]) ||
                                    StringRef("_$.-").contains(text[at + 1])))
      ++at;
    StringRef name = text.slice(start, at + 1);
    if (!levels.empty() || !text.substr(at + 1).ltrim().starts_with("="))
      return depth() + aliasDepths.lookup(name);
    defined = &aliasDepths[name];
    return 0;
  }

  StringRef text;
  size_t at = 0;
  SmallVector<Level> levels;
  /// Of all open levels.
  size_t operators = 0;
  llvm::StringMap<size_t> aliasDepths;
  /// The depth of the alias whose definition is being read, if any.
  size_t *defined = nullptr;
};
} // namespace

LogicalResult pipeline_run::checkNesting(StringRef text, StringRef name,
                                         mlir::MLIRContext &context) {
  std::optional<size_t> excess = DepthScanner(text).findExcess(nestingLimit());
  if (!excess)
    return success();
  StringRef before = text.take_front(*excess);
  return reportTooDeep(mlir::FileLineColLoc::get(
      &context, name, before.count('\n') + 1, *excess - before.rfind('\n')));
}

LogicalResult pipeline_run::checkNesting(mlir::ModuleOp module) {
  // The ops that hold regions, level by level.
  std::vector<SmallVector<Operation *, 1>> levels{{module}};
  while (!levels.back().empty()) {
    SmallVector<Operation *, 1> deeper;
    for (Operation *parent : levels.back())
      for (mlir::Region &region : parent->getRegions())
        for (Operation &child : region.getOps())
          if (child.getNumRegions() > 0)
            deeper.push_back(&child);
    levels.push_back(std::move(deeper));
  }
  // The outermost module may have been implicit in the text.
  size_t limit = nestingLimit();
  if (levels.size() - 2 <= limit)
    return success();

  mlir::Location location = levels[limit + 1].front()->getLoc();
  // Emptied from the inside out, the ops are freed without recursion.
  for (ArrayRef<Operation *> level : llvm::reverse(levels)) {
    for (Operation *op : level) {
      for (mlir::Region &region : op->getRegions()) {
        region.dropAllReferences();
        region.getBlocks().clear();
      }
    }
  }
  return reportTooDeep(location);
}
