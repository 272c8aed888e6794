file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/Entry\\.cpp$")
add_library(PipelineRunCommands OBJECT ${sources})
target_include_directories(PipelineRunCommands PUBLIC include)
target_link_libraries(PipelineRunCommands PUBLIC PipelineRunCore CLI11::CLI11)
target_compile_definitions(PipelineRunCommands PRIVATE PIPELINE_RUN_VERSION="${PROJECT_VERSION}")
target_precompile_headers(PipelineRunCommands PRIVATE
  <CLI/CLI.hpp> <mlir/IR/BuiltinOps.h> <mlir/Pass/PassManager.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>)
set(parts PipelineRunCommands PipelineRunCore PipelineRunPasses)

add_executable(pipeline-run Entry.cpp)

if(TARGET PipelineRunMLIRShared)
  # The library that downstream compilers link.
  add_library(PipelineRun SHARED)
  target_link_libraries(PipelineRun PRIVATE ${parts} MLIRExecutionEngine)
  target_link_libraries(PipelineRun PUBLIC MLIR LLVM)
  target_link_libraries(PipelineRun PRIVATE $<TARGET_FILE:LLVMFileCheck>)
  target_include_directories(PipelineRun PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  set_target_properties(PipelineRun PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
endif()

if(NOT PIPELINE_RUN_STATIC)
  target_link_libraries(pipeline-run PRIVATE PipelineRun PipelineRunOptions)
  return()
endif()

# Relocating and resolving MLIR's symbols is most of a short run of mlir-opt.
target_link_libraries(pipeline-run PRIVATE ${parts} PipelineRunMLIRStatic)
target_link_options(pipeline-run PRIVATE -no-pie LINKER:--gc-sections,--as-needed)
target_compile_definitions(pipeline-run PRIVATE PIPELINE_RUN_TWIN="../libexec/pipeline-run-shared")
if(MIMALLOC_LIBRARY)
  target_link_libraries(pipeline-run PRIVATE ${MIMALLOC_LIBRARY})
endif()

if(TARGET PipelineRun)
  add_executable(pipeline-run-shared Entry.cpp)
  target_link_libraries(pipeline-run-shared PRIVATE PipelineRun PipelineRunOptions)
  set_target_properties(pipeline-run-shared PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
endif()
