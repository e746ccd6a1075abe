// Reads any bytes as a trace file, and applies every rule to what they hold.
#include <cstddef>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include <sys/mman.h>

#include "harness/check/trace_files.hpp"
#include "harness/judge/rules/rules.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace conform;
  static const std::string file = "/proc/self/fd/" + std::to_string(memfd_create("fuzzed", 0));
  static const auto rules = judge::parse_rule_sets({"structure,timing,genai,semconv"});
  std::ofstream(file, std::ios::binary).write(data, static_cast<std::streamsize>(size));
  check::TracesView view;
  try {
    std::vector<std::string> notes;
    view = check::view_of(check::read_trace_files({file}, notes));
  } catch (const std::runtime_error&) {
    // A refusal of our own. The exceptions of nlohmann_json and of logic are of other types.
    return 0;
  }
  judge::apply_rules(rules, view.evidence);
  return 0;
}
