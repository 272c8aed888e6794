// The list of passes has had this form since MLIR 15 at least. `--list-passes`
// indents it less, but for the choices.
//
//     Passes:
//       --canonicalize              -   Canonicalize operations
//         --max-iterations=<long>   - Max. iterations between ...
//         --region-simplify=<value> - Perform control flow optimizations
//     =disabled                     -   Don't run any ...
//     Pass Pipelines:
//       --sparsifier                -   The standard pipeline for ...
//   --pgo-verify-bfi                - The driver's next flag

#include "core/tool/Help.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

namespace {
/// `--name=<type> - description`, or `=name - description` for a choice.
struct HelpRow {
  explicit HelpRow(StringRef line) {
    line = line.ltrim("-=");
    name = line.take_until([](char c) { return c == ' ' || c == '='; });
    line = line.drop_front(name.size());
    if (line.consume_front("=<") || line.consume_front(" <"))
      std::tie(type, line) = line.split('>');
    line = line.ltrim();
    line.consume_front("-");
    description = line.trim();
  }

  StringRef name, type, description;
};
} // namespace

void ToolHelp::read(StringRef text) {
  // How far the heading of the present list is indented, if in one.
  std::optional<size_t> listIndent;
  bool listsPipelines = false;
  Pass *pass = nullptr;
  // The description that a line without a name would go on with.
  std::string *open = nullptr;

  for (StringRef line : llvm::split(text, '\n')) {
    size_t indent = line.find_first_not_of(' ');
    line = line.trim();
    if (line.consume_front("Available Dialects:")) {
      for (StringRef dialect : llvm::split(line, ','))
        dialects.push_back(dialect.trim().str());
    } else if (line == "Passes:" || line == "Pass Pipelines:") {
      listIndent = indent;
      listsPipelines = line != "Passes:";
      pass = nullptr;
    } else if (indent == 0 && line.ends_with_insensitive("options:")) {
      listIndent.reset();
    } else if (line.starts_with("--") && (!listIndent || indent < listIndent)) {
      listIndent.reset();
      flags.push_back(HelpRow(line).name.str());
    } else if (!listIndent || line.empty()) {
      continue;
    } else if (line.starts_with("--") && indent == *listIndent + 2) {
      HelpRow row(line);
      pass =
          &(passes[row.name.str()] = {row.description.str(), listsPipelines});
      open = &pass->summary;
    } else if (pass && line.starts_with("-") && indent == *listIndent + 4) {
      HelpRow row(line);
      pass->options.push_back(
          {row.name.str(), row.description.str(), row.type.str()});
      open = &pass->options.back().description;
    } else if (pass && !pass->options.empty() && line.starts_with("=")) {
      pass->options.back().choices.push_back(HelpRow(line).name.str());
      open = nullptr;
    } else if (pass && open) {
      *open += " " + line.str();
    }
  }
}
