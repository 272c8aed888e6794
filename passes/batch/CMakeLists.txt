pipeline_run_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name Batch)
pipeline_run_tablegen(BatchableOpInterface.td BatchableOpInterface.h.inc -gen-op-interface-decls)
pipeline_run_tablegen(BatchableOpInterface.td BatchableOpInterface.cpp.inc -gen-op-interface-defs)
