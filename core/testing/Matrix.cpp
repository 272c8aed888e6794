#include "core/testing/Matrix.h"

#include "core/recipe/Parameters.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

constexpr size_t maxMatrixCells = 4096;

static LogicalResult checkAxis(const Node::Entry &axis, const Node *with,
                               Diagnostics &diagnostics) {
  if (const Node *fixed = with ? with->find(axis.key) : nullptr)
    return diagnostics
        .error(axis.keyPlace,
               "'" + axis.key + "' is in both 'matrix' and 'with'")
        .note("remove one of the two; the other is here", fixed->place);
  if (!axis.value.isList() || axis.value.items.empty())
    return diagnostics
        .error(axis.value.place, "in a 'matrix', '" + axis.key +
                                     "' needs a list of at least one value")
        .note("write " + axis.key + ": [A, B], or move it to 'with'");
  llvm::StringSet<> seen;
  for (const Node &value : axis.value.items)
    if (!seen.insert(value.str()).second)
      return diagnostics.error(value.place, "'" + axis.key + "' lists " +
                                                value.str() + " twice");
  return success();
}

static std::optional<MatrixCell> makeCell(const Node &test,
                                          ArrayRef<Node::Entry> choices,
                                          Diagnostics &diagnostics) {
  Parameters::Values values;
  SmallVector<std::string> labels;
  for (const Node::Entry &choice : choices) {
    values[choice.key] = choice.value;
    labels.push_back(
        choice.key + "=" +
        (choice.value.isScalar() ? choice.value.text : choice.value.str()));
  }
  Parameters parameters(Recipe(), {}, std::move(values), {}, diagnostics);

  MatrixCell cell{" [" + llvm::join(labels, ", ") + "]", test};
  if (!test.find("with"))
    cell.test.entries.push_back({"with", test.place, {}});
  for (Node::Entry &entry : cell.test.entries) {
    if (entry.key == "with") {
      entry.value.kind = Node::Kind::Map;
      llvm::append_range(entry.value.entries, choices);
    } else if (entry.key == "expect") {
      Diagnostics::Context hint(
          diagnostics, "under 'expect', only the names of this 'matrix' count",
          test.find("matrix")->place);
      std::optional<Node> expect = parameters.substitute(entry.value);
      if (!expect)
        return std::nullopt;
      entry.value = std::move(*expect);
    }
  }
  return cell;
}

std::vector<MatrixCell> pipeline_run::expandMatrix(const Node &test,
                                                   Diagnostics &diagnostics) {
  const Node *matrix = test.find("matrix"), *with = test.find("with");
  if (!matrix)
    return {{"", test}};
  if (failed(expectMap(*matrix, "'matrix'", diagnostics)) ||
      (with && failed(expectMap(*with, "'with'", diagnostics))))
    return {};
  if (matrix->entries.empty()) {
    diagnostics.error(matrix->place, "this 'matrix' is empty")
        .note("write it as {NAME: [A, B]}");
    return {};
  }

  size_t count = 1;
  for (const Node::Entry &axis : matrix->entries) {
    if (failed(checkAxis(axis, with, diagnostics)))
      return {};
    count *= axis.value.items.size();
    if (count > maxMatrixCells) {
      diagnostics.error(
          matrix->place,
          "this 'matrix' has more than the limit of 4,096 combinations");
      return {};
    }
  }

  std::vector<MatrixCell> cells;
  for (size_t index = 0; index < count; ++index) {
    std::vector<Node::Entry> choices;
    size_t stride = count;
    for (const Node::Entry &axis : matrix->entries) {
      ArrayRef<Node> values = axis.value.items;
      stride /= values.size();
      choices.push_back(
          {axis.key, axis.keyPlace, values[index / stride % values.size()]});
    }
    std::optional<MatrixCell> cell = makeCell(test, choices, diagnostics);
    if (!cell)
      return {};
    cells.push_back(std::move(*cell));
  }
  return cells;
}
