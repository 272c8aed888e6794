find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_program(LIT_PROGRAM NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LIT_PROGRAM} -sv --no-progress-bar ${CMAKE_CURRENT_BINARY_DIR})

find_package(Catch2 REQUIRED CONFIG)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS core/*Test.cpp cli/*Test.cpp passes/*Test.cpp)
add_executable(unit-tests ${unit_tests})
target_compile_options(unit-tests PRIVATE -O0)
target_compile_definitions(unit-tests PRIVATE PIPELINE_RUN_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(unit-tests PRIVATE PipelineRunCore PipelineRunPasses PipelineRunMLIRStatic)
target_link_options(unit-tests PRIVATE LINKER:--gc-sections)
if(Catch2_VERSION VERSION_LESS 3)
  target_sources(unit-tests PRIVATE support/Catch2Main.cpp)
  set_source_files_properties(support/Catch2Main.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(unit-tests PRIVATE Catch2::Catch2)
  target_precompile_headers(unit-tests PRIVATE <catch2/catch.hpp>)
else()
  target_link_libraries(unit-tests PRIVATE Catch2::Catch2WithMain)
  # conda-forge's needs a newer libstdc++ than the compiler's, and finds it beside itself.
  target_link_options(unit-tests PRIVATE LINKER:--allow-shlib-undefined)
  target_precompile_headers(unit-tests PRIVATE <catch2/catch_all.hpp>)
endif()
target_precompile_headers(unit-tests PRIVATE <mlir/IR/BuiltinOps.h> <mlir/Pass/PassManager.h>)
add_test(NAME unit COMMAND unit-tests)
add_test(NAME regression COMMAND pipeline-run test ${PROJECT_SOURCE_DIR}/recipes)

add_subdirectory(fuzz)

# Stock mlir-opt can load an instrumented plugin only behind the sanitizer's
# library. The tests find this wrapper first.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  set(runtime libasan.so)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    set(runtime libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  endif()
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/bin/mlir-opt CONTENT "#!/bin/sh
LD_PRELOAD=$('${CMAKE_CXX_COMPILER}' -print-file-name=${runtime}) \\
ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 exec '${LLVM_TOOLS_BINARY_DIR}/mlir-opt' \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()
