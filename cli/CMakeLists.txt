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
  # What a plugin links: MLIR and the public headers, but none of the project's code.
  add_library(PipelineRunHeaders INTERFACE)
  target_link_libraries(PipelineRunHeaders INTERFACE MLIR LLVM)
  target_compile_features(PipelineRunHeaders INTERFACE cxx_std_17)
  target_include_directories(PipelineRunHeaders INTERFACE
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include;${PROJECT_SOURCE_DIR}>")
  target_include_directories(PipelineRunHeaders SYSTEM INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated;${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")

  # The library that downstream compilers link.
  add_library(PipelineRun SHARED)
  target_link_libraries(PipelineRun PUBLIC PipelineRunHeaders PRIVATE ${parts})
  set_target_properties(PipelineRun PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
endif()

if(NOT PIPELINE_RUN_STATIC)
  if(NOT TARGET PipelineRun)
    message(FATAL_ERROR "This MLIR has no shared library. Turn PIPELINE_RUN_STATIC on.")
  endif()
  target_link_libraries(pipeline-run PRIVATE PipelineRun PipelineRunOptions)
  return()
endif()

# Relocating and resolving MLIR's symbols is most of a short run of mlir-opt.
target_link_libraries(pipeline-run PRIVATE ${parts} PipelineRunMLIRStatic)
# A shared libstdc++ would have the loader patch every class's type information.
target_link_options(pipeline-run PRIVATE -no-pie -static-libstdc++
  LINKER:--gc-sections,--as-needed,-z,keep-text-section-prefix)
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
