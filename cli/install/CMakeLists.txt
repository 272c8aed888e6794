# The installed tree, which may be moved: its parts find each other by relative paths.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(data_dir ${CMAKE_INSTALL_DATADIR}/pipeline-run)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/PipelineRun)

# Installs TARGET in FOLDER. The remaining arguments go to install().
function(pipeline_run_install target folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE from)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${from} OUTPUT_VARIABLE to)
  # One path serves the build tree too. CMake would pad a path of the build's own with empty
  # entries, which make the loader look for libraries in the user's current folder.
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN/${to};$ORIGIN/../lib;${CMAKE_INSTALL_RPATH}" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder})
endfunction()

pipeline_run_install(pipeline-run ${CMAKE_INSTALL_BINDIR} EXPORT Program)
install(EXPORT Program NAMESPACE PipelineRun:: DESTINATION ${package_dir})
if(TARGET pipeline-run-shared)
  # Where PIPELINE_RUN_SHARED_PROGRAM says it is.
  cmake_path(SET shared_dir NORMALIZE ${CMAKE_INSTALL_BINDIR}/../libexec)
  pipeline_run_install(pipeline-run-shared ${shared_dir})
endif()

if(TARGET PipelineRun)
  pipeline_run_install(PipelineRun ${CMAKE_INSTALL_LIBDIR} EXPORT Library)
  pipeline_run_install(PipelineRunPlugin ${CMAKE_INSTALL_LIBDIR})
  set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/pipeline-run)
  set_target_properties(PipelineRunHeaders PROPERTIES EXPORT_NAME Headers)
  install(TARGETS PipelineRunHeaders EXPORT Library
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${header_dir})
  install(EXPORT Library NAMESPACE PipelineRun:: DESTINATION ${package_dir})
  install(FILES ../include/pipeline-run/Main.h DESTINATION ${header_dir})
  install(FILES ${PROJECT_SOURCE_DIR}/passes/batch/BatchableOpInterface.h
                ${PROJECT_BINARY_DIR}/generated/passes/batch/BatchableOpInterface.h.inc
    DESTINATION ${header_dir}/passes/batch)
  install(FILES ${PROJECT_SOURCE_DIR}/passes/differentiate/DifferentiableOpInterface.h
                ${PROJECT_BINARY_DIR}/generated/passes/differentiate/DifferentiableOpInterface.h.inc
    DESTINATION ${header_dir}/passes/differentiate)
endif()

configure_file(PipelineRunConfig.cmake.in PipelineRunConfig.cmake @ONLY)
write_basic_package_version_file(PipelineRunConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES Functions.cmake ${CMAKE_CURRENT_BINARY_DIR}/PipelineRunConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/PipelineRunConfigVersion.cmake
  DESTINATION ${package_dir})

set(schema ${CMAKE_CURRENT_BINARY_DIR}/schema.json)
add_custom_command(OUTPUT ${schema}
  COMMAND pipeline-run schema -o ${schema} DEPENDS pipeline-run VERBATIM)
add_custom_target(PipelineRunSchema ALL DEPENDS ${schema})
install(FILES ${schema} DESTINATION ${data_dir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/recipes DESTINATION ${data_dir}
  PATTERN regression EXCLUDE PATTERN templates EXCLUDE)
set(PIPELINE_RUN_PYTHON_DIR lib/python3/dist-packages CACHE STRING
  "Where the Python package goes, from the prefix")
install(DIRECTORY ../python/pipeline_run DESTINATION ${PIPELINE_RUN_PYTHON_DIR}
  PATTERN __pycache__ EXCLUDE)
install(FILES completion.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME pipeline-run)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The pipeline-run maintainers")
  set(CPACK_PACKAGE_DESCRIPTION
    "It brings MLIR passes for derivatives, batching, deallocation and CPU code.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # dpkg-shlibdeps may miss it, as MLIR's folder links to it from another package.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libllvm${LLVM_VERSION_MAJOR})
  # For code with threads, for `--emit shared`, and for the Python package.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libomp5 | libomp5-19, gcc | c-compiler, libc6-dev, python3-numpy")
  set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mlir-22-tools, libmlir-22-dev, llvm-22-dev")
  include(CPack)
endif()
