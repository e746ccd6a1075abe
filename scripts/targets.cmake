# How a folder becomes a target. Sources are found by glob, so a new file needs no entry anywhere.

# The libraries' headers that nearly every file includes are parsed once, for all targets.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
add_library(conform_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(conform_headers PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
target_precompile_headers(conform_headers PRIVATE scripts/common_headers.hpp)

# Compiles each folder as one translation unit, which parses and instantiates nlohmann_json once.
# A file that includes one of the slowest libraries stays apart, so its neighbours rebuild quickly.
function(conform_compile target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  target_compile_definitions(${target} PRIVATE CONFORM_VERSION="${PROJECT_VERSION}")
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_precompile_headers(${target} REUSE_FROM conform_headers)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} slow LIMIT_COUNT 1
      REGEX "^#include [<\"](httplib|CLI/|inja/|opentelemetry/|simdjson|toml|boost/)")
    if(NOT slow)
      get_filename_component(folder ${source} DIRECTORY)
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# A static library of the sources below `folder`. Its *_test.cpp files join the unit tests.
function(conform_library target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LINKS;EXCLUDE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  set_property(GLOBAL APPEND PROPERTY conform_test_sources ${tests})
  list(REMOVE_ITEM sources ${tests} ${arg_EXCLUDE})
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${arg_LINKS})
  conform_compile(${target} ${sources})
endfunction()

# Much of a run goes to allocating small JSON values. A sanitizer brings an allocator of its own.
find_library(JEMALLOC_LIBRARY jemalloc)

function(conform_program target main library)
  add_executable(${target} ${main})
  target_link_libraries(${target} PRIVATE ${library})
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  conform_compile(${target} ${main})
  if(JEMALLOC_LIBRARY AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_libraries(${target} PRIVATE ${JEMALLOC_LIBRARY})
  endif()
endfunction()
