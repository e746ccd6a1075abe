#include <algorithm>
#include <map>
#include <stdexcept>

#include "harness/judge/assertions/assertions.hpp"

namespace conform::judge {
namespace {

bool plans_recorder(const Json& plan, const std::string& name) {
  return member(plan, "recorder") == name ||
         (plan.is_structured() &&
          std::ranges::any_of(plan, [&](const Json& part) { return plans_recorder(part, name); }));
}

/// Joins each return to the latest entry of the same recorder in the same fan-out instance.
Json read_trace_records(const Reading& reading) {
  Json recorders = Json::object();
  for (const fixture::Node& recorder : reading.written.children) {
    if (plans_recorder(reading.plan, recorder.key)) {
      recorders[recorder.key] = Json::array();
    }
  }
  std::map<std::string, std::size_t> latest_entry;
  for (const Json& probe : probed(reading.block, "trace_recorder")) {
    const std::string name = text_member(probe, "recorder");
    const std::string dispatch = json_text(member(probe, "instance")) + name;
    Json& records = recorders[name];
    if (probe.contains("state_in")) {
      latest_entry[dispatch] = records.size();
      records.push_back(
          {{"state_in", probe["state_in"]}, {"pre_seen", true}, {"post_seen", false}});
    } else {
      Json& record = records.at(latest_entry.at(dispatch));
      record["post_seen"] = true;
      record["partial_update_returned"] = member(probe, "partial_update_returned");
    }
  }
  return recorders;
}

Json read_isolated_nothing(const Reading& reading) {
  if (member(reading.block, "events").empty()) {
    throw std::runtime_error("no event at all");
  }
  return items_with(member(reading.block, "events"), "type", "FailureIsolatedEvent").empty();
}

/// The chain, with each run of carriers cut to as many as are written there.
Json read_cause_chain(const Reading& reading) {
  const Json written = reading.written.peek_json();
  const auto carries = [](const Json& link) { return member(link, "carrier") == true; };
  Json chain = Json::array();
  for (const Json& link : member(reading.observed, "chain")) {
    const bool extends_run = carries(link) && !chain.empty() && carries(chain.back());
    if (!extends_run || (chain.size() < written.size() && carries(written[chain.size()]))) {
      chain.push_back(link);
    }
  }
  return chain;
}

}  // namespace

AssertionFamily middleware_assertions() {
  return {.readers = {
              {"trace_records", read_trace_records},
              {"isolated_nothing", read_isolated_nothing},
              {"cause_chain", read_cause_chain},
          }};
}

}  // namespace conform::judge
