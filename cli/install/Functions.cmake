# Recipes as build steps and as CTest tests. Both functions take:
#   PROGRAM target|path        a compiler built on the library, in place of pipeline-run
#   PLUGINS target|path...     for --load-plugin
#   INCLUDE_DIRECTORIES dir... for -I
#   FLAGS flag...              anything else
# Relative paths start at the current source folder, and those of outputs at the binary one.

cmake_policy(VERSION 3.25)

# pipeline_run_add_command(OUTPUT file RECIPE file|name INPUT file [SET name=value...]
#                          [HEADER file])
#
# Makes OUTPUT, and makes it again when any file that the run read has changed.
# HEADER gets the C declarations of an object or a shared library.
function(pipeline_run_add_command)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "OUTPUT;RECIPE;INPUT;PROGRAM;HEADER"
    "SET;PLUGINS;INCLUDE_DIRECTORIES;FLAGS")
  _pipeline_run_read_arguments(pipeline_run_add_command OUTPUT RECIPE INPUT)
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
  cmake_path(GET arg_OUTPUT PARENT_PATH folder)
  if(DEFINED arg_HEADER)
    cmake_path(ABSOLUTE_PATH arg_HEADER BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    cmake_path(GET arg_HEADER PARENT_PATH header_folder)
    list(APPEND flags --header "${arg_HEADER}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_INPUT NORMALIZE)
  if(arg_RECIPE MATCHES "/|\\.(yaml|yml|json)$")
    cmake_path(ABSOLUTE_PATH arg_RECIPE NORMALIZE)
    list(APPEND tools "${arg_RECIPE}")
  endif()
  list(TRANSFORM arg_SET PREPEND --set=)
  add_custom_command(OUTPUT "${arg_OUTPUT}" ${arg_HEADER}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}" ${header_folder}
    COMMAND "${program}" run "${arg_RECIPE}" "${arg_INPUT}" -o "${arg_OUTPUT}"
            --depfile "${arg_OUTPUT}.d" ${arg_SET} ${flags}
    DEPENDS "${arg_INPUT}" ${tools}
    DEPFILE "${arg_OUTPUT}.d"
    VERBATIM)
endfunction()

# pipeline_run_add_tests(RECIPES file|folder... [PREFIX text])
#
# Adds a test for each file or folder, named by PREFIX and its relative path.
function(pipeline_run_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "PREFIX;PROGRAM"
    "RECIPES;PLUGINS;INCLUDE_DIRECTORIES;FLAGS")
  _pipeline_run_read_arguments(pipeline_run_add_tests RECIPES)
  foreach(path IN LISTS arg_RECIPES)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    cmake_path(RELATIVE_PATH path OUTPUT_VARIABLE name)
    add_test(NAME "${arg_PREFIX}${name}" COMMAND "${program}" test "${path}" ${flags})
  endforeach()
endfunction()

# Checks that CALLER got the keywords that follow. Sets `program`, `flags`, and
# `tools`, the targets and files that a run depends on.
function(_pipeline_run_read_arguments caller)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  foreach(keyword IN LISTS ARGN)
    if(NOT DEFINED arg_${keyword})
      message(FATAL_ERROR "${caller}: ${keyword} is required")
    endif()
  endforeach()
  if(NOT DEFINED arg_PROGRAM)
    set(arg_PROGRAM PipelineRun::pipeline-run)
  endif()

  set(files "")
  foreach(tool IN LISTS arg_PROGRAM arg_PLUGINS)
    if(TARGET "${tool}")
      set(tool "$<TARGET_FILE:${tool}>")
    else()
      cmake_path(ABSOLUTE_PATH tool NORMALIZE)
    endif()
    list(APPEND files "${tool}")
  endforeach()
  set(tools "${files}" PARENT_SCOPE)
  list(POP_FRONT files program)
  list(TRANSFORM files PREPEND --load-plugin= OUTPUT_VARIABLE flags)
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    list(APPEND flags -I "${folder}")
  endforeach()
  list(APPEND flags ${arg_FLAGS})
  set(program "${program}" PARENT_SCOPE)
  set(flags "${flags}" PARENT_SCOPE)
endfunction()
