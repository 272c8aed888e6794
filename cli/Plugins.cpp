#include "cli/Plugins.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Support/FileSystem.h"

using namespace pipeline_run;

LogicalResult pipeline_run::loadPlugins(ArrayRef<std::string> paths,
                                        mlir::DialectRegistry &dialects,
                                        Diagnostics &diagnostics) {
  for (const std::string &path : paths) {
    // The loader would look for a bare name everywhere but here.
    std::string library =
        !StringRef(path).contains('/') && llvm::sys::fs::exists(path)
            ? "./" + path
            : path;
    llvm::Expected<mlir::DialectPlugin> dialectPlugin =
        mlir::DialectPlugin::load(library);
    llvm::Expected<mlir::PassPlugin> passPlugin =
        mlir::PassPlugin::load(library);
    if (dialectPlugin)
      dialectPlugin->registerDialectRegistryCallbacks(dialects);
    if (passPlugin)
      passPlugin->registerPassRegistryCallbacks();
    bool loaded = dialectPlugin || passPlugin;
    llvm::consumeError(dialectPlugin.takeError());
    std::string reason = llvm::toString(passPlugin.takeError());
    if (!loaded)
      return diagnostics
          .error("cannot load the plugin '" + Twine(path) + "': " + reason)
          .note("a plugin is built against MLIR 22's shared library, and "
                "defines mlirGetPassPluginInfo or mlirGetDialectPluginInfo");
  }
  return success();
}
