file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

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

add_library(PipelineRunCore OBJECT ${sources} ${embedded})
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
