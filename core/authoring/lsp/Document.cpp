#include "core/authoring/lsp/Document.h"

#include "core/ir/Chunks.h"
#include "core/recipe/Parameters.h"
#include "core/support/Text.h"

#include "mlir/Support/ToolUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace pipeline_run;

void Document::update(std::string text) {
  auto source = std::make_shared<Source>(path, text, Source::Origin::File);
  Diagnostics own(llvm::nulls());
  effective.emplace(base);
  readParameters(source);
  // A `--set` of the server's is for those recipes that have the parameter.
  std::erase_if(effective->planOptions.settings, [&](const Node::Entry &entry) {
    return llvm::none_of(knownParameters, [&](const Parameter &parameter) {
      return parameter.name == entry.key;
    });
  });
  readComments(source, own);
  excuseUnsetParameters(own);
  checked = std::make_unique<Draft>(path, std::move(text), *effective);
  llvm::append_range(checked->diagnostics, own.all());
}

void Document::readParameters(const SourcePtr &source) {
  Diagnostics ignored(llvm::nulls());
  // With all other keys blanked, a mistake under one of them does no harm.
  std::string text;
  bool isParameters = false;
  for (StringRef line : llvm::split(source->text(), '\n')) {
    if (!line.empty() && llvm::isAlpha(line.front()))
      isParameters = line.starts_with("params:");
    text += (isParameters ? line.str() : std::string(line.size(), ' ')) + '\n';
  }
  bool isBlock = StringRef(text).contains("params:");
  if (std::optional<Recipe> recipe = parseRecipe(
          isBlock ? std::make_shared<Source>(path, text, Source::Origin::File)
                  : source,
          ignored))
    knownParameters = std::move(recipe->parameters);
}

void Document::readComments(const SourcePtr &source, Diagnostics &diagnostics) {
  for (StringRef line : llvm::split(source->text(), '\n')) {
    line = line.ltrim();
    bool isComment = line.consume_front("#");
    line = line.ltrim();
    if (!isComment || !line.consume_front("pipeline-run:"))
      continue;
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    SmallVector<const char *> words;
    llvm::cl::TokenizeGNUCommandLine(line, saver, words);
    for (StringRef word : words) {
      auto [key, value] = word.split('=');
      size_t column = std::min(line.find(key), line.size());
      Place place{source, line.data() - source->text().data() + column};
      Diagnostics ignored(llvm::nulls());
      if (key == "input") {
        loadInput(resolvePath(llvm::sys::path::parent_path(path), value), place,
                  diagnostics);
      } else if (key != "set") {
        diagnostics.warning(place, "unknown setting '" + key + "'")
            .note(didYouMean(key, {"input", "set"}))
            .note("this comment takes input=FILE and set=NAME=VALUE");
      } else if (std::optional setting = parseSetting(value, ignored)) {
        setting->keyPlace = setting->value.place = place;
        effective->planOptions.settings.push_back(std::move(*setting));
      } else {
        diagnostics.error(place, "write set=NAME=VALUE, with VALUE in YAML");
      }
    }
  }
}

void Document::loadInput(const std::string &file, const Place &place,
                         Diagnostics &diagnostics) {
  // A pipe or a device would hold up the server.
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(file, status) ||
      !llvm::sys::fs::is_regular_file(status)) {
    diagnostics.error(place, "there is no file '" + file + "'")
        .note("the path starts at the recipe's folder");
    return;
  }
  if (input.path != file || input.size != status.getSize() ||
      input.modified != status.getLastModificationTime()) {
    input = {file, status.getLastModificationTime(), status.getSize(),
             std::make_unique<Invocation>(base.session, llvm::nulls(),
                                          InvocationOptions{program})};
    Invocation &owner = *input.owner;
    if (std::unique_ptr<llvm::MemoryBuffer> bytes = owner.files.read(file))
      for (auto &chunk : splitInput(std::move(bytes), mlir::kDefaultSplitMarker,
                                    owner.diagnostics))
        if (Program *parsed = owner.parse(std::move(chunk)))
          input.chunks.push_back(parsed);
  }
  effective->inputs = input.chunks;
  for (const Diagnostic &problem : input.owner->diagnostics.all()) {
    if (problem.severity != Severity::Error)
      continue;
    Diagnostic error =
        Diagnostic::at(place, Severity::Error, "the input is not valid");
    error.notes = {problem};
    diagnostics.report(std::move(error));
  }
}

/// A parameter without a default is no mistake of the recipe's, but its steps
/// can't be followed until it has a value.
void Document::excuseUnsetParameters(Diagnostics &diagnostics) {
  PlanOptions &options = effective->planOptions;
  for (const Parameter &parameter : knownParameters) {
    if (parameter.defaultValue ||
        llvm::any_of(options.settings, [&](const Node::Entry &setting) {
          return setting.key == parameter.name;
        }))
      continue;
    options.malformedSettings.push_back(parameter.name);
    Diagnostic remark = Diagnostic::at(
        parameter.place, Severity::Remark,
        "the order of the steps is not checked while '" + parameter.name +
            "' has no value; give it one with '# pipeline-run: set=" +
            parameter.name + "=VALUE'");
    remark.sourceLine.clear();
    diagnostics.report(std::move(remark));
  }
}
