#include "cli/SessionFlags.h"

#include "cli/Command.h"
#include "core/plan/Names.h"
#include "core/recipe/Parameters.h"
#include "core/support/Text.h"
#include "core/tool/Tool.h"
#include "passes/support/ByteSize.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace pipeline_run;

void SessionFlags::declare(CLI::App &app) {
  // The first two are taken out earlier, and stand here for the help.
  app.add_option("--tool", tools,
                 "Run the passes in this mlir-opt-like driver; with NAME, only "
                 "those under 'tool: NAME'")
      ->type_name("[NAME=]PROGRAM");
  app.add_option("--tool-arg", toolArguments, "One more argument for the tool")
      ->type_name("[NAME=]ARG");
  app.add_option("--contracts", contractFiles,
                 "Read contracts, such as `learn` writes")
      ->type_name("FILE")
      ->allow_extra_args(false);
  app.add_option("--cache", cacheFolder,
                 "Reuse the results of earlier runs (default: "
                 "$PIPELINE_RUN_CACHE)")
      ->type_name("DIR");
  app.add_option("--cache-size", cacheSize, "Its bound (default: 2 GiB)")
      ->type_name("SIZE");
  app.add_flag("--no-cache", hasNoCache, "Use no cache");
}

std::string SessionFlags::repeat() const {
  return spellFlag("--tool", tools) + spellFlag("--tool-arg", toolArguments) +
         spellFlag("--contracts", contractFiles);
}

/// Splits `NAME=VALUE`. Without a name, all of `text` is the value.
static std::pair<StringRef, StringRef> splitName(StringRef text) {
  auto [name, value] = text.split('=');
  if (text.contains('=') && isParameterName(name))
    return {name, value};
  return {"", text};
}

static FailureOr<std::vector<ToolCommand>>
readToolFlags(const SessionFlags &flags, Diagnostics &diagnostics) {
  std::vector<ToolCommand> commands;
  auto find = [&](StringRef name) {
    return llvm::find_if(
        commands, [&](const ToolCommand &tool) { return tool.name == name; });
  };
  for (StringRef flag : flags.tools) {
    auto [name, program] = splitName(flag);
    if (program.empty())
      return LogicalResult(
          diagnostics.error("--tool " + flag + " names no program"));
    if (name == engineToolName)
      return LogicalResult(
          diagnostics.error("'" + name +
                            "' is the name of this program's own engine, so it "
                            "cannot name a tool"));
    if (find(name) != commands.end())
      return LogicalResult(
          diagnostics
              .error("--tool is given twice" +
                     (name.empty() ? "" : " for '" + name.str() + "'"))
              .note("name each, as in --tool NAME=PROGRAM, and put its steps "
                    "under 'tool: NAME'"));
    commands.push_back({name.str(), program.str()});
  }

  for (StringRef flag : flags.toolArguments) {
    auto [name, argument] = splitName(flag);
    auto tool =
        name.empty() && commands.size() == 1 ? commands.begin() : find(name);
    if (tool == commands.end())
      return LogicalResult(
          diagnostics.error("--tool-arg " + flag + " is for no tool")
              .note(name.empty() && !commands.empty()
                        ? "say for which, as in --tool-arg NAME=ARG"
                        : "pass --tool " +
                              (name.empty() ? "" : name.str() + "=") +
                              "PROGRAM"));
    tool->arguments.push_back(argument.str());
  }
  return commands;
}

static LogicalResult openCache(const SessionFlags &flags,
                               Invocation &invocation) {
  std::string folder =
      flags.cacheFolder.empty()
          ? llvm::sys::Process::GetEnv("PIPELINE_RUN_CACHE").value_or("")
          : flags.cacheFolder;
  std::optional<double> bytes = parseSize(flags.cacheSize);
  if (!bytes || *bytes < 1 || *bytes > 0x1p62)
    return invocation.diagnostics.error(
        "--cache-size must be a size such as '500 MiB', not '" +
        flags.cacheSize + "'");
  if (folder.empty() || flags.hasNoCache)
    return success();
  if (llvm::sys::fs::exists(folder) && !llvm::sys::fs::is_directory(folder))
    return invocation.diagnostics
        .error("the cache '" + folder + "' is no folder")
        .note("name a folder, which need not exist yet");
  invocation.session.useCache(folder, *bytes, llvm::join(flags.mlirFlags, " "));
  return success();
}

ExitStatus SessionFlags::apply(const CommonFlags &common,
                               Invocation &invocation) const {
  invocation.diagnostics.strict = common.strict;
  invocation.diagnostics.quiet = common.quiet;
  FailureOr<std::vector<ToolCommand>> commands =
      readToolFlags(*this, invocation.diagnostics);
  if (failed(commands))
    return ExitStatus::Misuse;
  for (ToolCommand &command : *commands) {
    llvm::append_range(command.arguments, mlirFlags);
    if (common.allowUnregisteredDialects)
      command.arguments.emplace_back("--allow-unregistered-dialect");
    if (common.threads == 1)
      command.arguments.emplace_back("--mlir-disable-threading");
    invocation.session.addTool(command);
  }
  for (const Tool *tool : invocation.session.registry().tools())
    for (const std::string &file : tool->files())
      invocation.files.noteRead(file);

  for (const std::string &path : contractFiles) {
    SourcePtr file = invocation.loader.loadFile(path, {});
    if (!file ||
        failed(invocation.session.loadContracts(file, invocation.diagnostics)))
      return statusForUnusable(path);
  }
  return succeeded(openCache(*this, invocation)) ? ExitStatus::Done
                                                 : ExitStatus::Misuse;
}

LogicalResult pipeline_run::requireWorkingTools(Invocation &invocation) {
  return NameChecker(invocation.registry(), /*allowUnregistered=*/false,
                     invocation.diagnostics)
      .checkTools();
}
