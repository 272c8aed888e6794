cmake_minimum_required(VERSION 3.25)
project(poly LANGUAGES C CXX) # MLIR's package needs C.

find_package(PipelineRun REQUIRED COMPONENTS Library)

add_library(Poly OBJECT Poly.cpp)
set_target_properties(Poly PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(Poly PUBLIC PipelineRun::Headers)

# The dialect and its pass as a plugin...
add_library(PolyPlugin MODULE Plugin.cpp)
target_link_libraries(PolyPlugin PRIVATE Poly)

# ...and as a compiler with the whole command line.
add_executable(polyc Main.cpp)
target_link_libraries(polyc PRIVATE Poly PipelineRun::PipelineRun)

pipeline_run_add_command(OUTPUT cube.o RECIPE poly.yaml INPUT cube.mlir
  PLUGINS PolyPlugin SET fuse=true FLAGS --emit object)
add_executable(print-cube print-cube.c cube.o)

enable_testing()
pipeline_run_add_tests(RECIPES poly.yaml PREFIX plugin/ PLUGINS PolyPlugin)
pipeline_run_add_tests(RECIPES poly.yaml PREFIX polyc/ PROGRAM polyc)
