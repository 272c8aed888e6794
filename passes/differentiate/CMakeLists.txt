pipeline_run_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name Differentiate)
pipeline_run_tablegen(DifferentiableOpInterface.td DifferentiableOpInterface.h.inc -gen-op-interface-decls)
pipeline_run_tablegen(DifferentiableOpInterface.td DifferentiableOpInterface.cpp.inc -gen-op-interface-defs)
