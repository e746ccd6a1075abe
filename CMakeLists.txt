cmake_minimum_required(VERSION 3.25)
project(conform VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
  # -O1 builds much sooner than -O2, and the first build is part of every user's first run.
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
  # All JSON is parsed, copied, printed and destroyed by this target's code.
  set(protocol_options -O2)
endif()

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.12 REQUIRED)
find_package(opentelemetry-cpp REQUIRED)
find_package(pugixml REQUIRED)
find_package(re2 REQUIRED)
find_package(simdjson REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(yaml-cpp 0.8 REQUIRED)
find_package(inja REQUIRED)
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/beast.hpp REQUIRED)
find_path(JQ_INCLUDE_DIR jq.h REQUIRED)
find_library(JQ_LIBRARY jq REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(NGHTTP2_LIBRARY nghttp2 REQUIRED)

add_library(httplib INTERFACE)
target_include_directories(httplib SYSTEM INTERFACE ${HTTPLIB_INCLUDE_DIR})
add_library(boost INTERFACE)
target_include_directories(boost SYSTEM INTERFACE ${BOOST_INCLUDE_DIR})
add_library(jq INTERFACE)
target_include_directories(jq SYSTEM INTERFACE ${JQ_INCLUDE_DIR})
target_link_libraries(jq INTERFACE ${JQ_LIBRARY})

include(scripts/targets.cmake)

set(json_schema_sources adapter/protocol/schema/json_schema.cpp)
conform_library(conform_protocol adapter/protocol EXCLUDE ${json_schema_sources}
  LINKS nlohmann_json::nlohmann_json Threads::Threads)
target_compile_options(conform_protocol PRIVATE ${protocol_options})
set_target_properties(conform_protocol PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# The JSON Schema validator serves the reference engine and `adapter check`, and never the judge.
add_library(conform_json_schema STATIC ${json_schema_sources})
target_link_libraries(conform_json_schema PUBLIC conform_protocol PRIVATE re2::re2)
conform_compile(conform_json_schema ${json_schema_sources})

# The YAML reader is a target of its own because the embedding tool needs it.
set(yaml_sources harness/fixture/node.cpp harness/fixture/yaml.cpp)
add_library(conform_yaml STATIC ${yaml_sources})
target_link_libraries(conform_yaml PUBLIC conform_protocol PRIVATE yaml-cpp::yaml-cpp re2::re2)
conform_compile(conform_yaml ${yaml_sources})

add_executable(conform_embed schema/embed.cpp)
target_link_libraries(conform_embed PRIVATE conform_yaml)
conform_compile(conform_embed schema/embed.cpp)
file(GLOB embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  schema/vocabulary/*.yaml schema/claims/*.yaml schema/claims/*.jq schema/rules/*.yaml
  schema/langfuse/*.yaml schema/explore/*.yaml schema/vendors.yaml schema/protocol/*.json reports/assets/*)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/embedded.cpp
  COMMAND conform_embed ${PROJECT_BINARY_DIR}/embedded.cpp ${embedded_files}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS conform_embed ${embedded_files})
add_library(conform_schema STATIC ${PROJECT_BINARY_DIR}/embedded.cpp)
target_include_directories(conform_schema PUBLIC ${PROJECT_SOURCE_DIR})

# The engine's options are a target of their own because `conform` checks and lists them.
set(option_sources adapter/reference/options.cpp)
add_library(conform_reference_options STATIC ${option_sources})
target_link_libraries(conform_reference_options PUBLIC conform_protocol)
conform_compile(conform_reference_options ${option_sources})
conform_library(conform_reference adapter/reference
  EXCLUDE adapter/reference/main.cpp ${option_sources}
  LINKS conform_reference_options conform_json_schema httplib re2::re2 pantor::inja
        opentelemetry-cpp::trace
        opentelemetry-cpp::logs opentelemetry-cpp::otlp_recordable opentelemetry-cpp::proto
        OpenSSL::Crypto absl::strings absl::time)

conform_library(conform_base harness/base LINKS conform_protocol re2::re2 absl::strings absl::time
  absl::flat_hash_map)
conform_library(conform_process harness/process LINKS conform_base conform_schema)
conform_library(conform_telemetry harness/telemetry LINKS conform_base conform_schema ZLIB::ZLIB)
target_link_libraries(conform_telemetry PRIVATE simdjson::simdjson ${ZSTD_LIBRARY})
conform_library(conform_mock harness/mock LINKS conform_telemetry)
conform_library(conform_evidence harness/evidence LINKS conform_mock)
conform_library(conform_loopback harness/loopback LINKS conform_evidence conform_process boost
  ${NGHTTP2_LIBRARY})
conform_library(conform_fixture harness/fixture EXCLUDE ${yaml_sources}
  LINKS conform_yaml conform_base)
conform_library(conform_spec harness/spec LINKS conform_fixture conform_schema)
conform_library(conform_plan harness/plan LINKS conform_spec conform_mock)
conform_library(conform_results harness/results LINKS conform_fixture conform_evidence)
conform_library(conform_judge harness/judge LINKS conform_plan conform_results conform_process jq)
conform_library(conform_baseline harness/baseline LINKS conform_results yaml-cpp::yaml-cpp)
conform_library(conform_run harness/run LINKS conform_judge conform_baseline conform_loopback
  conform_json_schema)
conform_library(conform_reports reports LINKS conform_results pugixml::pugixml)
conform_library(conform_audit harness/audit LINKS conform_run)
conform_library(conform_check harness/check LINKS conform_judge conform_baseline conform_loopback)
conform_library(conform_record harness/record LINKS conform_check)
conform_library(conform_explore harness/explore LINKS conform_run)
conform_library(conform_cli harness/cli EXCLUDE harness/cli/main.cpp
  LINKS conform_audit conform_record conform_explore conform_reports conform_reference_options
        CLI11::CLI11 tomlplusplus::tomlplusplus)

conform_program(conform-reference adapter/reference/main.cpp conform_reference)
conform_program(conform harness/cli/main.cpp conform_cli)
add_dependencies(conform conform-reference)

find_package(Catch2 3 QUIET)
find_library(RAPIDCHECK_LIBRARY rapidcheck)
if(Catch2_FOUND AND RAPIDCHECK_LIBRARY)
  get_property(test_sources GLOBAL PROPERTY conform_test_sources)
  add_executable(conform_tests EXCLUDE_FROM_ALL ${test_sources})
  target_link_libraries(conform_tests PRIVATE conform_cli conform_reference Catch2::Catch2WithMain
    ${RAPIDCHECK_LIBRARY})
  target_compile_options(conform_tests PRIVATE -O0)
  conform_compile(conform_tests ${test_sources})
  set_target_properties(conform_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()

include(scripts/install.cmake)
include(scripts/sanitizers.cmake)
