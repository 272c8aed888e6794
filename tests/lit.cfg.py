"""Every .mlir, .yaml, .test and .py file here is a test, unless its folder is excluded."""

import os
import shutil

import lit.formats

config.name = "pipeline-run"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".yaml", ".test", ".py"]
config.excludes = ["Inputs", "benchmarks", "support", "workloads", "lit.cfg.py"]
config.test_source_root = os.path.join(config.source_dir, "tests")
config.test_exec_root = os.path.join(config.binary_dir, "tests")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.binary_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]])
config.environment["PYTHONPATH"] = os.pathsep.join(
    [os.path.join(config.test_source_root, "support"),
     os.path.join(config.source_dir, "cli", "python")])
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

# See install_jax in third_party/install.sh.
cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
jax_python = os.environ.get("JAX_PYTHON") or os.path.join(cache, "pipeline-run/jax/bin/python")
if shutil.which(jax_python):
    config.available_features.add("jax")

plugin = os.path.join(config.binary_dir, "lib", "libPipelineRunPlugin.so")
config.substitutions += [
    ("%python", config.python),
    ("%jax_python", jax_python),
    ("%plugin", plugin),
    ("%opt", f"mlir-opt --load-dialect-plugin={plugin} --load-pass-plugin={plugin}"),
    ("%workloads", os.path.join(config.test_source_root, "workloads")),
    ("%root", config.source_dir),
    ("%build", config.binary_dir),
    ("%llvm_libs", config.llvm_library_dir),
]
