// Reads any bytes as a trace file, applies every rule to what they hold, and makes its view.
#include <cstddef>
#include <string>

#include "harness/evidence/view.hpp"
#include "harness/judge/rules/rules.hpp"
#include "harness/telemetry/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace conform;
  static const auto rules = judge::parse_rule_choice({"structure,timing,genai,semconv,advice"}, {});
  Traffic traffic;
  try {
    traffic.append(read_telemetry(std::string(data, size)));
  } catch (const DecodeError&) {
    return 0;
  }
  drop_repeated_spans(traffic.spans);
  // As if they had been sent to Langfuse too.
  traffic.langfuse_spans = traffic.spans;
  const Evidence evidence = evidence_of(std::move(traffic));
  judge::apply_rules(rules, EvidenceTrees(evidence), judge::Breaches::summarised);
  evidence_view(evidence, {.unread = true});
  return 0;
}
