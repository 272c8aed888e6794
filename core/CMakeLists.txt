# All of the engine. Its own source is empty, and serves to precompile the headers.
file(CONFIGURE OUTPUT Empty.cpp CONTENT "")
add_library(PipelineRunCore OBJECT ${CMAKE_CURRENT_BINARY_DIR}/Empty.cpp)
target_link_libraries(PipelineRunCore PUBLIC PipelineRunOptions yaml-cpp::yaml-cpp
  spdlog::spdlog_header_only)
target_compile_definitions(PipelineRunCore PUBLIC FMT_HEADER_ONLY)
target_precompile_headers(PipelineRunCore PRIVATE
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/IR/BuiltinOps.h>
  <mlir/Pass/Pass.h>
  <mlir/Pass/PassManager.h>
  <llvm/ADT/StringExtras.h>
  <llvm/Support/FileSystem.h>
  <llvm/Support/FormatVariadic.h>
  <llvm/Support/JSON.h>)

# From the bottom up. Each line may include only the lines before it.
pipeline_run_add_layers(PipelineRunCore support)
pipeline_run_add_layers(PipelineRunCore tool)
pipeline_run_add_layers(PipelineRunCore ir)
pipeline_run_add_layers(PipelineRunCore recipe codegen values)
pipeline_run_add_layers(PipelineRunCore registry)
pipeline_run_add_layers(PipelineRunCore plan)
pipeline_run_add_layers(PipelineRunCore check)
pipeline_run_add_layers(PipelineRunCore run)
pipeline_run_add_layers(PipelineRunCore jit interpret)
pipeline_run_add_layers(PipelineRunCore report)
pipeline_run_add_layers(PipelineRunCore session)
pipeline_run_add_layers(PipelineRunCore testing ALSO passes/support/ByteSize.h)
pipeline_run_add_layers(PipelineRunCore authoring)
pipeline_run_finish_layers(PipelineRunCore)

# The built-in recipes and the contracts are compiled into the program.
set(recipes_dir ${PROJECT_SOURCE_DIR}/recipes)
file(GLOB recipes CONFIGURE_DEPENDS
  ${recipes_dir}/*.yaml ${recipes_dir}/*.mlir ${recipes_dir}/contracts/*.yaml
  ${recipes_dir}/lowering/*.yaml ${recipes_dir}/parts/*.yaml ${recipes_dir}/templates/*.yaml)
set(embedded ${PROJECT_BINARY_DIR}/generated/core/recipe/BuiltInFiles.inc)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DROOT=${recipes_dir} "-DFILES=${recipes}" -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/recipe/EmbedFiles.cmake
  DEPENDS ${recipes} recipe/EmbedFiles.cmake VERBATIM)
target_sources(core-recipe PRIVATE ${embedded})
