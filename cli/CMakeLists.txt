file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/Entry\\.cpp$")
add_library(PipelineRunCommands OBJECT ${sources})
target_include_directories(PipelineRunCommands PUBLIC include)
target_link_libraries(PipelineRunCommands PUBLIC PipelineRunOptions spdlog::spdlog_header_only
  CLI11::CLI11)
target_compile_definitions(PipelineRunCommands PRIVATE FMT_HEADER_ONLY
  PIPELINE_RUN_VERSION="${PROJECT_VERSION}")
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

# Relocating and resolving MLIR's symbols is most of a short run of mlir-opt. Even
# a shared libstdc++ would have the loader patch every class's type information.
function(link_statically program)
  # A shared yaml-cpp brings a libstdc++ of its own, and must throw its errors through that one.
  if(YAML_CPP_ARCHIVE)
    target_link_libraries(${program} PRIVATE ${YAML_CPP_ARCHIVE})
    target_link_options(${program} PRIVATE -static-libstdc++)
  endif()
  target_link_libraries(${program} PRIVATE ${parts} PipelineRunMLIRStatic)
  target_link_options(${program} PRIVATE -no-pie LINKER:--gc-sections,--as-needed)
  if(MIMALLOC_LIBRARY AND MIMALLOC_INCLUDE_DIR)
    target_sources(${program} PRIVATE startup/HugePages.cpp)
    target_include_directories(${program} SYSTEM PRIVATE ${MIMALLOC_INCLUDE_DIR})
    target_link_libraries(${program} PRIVATE ${MIMALLOC_LIBRARY})
  endif()
endfunction()

link_statically(pipeline-run)
target_compile_definitions(pipeline-run PRIVATE
  PIPELINE_RUN_SHARED_PROGRAM="../libexec/pipeline-run-shared")

# A first link is run once, to learn which functions belong together.
find_program(VALGRIND_PROGRAM valgrind)
if(PIPELINE_RUN_ORDER_SYMBOLS AND VALGRIND_PROGRAM AND PIPELINE_RUN_HAS_LLD
   AND NOT CMAKE_CROSSCOMPILING)
  add_executable(pipeline-run-trial Entry.cpp)
  link_statically(pipeline-run-trial)
  # Valgrind can't read Clang's debug information.
  target_link_options(pipeline-run-trial PRIVATE LINKER:--strip-debug)
  set_target_properties(pipeline-run-trial PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  set(order ${CMAKE_CURRENT_BINARY_DIR}/symbol-order.txt)
  add_custom_command(OUTPUT ${order}
    COMMAND ${CMAKE_COMMAND} -DVALGRIND=${VALGRIND_PROGRAM} -DPROGRAM=$<TARGET_FILE:pipeline-run-trial>
            -DRECIPE=${CMAKE_CURRENT_SOURCE_DIR}/startup/typical.yaml
            -DINPUT=${PROJECT_SOURCE_DIR}/recipes/examples/mlp.mlir -DOUTPUT=${order}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/startup/OrderSymbols.cmake
    DEPENDS pipeline-run-trial startup/typical.yaml startup/OrderSymbols.cmake VERBATIM)
  target_sources(pipeline-run PRIVATE ${order})
  set_target_properties(pipeline-run PROPERTIES LINK_DEPENDS ${order})
  target_link_options(pipeline-run PRIVATE
    LINKER:--symbol-ordering-file=${order},--no-warn-symbol-ordering)
endif()

if(TARGET PipelineRun)
  add_executable(pipeline-run-shared Entry.cpp)
  target_link_libraries(pipeline-run-shared PRIVATE PipelineRun PipelineRunOptions)
  set_target_properties(pipeline-run-shared PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
endif()
