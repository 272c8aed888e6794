# All of the passes. Its own source registers them.
add_library(PipelineRunPasses OBJECT Registration.cpp)
target_link_libraries(PipelineRunPasses PUBLIC PipelineRunOptions)
target_precompile_headers(PipelineRunPasses PRIVATE
  <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/Bufferization/IR/Bufferization.h>
  <mlir/Dialect/Complex/IR/Complex.h>
  <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/Linalg/Transforms/Transforms.h>
  <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/MemRef/IR/MemRef.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Dialect/UB/IR/UBOps.h>
  <mlir/Dialect/Vector/IR/VectorOps.h>
  <mlir/IR/Dominance.h>
  <mlir/IR/IRMapping.h>
  <mlir/Pass/PassManager.h>
  <mlir/Transforms/GreedyPatternRewriteDriver.h>
  <llvm/ADT/TypeSwitch.h>)

# From the bottom up. Each line may include only the lines before it, and the
# passes on the last line know `batch` by its entry point alone.
pipeline_run_add_layers(PipelineRunPasses support)
pipeline_run_add_layers(PipelineRunPasses analysis)
pipeline_run_add_layers(PipelineRunPasses dialects simplify fusion ALSO passes/Registration.h)
pipeline_run_add_layers(PipelineRunPasses decompose heap)
pipeline_run_add_layers(PipelineRunPasses
  batch bufferize cpu deallocate differentiate exports lowering rematerialize
  ALSO passes/Registration.h passes/batch/Batching.h)
pipeline_run_finish_layers(PipelineRunPasses)

# Generates OUTPUT from SOURCE with mlir-tblgen and the remaining arguments.
# Sources include it as "passes/FOLDER/OUTPUT".
function(pipeline_run_tablegen source output)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(generated ${PROJECT_BINARY_DIR}/generated/${folder}/${output})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${generated}
    COMMAND ${MLIR_TBLGEN} ${ARGN} ${includes} -I${PROJECT_SOURCE_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${generated} -d ${generated}.d
            --write-if-changed
    DEPENDS ${source} DEPFILE ${generated}.d VERBATIM)
  string(MAKE_C_IDENTIFIER ${folder}/${output} target)
  add_custom_target(${target} DEPENDS ${generated})
  add_dependencies(PipelineRunPasses ${target})
endfunction()

# A folder needs a CMakeLists.txt only to run TableGen.
file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
list(REMOVE_ITEM folders CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists\\.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

if(TARGET PipelineRunMLIRShared)
  add_library(PipelineRunPlugin MODULE Plugin.cpp)
  target_link_libraries(PipelineRunPlugin PRIVATE PipelineRunPasses PipelineRunMLIRShared)
  target_compile_definitions(PipelineRunPlugin PRIVATE PIPELINE_RUN_VERSION="${PROJECT_VERSION}")
  target_link_options(PipelineRunPlugin PRIVATE LINKER:--gc-sections)
endif()
