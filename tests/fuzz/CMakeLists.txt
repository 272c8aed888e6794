# `fuzz-parsers` runs libFuzzer on the parsers that the project wrote. Only their
# sources are instrumented; the rest of the project comes from an archive.
option(PIPELINE_RUN_FUZZ "Build fuzz-parsers, which needs Clang and its run-time libraries" OFF)

# Always compiled, so that it can't rot.
add_library(PipelineRunFuzzTarget OBJECT Parsers.cpp)
target_link_libraries(PipelineRunFuzzTarget PRIVATE PipelineRunOptions)
target_precompile_headers(PipelineRunFuzzTarget REUSE_FROM PipelineRunCore)
target_compile_definitions(PipelineRunFuzzTarget PRIVATE
  $<TARGET_PROPERTY:PipelineRunCore,COMPILE_DEFINITIONS>)
if(NOT PIPELINE_RUN_FUZZ)
  return()
endif()

set(parsers
  core/recipe/Yaml.cpp core/recipe/Node.cpp core/recipe/Recipe.cpp core/recipe/StepSyntax.cpp
  core/recipe/PipelineText.cpp core/recipe/Parameters.cpp core/registry/Contract.cpp
  core/plan/Planner.cpp core/plan/Options.cpp core/plan/OptionSpelling.cpp core/values/Npy.cpp
  passes/dialects/enzyme/EnzymeDialect.cpp passes/dialects/enzyme/Signatures.cpp
  passes/dialects/flow/FlowOps.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
get_property(core_objects TARGET PipelineRunCore PROPERTY PIPELINE_RUN_OBJECTS)
get_property(pass_objects TARGET PipelineRunPasses PROPERTY PIPELINE_RUN_OBJECTS)
add_library(PipelineRunRest STATIC
  ${core_objects} ${pass_objects} $<TARGET_OBJECTS:PipelineRunPasses>)
add_executable(fuzz-parsers ${parsers})
target_compile_options(fuzz-parsers PRIVATE -fsanitize=fuzzer)
# The archive defines the parsers too, in objects that hold other sources as well.
target_link_options(fuzz-parsers PRIVATE -fsanitize=fuzzer
  LINKER:--gc-sections,--allow-multiple-definition)
set_target_properties(fuzz-parsers PROPERTIES UNITY_BUILD OFF)
target_link_libraries(fuzz-parsers PRIVATE PipelineRunFuzzTarget PipelineRunOptions PipelineRunRest
  yaml-cpp::yaml-cpp PipelineRunMLIRStatic)
