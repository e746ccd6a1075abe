# How sources become translation units and programs. docs/testing.md gives the reasons.

option(CONFORM_FOLDER_UNITS "Compile each folder apart, so that an edit rebuilds less" OFF)

function(conform_compile target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  target_compile_definitions(${target} PRIVATE CONFORM_VERSION="${PROJECT_VERSION}")
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
endfunction()

# Compiles the target's sources as one translation unit, or as one for each folder.
function(conform_merge target by_folder)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    set(group all)
    if(by_folder)
      get_filename_component(folder ${source} DIRECTORY)
      string(MAKE_C_IDENTIFIER ${folder} group)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

file(GLOB_RECURSE free_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  adapter/protocol/*.cpp adapter/reference/*.cpp harness/*.cpp reports/*.cpp)
list(FILTER free_sources EXCLUDE REGEX "^harness/(fuzz|tests)/|/main\\.cpp$")
set(test_sources ${free_sources})
list(FILTER test_sources INCLUDE REGEX "_test\\.cpp$")
list(REMOVE_ITEM free_sources ${test_sources})

# conform_unit(TARGET QUICK_LEVEL PATH... [LINKS LIBRARY...])
# An object library of the sources at or below the paths that no earlier unit has taken.
# The quick build optimises it at QUICK_LEVEL.
function(conform_unit target quick_level)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" LINKS)
  set(sources)
  foreach(path IN LISTS arg_UNPARSED_ARGUMENTS)
    set(found ${free_sources})
    list(FILTER found INCLUDE REGEX "^${path}(/|$)")
    list(APPEND sources ${found})
    list(REMOVE_ITEM free_sources ${found})
  endforeach()
  set(free_sources ${free_sources} PARENT_SCOPE)
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PUBLIC ${arg_LINKS})
  conform_compile(${target})
  conform_merge(${target} ${CONFORM_FOLDER_UNITS})
  if(quick_build)
    target_compile_options(${target} PRIVATE ${quick_level})
  endif()
endfunction()

# Much of a run goes to allocating small JSON values. A sanitizer brings an allocator of its own.
find_library(JEMALLOC_LIBRARY jemalloc)

# conform_program(TARGET MAIN UNIT...)
# The linker keeps the first copy of an inline function, so name the most optimised units first.
function(conform_program target main)
  add_library(${target}_main OBJECT ${main})
  conform_compile(${target}_main)
  add_executable(${target})
  target_link_libraries(${target} PRIVATE ${ARGN} ${target}_main)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  if(JEMALLOC_LIBRARY AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_libraries(${target} PRIVATE ${JEMALLOC_LIBRARY})
  endif()
endfunction()
