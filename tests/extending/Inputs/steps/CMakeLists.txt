cmake_minimum_required(VERSION 3.25)
project(steps LANGUAGES NONE)
find_package(PipelineRun REQUIRED)

pipeline_run_add_command(OUTPUT out/own.mlir RECIPE own.yaml INPUT sum.mlir INCLUDE_DIRECTORIES parts)
pipeline_run_add_command(OUTPUT out/built-in.mlir RECIPE cleanup INPUT sum.mlir)
add_custom_target(outputs ALL DEPENDS out/own.mlir out/built-in.mlir)

enable_testing()
pipeline_run_add_tests(RECIPES own.yaml INCLUDE_DIRECTORIES parts)
