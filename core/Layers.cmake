# Layers: folders that may include only themselves and the layers below them.
# Each is a target, and fails to build if one of its files includes another.

if(CMAKE_SCRIPT_MODE_FILE)
  # Checks FILES, of the folder LAYER, against ALLOWED, and then writes STAMP.
  # Paths start at ROOT.
  cmake_minimum_required(VERSION 3.25)
  foreach(file IN LISTS FILES)
    file(STRINGS ${ROOT}/${file} lines REGEX "^[ \t]*#[ \t]*include" ENCODING UTF-8)
    cmake_path(GET file PARENT_PATH folder)
    foreach(line IN LISTS lines)
      string(REGEX REPLACE "^[^\"<]*[\"<]([^\">]*).*" "\\1" header "${line}")
      if(EXISTS ${ROOT}/${folder}/${header})
        set(header ${folder}/${header})
      endif()
      cmake_path(NORMAL_PATH header)
      string(REGEX MATCH "^[^/]+" top ${header})
      if(NOT IS_DIRECTORY ${ROOT}/${top})
        continue() # A library's header.
      endif()
      set(is_allowed FALSE)
      foreach(path IN LISTS LAYER ALLOWED)
        cmake_path(IS_PREFIX path ${header} is_inside)
        if(is_inside)
          set(is_allowed TRUE)
        endif()
      endforeach()
      if(NOT is_allowed)
        message(SEND_ERROR " ${file} includes ${header}, which is not below ${LAYER}")
        set(has_failed TRUE)
      endif()
    endforeach()
  endforeach()
  if(NOT has_failed)
    file(TOUCH ${STAMP})
  endif()
  return()
endif()

# pipeline_run_add_layers(STACK FOLDER... [HEADERS target] [ALSO path...])
#
# Puts the FOLDERs side by side on top of the layers that STACK already has.
# They may include those, and any file or folder under ALSO, but not each other.
#
# STACK is an object library. Its layers are compiled as it is, and with its
# precompiled headers or those of HEADERS. Whatever links it gets all of them.
function(pipeline_run_add_layers stack)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS" "ALSO")
  if(NOT arg_HEADERS)
    set(arg_HEADERS ${stack})
  endif()
  get_property(allowed TARGET ${stack} PROPERTY PIPELINE_RUN_LAYERS)
  list(APPEND allowed ${arg_ALSO})
  foreach(folder IN LISTS arg_UNPARSED_ARGUMENTS)
    file(RELATIVE_PATH layer ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    string(REPLACE "/" "-" target ${layer})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
      ${folder}/*.cpp ${folder}/*.h)
    list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.checked)
    add_custom_command(OUTPUT ${stamp} COMMENT "Checking the includes of ${layer}"
      COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLAYER=${layer} "-DFILES=${files}"
              "-DALLOWED=${allowed}" -DSTAMP=${stamp} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${sources} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM)

    # The presets compile a dozen sources as one. A source that opens a namespace
    # other than `mlir` and ours would make its neighbours' names ambiguous.
    foreach(source IN LISTS sources)
      file(STRINGS ${source} opened REGEX "^using (namespace )?(llvm|mlir::)")
      if(opened)
        set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
      endif()
    endforeach()

    add_library(${target} OBJECT ${sources} ${stamp})
    get_property(libraries TARGET ${stack} PROPERTY LINK_LIBRARIES)
    target_link_libraries(${target} PRIVATE ${libraries})
    target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:${stack},COMPILE_DEFINITIONS>)
    target_precompile_headers(${target} REUSE_FROM ${arg_HEADERS})
    target_sources(${stack} INTERFACE $<TARGET_OBJECTS:${target}>)
    set_property(TARGET ${stack} APPEND PROPERTY PIPELINE_RUN_LAYERS ${layer})
    set_property(TARGET ${stack} APPEND PROPERTY PIPELINE_RUN_OBJECTS $<TARGET_OBJECTS:${target}>)
  endforeach()
endfunction()

# Fails if a subfolder with sources is no layer of STACK, and so is never built.
function(pipeline_run_finish_layers stack)
  get_property(layers TARGET ${stack} PROPERTY PIPELINE_RUN_LAYERS)
  list(JOIN layers "|" pattern)
  file(GLOB_RECURSE strays CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.cpp)
  list(FILTER strays EXCLUDE REGEX "^(${pattern})/|^[^/]+/[^/]+$")
  if(strays)
    message(FATAL_ERROR "These are in no layer of ${CMAKE_CURRENT_LIST_FILE}: ${strays}")
  endif()
endfunction()
