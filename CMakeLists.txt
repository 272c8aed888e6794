cmake_minimum_required(VERSION 3.25)
project(pipeline-run VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Runs, checks and tests MLIR pass pipelines written as YAML recipes")

option(PIPELINE_RUN_WERROR "Treat compiler warnings as errors" OFF)
option(PIPELINE_RUN_STATIC "Link MLIR statically into the program, for fast start-up" ON)
option(PIPELINE_RUN_ORDER_SYMBOLS "Link twice, to order the functions for fast start-up" ON)
option(PIPELINE_RUN_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(third_party/Dependencies.cmake)
include(core/Layers.cmake)

# How every source of the project is compiled.
add_library(PipelineRunOptions INTERFACE)
target_include_directories(PipelineRunOptions INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(PipelineRunOptions SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/generated ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_compile_options(PipelineRunOptions INTERFACE
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  -ffunction-sections -fdata-sections -fno-semantic-interposition
  $<$<BOOL:${PIPELINE_RUN_WERROR}>:-Werror>
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

add_subdirectory(passes)
add_subdirectory(core)
add_subdirectory(cli)
add_subdirectory(cli/install)

# All that is installed.
add_custom_target(programs)
foreach(target pipeline-run pipeline-run-shared PipelineRunPlugin PipelineRunSchema)
  if(TARGET ${target})
    add_dependencies(programs ${target})
  endif()
endforeach()

if(PIPELINE_RUN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
