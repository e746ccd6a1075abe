// Loads, validates and lowers any bytes as a fixture. The only way out is an error with a place.
#include <cstddef>
#include <string>
#include <utility>

#include "harness/judge/judge.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace conform;
  static const spec::Vocabulary vocabulary;
  for (fixture::Case& loaded : fixture::parse_cases("fuzzed.yaml", std::string(data, size))) {
    try {
      json_text(judge::prepare(std::move(loaded), vocabulary).lowered.plan);
    } catch (const fixture::Error&) {
      continue;
    }
  }
  return 0;
}
