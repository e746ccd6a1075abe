cmake_minimum_required(VERSION 3.25)
project(conform VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Without a build type this is the quick build, which is part of every user's first run.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_definitions(NDEBUG)
endif()
if(NOT CMAKE_BUILD_TYPE OR CONFORM_SANITIZER)
  set(quick_build ON)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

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

# All JSON is parsed, copied, printed and destroyed by this unit's code.
conform_unit(conform_protocol -O2 "adapter/protocol/[^/]*\\.cpp")
# The JSON Schema validator and the engine's options serve both programs.
conform_unit(conform_shared -O0 adapter/protocol/schema adapter/reference/options.cpp
  LINKS re2::re2)

# The YAML reader is a unit of its own because the embedding tool needs it.
set(yaml_sources harness/fixture/node.cpp harness/fixture/yaml.cpp)
conform_unit(conform_yaml -O1 ${yaml_sources} LINKS yaml-cpp::yaml-cpp re2::re2)
conform_program(conform_embed schema/embed.cpp conform_protocol conform_yaml)
file(GLOB embedded_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  schema/vocabulary/*.yaml schema/claims/*.yaml schema/claims/*.jq schema/rules/*.yaml
  schema/langfuse/*.yaml schema/explore/*.yaml schema/vendors.yaml schema/protocol/*.json
  reports/assets/*)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/embedded.cpp
  COMMAND conform_embed ${PROJECT_BINARY_DIR}/embedded.cpp ${embedded_files}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS conform_embed ${embedded_files})
add_library(conform_schema OBJECT ${PROJECT_BINARY_DIR}/embedded.cpp)
conform_compile(conform_schema)

# A folder of the harness includes only folders before it in this order: base, process, telemetry,
# mock, evidence, loopback, fixture, spec, plan, results, judge, baseline, run, reports, audit,
# check, record, explore, cli.
conform_unit(conform_judge -O1 harness/judge harness/check harness/spec harness/results
  LINKS jq re2::re2)
conform_unit(conform_traces -O1 harness/base harness/telemetry harness/evidence
  LINKS re2::re2 absl::strings absl::time absl::flat_hash_map simdjson::simdjson ZLIB::ZLIB
        ${ZSTD_LIBRARY})
# http_server.cpp configures Asio, so it comes first.
conform_unit(conform_servers -O0 harness/loopback/http_server.cpp harness/loopback harness/process
  harness/mock LINKS boost ${NGHTTP2_LIBRARY})
conform_unit(conform_plans -O0 harness/fixture harness/plan harness/baseline harness/run
  LINKS yaml-cpp::yaml-cpp)
conform_unit(conform_commands -O0 reports harness
  LINKS CLI11::CLI11 pugixml::pugixml tomlplusplus::tomlplusplus)
set(harness_units conform_protocol conform_traces conform_judge conform_yaml conform_schema
  conform_shared conform_servers conform_plans conform_commands)

conform_unit(conform_engine_calls -O0
  "adapter/reference/(langfuse|llm|observability|prompts|provider|retrieval)"
  LINKS httplib pantor::inja opentelemetry-cpp::trace opentelemetry-cpp::logs
        opentelemetry-cpp::otlp_recordable opentelemetry-cpp::proto)
conform_unit(conform_engine -O0 adapter/reference
  LINKS re2::re2 OpenSSL::Crypto absl::strings absl::time)
set(engine_units conform_engine conform_engine_calls)

conform_program(conform-reference adapter/reference/main.cpp conform_protocol conform_shared
  ${engine_units})
conform_program(conform harness/cli/main.cpp ${harness_units})
add_dependencies(conform conform-reference)

find_package(Catch2 3 QUIET)
find_library(RAPIDCHECK_LIBRARY rapidcheck)
if(Catch2_FOUND AND RAPIDCHECK_LIBRARY)
  add_executable(conform_tests EXCLUDE_FROM_ALL ${test_sources})
  target_link_libraries(conform_tests PRIVATE ${harness_units} ${engine_units}
    Catch2::Catch2WithMain ${RAPIDCHECK_LIBRARY})
  target_compile_options(conform_tests PRIVATE -O0)
  conform_compile(conform_tests)
  conform_merge(conform_tests ON)
endif()

include(scripts/install.cmake)
include(scripts/sanitizers.cmake)
