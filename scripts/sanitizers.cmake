# What the builds of scripts/sanitizers.sh add to an ordinary one.

if(CONFORM_SANITIZER STREQUAL "address")
  foreach(subject fixture traces)
    add_executable(fuzz_${subject} EXCLUDE_FROM_ALL harness/fuzz/${subject}.cpp harness/fuzz/mutator.cpp)
    conform_compile(fuzz_${subject})
    target_link_libraries(fuzz_${subject} PRIVATE ${harness_units})
    target_link_options(fuzz_${subject} PRIVATE -fsanitize=fuzzer)
  endforeach()
  # Finding the nearest known key compares so much that tracing it takes most of the fuzzer's time.
  set_source_files_properties(harness/base/spelling.cpp
    PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
elseif(CONFORM_SANITIZER STREQUAL "thread")
  # Under this sanitizer protobuf's headers add a member to each message, which the libraries lack.
  # The one file that includes them runs on the engine's only thread.
  set_source_files_properties(adapter/reference/observability/otel_sdk.cpp
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()
