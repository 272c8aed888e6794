#include "core/tool/Tool.h"

#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/xxhash.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

using namespace pipeline_run;
namespace fs = llvm::sys::fs;

/// Of the file in which a tool's answers are remembered.
static constexpr int memoVersion = 1;

static bool isOutputFlag(StringRef argument) {
  StringRef name = argument.ltrim('-');
  return (name.starts_with("mlir-print-") && !name.contains("-ir-") &&
          !name.contains("-on-diagnostic")) ||
         name.starts_with("mlir-elide-") || name.starts_with("mlir-pretty-") ||
         name.starts_with("mlir-use-nameloc") ||
         name.starts_with("emit-bytecode");
}

/// Text that changes when the file at `path` does.
static std::string stampOf(const std::string &path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return llvm::formatv("{0} {1} {2} {3}.{4}\n", path, status.st_ino,
                       status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

Tool::Tool(ToolCommand given) : command(std::move(given)) {
  llvm::copy_if(command.arguments, std::back_inserter(printing), isOutputFlag);
  std::erase_if(command.arguments, isOutputFlag);
  if (failed(locate()))
    return;
  if (recall()) {
    catalog.read(helpText);
    return;
  }
  ask();
  if (defect.empty())
    remember();
}

LogicalResult Tool::locate() {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(program());
  if (!path) {
    // Distributions add the version: fir-opt-22.
    std::string numbered =
        command.program + "-" + std::to_string(LLVM_VERSION_MAJOR);
    defect = "is not in PATH";
    if (fs::is_regular_file(program()))
      defect += "; for the file here, write './" + command.program + "'";
    else if (llvm::sys::findProgramByName(numbered))
      defect += "; did you mean '" + numbered + "'?";
    return failure();
  }
  if (!fs::is_regular_file(*path)) {
    defect = fs::exists(*path) ? "is not a file" : "does not exist";
    return failure();
  }
  paths.push_back(*path);
  for (StringRef argument : command.arguments)
    for (StringRef part : llvm::split(argument.ltrim('@'), '='))
      if (fs::is_regular_file(part))
        paths.push_back(part.str());
  return success();
}

void Tool::ask() {
  ProcessResult help = run({"--help"}, {.isQuery = true});
  helpText = validUTF8(help.output->getBuffer());
  catalog.read(helpText);
  if (!help.succeeded() && catalog.passes.empty()) {
    defect = help.describeEnd();
    if (help.obstacle.empty())
      defect = "is no MLIR driver: asked for --help, it " + defect;
    if (StringRef said = help.messages->getBuffer().trim(); !said.empty())
      defect += ": " + validUTF8(said.split('\n').first.take_front(200));
    return;
  }
  if (catalog.passes.empty() ||
      !llvm::is_contained(catalog.flags, "pass-pipeline")) {
    defect =
        "is no MLIR driver: its --help shows no --pass-pipeline and passes";
    return;
  }
  // The help is put together before a plugin among the arguments is loaded.
  if (paths.size() > 1 && llvm::is_contained(catalog.flags, "list-passes")) {
    ToolHelp listed;
    std::string list = validUTF8(
        run({"--list-passes"}, {.isQuery = true}).output->getBuffer());
    // The help comes last, since it alone tells pipelines from passes.
    helpText = list + "General options:\n" + helpText;
    listed.read(helpText);
    catalog = std::move(listed);
  }
  versionText =
      validUTF8(run({"--version"}, {.isQuery = true}).output->getBuffer());
}

bool Tool::hasOurVersion() const {
  return StringRef(versionText)
      .contains("LLVM version " + std::to_string(LLVM_VERSION_MAJOR) + ".");
}

bool Tool::printsIR() const {
  return llvm::any_of(command.arguments, [](StringRef argument) {
    return argument.ltrim('-').starts_with("mlir-print-ir-");
  });
}

std::string Tool::identity() const {
  std::string text = llvm::join(command.arguments, "\n") + "\n" +
                     llvm::join(printing, "\n") + "\n";
  for (const std::string &path : paths)
    text += stampOf(path);
  // The loader then lists the libraries, and does not start the program.
  ProcessResult libraries =
      run({"--version"},
          {.variables = {"LD_TRACE_LOADED_OBJECTS=1"}, .isQuery = true});
  for (StringRef line : llvm::split(libraries.output->getBuffer(), '\n'))
    text += stampOf(line.split(" => ").second.rsplit(" (").first.str());
  return text;
}

ProcessResult Tool::run(ArrayRef<std::string> arguments,
                        const ProcessOptions &options) const {
  std::vector<std::string> words{paths.front()};
  llvm::append_range(words, command.arguments);
  llvm::append_range(words, arguments);
  spdlog::debug("starting {}",
                llvm::join(llvm::map_range(words, shellQuote), " "));
  return runProcess(words, options);
}

StringRef Tool::nestingOf(StringRef pass, StringRef op) {
  findNestings(pass.str(), op);
  std::scoped_lock lock(mutex);
  return nestings[(op + " " + pass).str()];
}

void Tool::findNestings(ArrayRef<std::string> passes, StringRef op) {
  std::scoped_lock lock(mutex);
  std::vector<std::string> unknown;
  for (const std::string &pass : passes)
    if (catalog.passes.contains(pass) &&
        nestings.try_emplace(op.str() + " " + pass).second)
      unknown.push_back(pass);
  if (unknown.empty())
    return;
  probe(std::move(unknown), op);
  remember();
}

// The help names no anchors, but the pass manager does when it refuses a pass.
// The probe's input is an empty module, which holds no `op`, so no pass runs.
void Tool::probe(std::vector<std::string> passes, StringRef op) {
  while (!passes.empty()) {
    ProcessResult answer = run({"--pass-pipeline=builtin.module(" + op.str() +
                                "(" + llvm::join(passes, ",") + "))"},
                               {.isQuery = true});
    if (answer.succeeded())
      return;
    StringRef said = answer.messages->getBuffer();
    auto between = [&](StringRef before, char after) {
      return said.split(before).second.split(after).first;
    };
    auto refused = passes.size() == 1
                       ? passes.begin()
                       : llvm::find(passes, between("failed to add `", '`'));
    if (refused == passes.end()) {
      // This message has only the name of the pass's class.
      auto middle = passes.begin() + passes.size() / 2;
      probe({middle, passes.end()}, op);
      passes.erase(middle, passes.end());
      continue;
    }
    nestings[op.str() + " " + *refused] =
        said.contains("unable to schedule") ? "any"
                                            : between("restricted to '", '\'');
    passes.erase(refused);
  }
}

std::string Tool::memoPath() const {
  std::string key = llvm::join(command.arguments, "\n");
  for (const std::string &path : paths)
    key += stampOf(path);
  llvm::SmallString<128> path;
  if (llvm::sys::path::cache_directory(path))
    llvm::sys::path::append(path, "pipeline-run", "tools",
                            llvm::sys::path::filename(program()) + "-" +
                                llvm::utohexstr(llvm::xxh3_64bits(key)) +
                                ".json");
  return path.str().str();
}

bool Tool::recall() {
  auto file = llvm::MemoryBuffer::getFile(memoPath());
  std::optional<llvm::json::Value> memo =
      file ? llvm::expectedToOptional(llvm::json::parse((*file)->getBuffer()))
           : std::nullopt;
  if (!memo)
    return false;
  llvm::json::Path::Root root;
  llvm::json::ObjectMapper fields(*memo, root);
  int version = 0;
  return fields && fields.map("version", version) && version == memoVersion &&
         fields.map("help", helpText) && fields.map("about", versionText) &&
         fields.map("nestings", nestings);
}

// If this fails, the next run asks the tool again.
void Tool::remember() const {
  std::string path = memoPath();
  Diagnostics ignored(llvm::nulls());
  if (path.empty() ||
      failed(createFolder(llvm::sys::path::parent_path(path), ignored)))
    return;
  llvm::json::Object known;
  for (const auto &[place, nesting] : nestings)
    known[validUTF8(place)] = validUTF8(nesting);
  (void)printToFile(path, ignored, [&](raw_ostream &os) {
    os << llvm::json::Value(llvm::json::Object{{"version", memoVersion},
                                               {"help", helpText},
                                               {"about", versionText},
                                               {"nestings", std::move(known)}});
  });
}
