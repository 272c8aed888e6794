"""Every .mlir, .yaml, .test and .py file here is a test, unless its folder is excluded."""

import os

import lit.formats

config.name = "pipeline-run"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".yaml", ".test", ".py"]
config.excludes = ["Inputs", "benchmarks", "support", "workloads", "lit.cfg.py"]
config.test_source_root = os.path.join(config.source_dir, "tests")
config.test_exec_root = os.path.join(config.binary_dir, "tests")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.binary_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]])
config.environment["PYTHONPATH"] = os.path.join(config.test_source_root, "support")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

plugin = os.path.join(config.binary_dir, "lib", "libPipelineRunPlugin.so")
config.substitutions += [
    ("%python", config.python),
    ("%plugin", plugin),
    ("%opt", f"mlir-opt --load-dialect-plugin={plugin} --load-pass-plugin={plugin}"),
    ("%workloads", os.path.join(config.test_source_root, "workloads")),
    ("%root", config.source_dir),
    ("%build", config.binary_dir),
    ("%llvm_libs", config.llvm_library_dir),
]
