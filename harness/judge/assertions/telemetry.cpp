#include <algorithm>
#include <format>
#include <map>
#include <set>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "harness/judge/assertions/assertions.hpp"

namespace conform::judge {
namespace {

constexpr std::string_view invocation_span_name = "openarmature.invocation";
constexpr std::string_view llm_span_name = "openarmature.llm.complete";

const Json& attribute_of(const Json& span, std::string_view key) {
  return member(member(span, "attributes"), key);
}

std::vector<Json> spans_named(const Json& block, std::string_view name) {
  std::vector<Json> named;
  for (const Json& span : block.at("spans")) {
    if (span.at("name") == name) {
      named.push_back(span);
    }
  }
  std::ranges::sort(named, {}, [](const Json& span) {
    return std::pair(span.at("start").get<double>(), span.value("export_index", 0));
  });
  return named;
}

// Traces

Json span_traces(const Reading& reading) {
  std::map<std::string, std::size_t> positions;
  Json traces = Json::array();
  for (const Json& span : reading.observed.at("spans")) {
    const auto [position, added] = positions.emplace(text_member(span, "trace_id"), traces.size());
    if (added) {
      traces.push_back({{"trace_id", span.at("trace_id")}, {"span_tree", Json::array()}});
    }
    traces[position->second]["span_tree"].push_back(span);
  }
  for (Json& trace : traces) {
    trace["span_tree"] = forest(trace["span_tree"]);
  }
  return traces;
}

/// Null if there is no trace at all, for then the invocation's own is missing too.
Json detached_trace_count(const Reading& reading) {
  const std::size_t traces = span_traces(reading).size();
  const std::size_t calls = actions_of(reading.block).size();
  return traces < calls ? Json() : Json(traces - calls);
}

Json global_forest(const Reading& reading) {
  return forest(reading.observed.at("global_spans"));
}

/// The one root span, under each observer's name that is written; all the roots if there are more.
Json root_by_observer(const Reading& reading) {
  const Json roots = forest(reading.observed.at("spans"));
  Json by_observer = Json::object();
  for (const fixture::Node& observer : reading.written.children) {
    by_observer[observer.key] = roots.size() == 1 ? roots.front() : roots;
  }
  return by_observer;
}

/// The id on the invocation spans; a list if they disagree.
Json traced_invocation_id(const Reading& reading) {
  std::set<Json> ids;
  for (const Json& span : spans_named(reading.observed, invocation_span_name)) {
    ids.insert(attribute_of(span, "openarmature.invocation_id"));
  }
  return ids.size() == 1 ? *ids.begin() : Json(ids);
}

/// Lists the spans of these trees that have this name, each with its `children`.
void add_subtrees_named(const Json& trees, std::string_view name, Json& found) {
  for (const Json& span : trees) {
    if (span.at("name") == name) {
      found.push_back(span);
    }
    add_subtrees_named(span.at("children"), name, found);
  }
}

Json llm_attempts(const Reading& reading) {
  Json subtrees = {{"spans", Json::array()}};
  add_subtrees_named(forest(reading.observed.at("spans")), llm_span_name, subtrees["spans"]);
  std::vector<Json> spans = spans_named(subtrees, llm_span_name);
  for (Json& span : spans) {
    const Json& category = attribute_of(span, "openarmature.error.category");
    const bool unexplained = category.is_null() && span.at("status") == "ERROR";
    span["error_category"] = unexplained ? Json("an error without a category") : category;
    span["attempt_index"] = Json(attribute_of(span, "openarmature.llm.attempt_index"));
  }
  return spans;
}

Json only_llm_attributes(const Reading& reading) {
  const std::vector<Json> spans = spans_named(reading.observed, llm_span_name);
  if (spans.size() != 1) {
    throw std::runtime_error(std::format("there are {} LLM spans, not one", spans.size()));
  }
  return spans.front().at("attributes");
}

// Payloads

/// Every value of a member called `key`, at any depth.
void collect_members(const Json& json, std::string_view key, std::vector<const Json*>& found) {
  if (json.contains(key)) {
    found.push_back(&member(json, key));
  }
  if (json.is_structured()) {
    for (const Json& element : json) {
      collect_members(element, key, found);
    }
  }
}

/// Compact JSON with sorted keys, which is how the spec has a payload encoded.
std::string sorted_text(const Json& value) {
  return nlohmann::json::parse(json_text(value)).dump();
}

/// Whether a text was cut from a longer payload: messages that the plan sends, or any field of an
/// event, since events carry payloads whole.
bool is_cut_from_payload(const std::string& text, std::string_view kept, const Reading& reading) {
  std::vector<const Json*> payloads;
  collect_members(reading.plan, "messages", payloads);
  for (const Json& event : member(reading.block, "events")) {
    for (const Json& field : event) {
      payloads.push_back(&field);
    }
  }
  const auto continues = [&](const std::string& full) {
    return full != text && full.size() > kept.size() && full.starts_with(kept);
  };
  return !kept.empty() && std::ranges::any_of(payloads, [&](const Json* payload) {
    return (payload->is_string() && continues(payload->get<std::string>())) ||
           continues(sorted_text(*payload));
  });
}

/// `{text}` for each written key that holds text, in a span's attributes or an observation's
/// metadata.
Json payload_texts(const Reading& reading) {
  const Json& values =
      member(reading.observed, reading.observed.contains("attributes") ? "attributes" : "metadata");
  Json texts = Json::object();
  for (const fixture::Node& key : reading.written.children) {
    if (member(values, key.key).is_string()) {
      texts[key.key]["text"] = member(values, key.key);
    }
  }
  return texts;
}

/// The same, with what can be asserted of a truncation. Naming a key says that it was truncated.
Json payload_facts(const Reading& reading) {
  Json facts = payload_texts(reading);
  for (const auto& [key, fact] : facts.items()) {
    const std::string text = text_member(fact, "text");
    const std::size_t marker = text.rfind("…[truncated");
    if (marker == std::string::npos) {
      throw std::runtime_error(std::format("`{}` has no truncation marker", key));
    }
    const std::string_view kept = std::string_view(text).substr(0, marker);
    fact["bytes"] = text.size();
    // The receiver has replaced a split code point with U+FFFD.
    fact["utf8_valid"] = !kept.ends_with("\uFFFD");
    fact["prefix_of_full_serialization"] = is_cut_from_payload(text, kept, reading);
  }
  return facts;
}

std::optional<std::string> ends_with_pattern(const Reading& reading) {
  const RE2 pattern("(?:" + reading.written.scalar.get<std::string>() + ")$", RE2::Quiet);
  if (!pattern.ok()) {
    return "the pattern is invalid: " + pattern.error();
  }
  if (RE2::PartialMatch(reading.observed.get<std::string>(), pattern)) {
    return std::nullopt;
  }
  return "does not end with the marker";
}

std::optional<std::string> lacks_forbidden_text(const Reading& reading) {
  constexpr std::size_t telltale_length = 64;
  if (reading.written.scalar != "synthetic_base64_prefix") {
    return "no such kind of text is known";
  }
  std::vector<const Json*> images;
  collect_members(reading.plan, "base64_data", images);
  if (images.empty()) {
    return "the case sends no inline image";
  }
  const auto text = reading.observed.get<std::string>();
  for (const Json* data : images) {
    if (text.find(data->get<std::string>().substr(0, telltale_length)) != std::string::npos) {
      return "holds the bytes of an inline image";
    }
  }
  return std::nullopt;
}

// Logs and metrics

/// Older SDKs name an event in an attribute, and log bridges may give a level only as text.
void add_unofficial_fields(Json& record) {
  static const std::map<std::string, std::string_view> levels{{"WARN", "WARNING"},
                                                              {"ERR", "ERROR"},
                                                              {"SEVERE", "ERROR"},
                                                              {"CRITICAL", "FATAL"},
                                                              {"INFORMATION", "INFO"}};
  if (record["event_name"].is_null()) {
    record["event_name"] = Json(attribute_of(record, "event.name"));
  }
  std::string text = absl::AsciiStrToUpper(text_member(record, "severity_text"));
  text.erase(text.find_last_not_of("234") + 1);
  if (record["level"].is_null() && !text.empty()) {
    record["level"] = levels.contains(text) ? levels.at(text) : text;
  }
}

/// Older fixtures write the trace context among a record's attributes.
Json log_records(const Reading& reading) {
  Json records = reading.observed.at("logs");
  // An engine owes a fixture the official fields, but nothing may hide from an absence.
  const auto wants_none = [](const fixture::Node& entry) {
    return member(entry.peek_json(), "count") == 0;
  };
  const bool is_owed = !reading.plan.empty() && reading.written.key == "log_records" &&
                       std::ranges::none_of(reading.written.children, wants_none);
  for (Json& record : records) {
    if (!is_owed) {
      add_unofficial_fields(record);
    }
    if (record["level"] == "WARN") {
      record["level"] = "WARNING";
    }
    for (const char* key : {"trace_id", "span_id"}) {
      if (const Json id = record[key]; !id.is_null()) {
        record["attributes"][key] = id;
      }
    }
  }
  return records;
}

Json event_attributes(const Reading& reading) {
  Json attributes = Json::object();
  for (const Json& event : member(reading.observed, "events")) {
    attributes.update(event.at("attributes"));
  }
  return attributes;
}

/// Adding nothing to a counter is not a recording.
Json metric_recordings(const Reading& reading) {
  Json recordings = Json::array();
  for (const Json& recording : member(reading.observed, "metrics")) {
    if (member(recording, "kind") != "counter" || member(recording, "value") != 0) {
      recordings.push_back(recording);
    }
  }
  return recordings;
}

Json direct_call_result(const Reading& reading) {
  Json result = {{"exception", member(member(reading.observed, "error"), "type")}};
  for (const Json& probe : member(reading.observed, "probes")) {
    if (probe.at("name") == "direct_call") {
      result["value"] = probe.at("value");
    } else if (probe.at("name") == "metadata_immutable") {
      result["type"] = probe.at("value") == true ? "immutable_mapping" : "mutable_mapping";
    }
  }
  return result;
}

// Determinism

/// What a `determinism_check` compares of each span.
class SpanFacets {
 public:
  explicit SpanFacets(const Json& check)
      : facets_(check.at("compare").get<std::set<std::string>>()),
        ignored_(check.value("ignore_attributes", std::vector<std::string>{})) {}

  /// One line for each span, the same whatever the order of siblings.
  std::multiset<std::string> lines(const Json& spans) const {
    std::multiset<std::string> lines;
    for (const Json& span : spans) {
      const std::multiset<std::string> below = this->lines(span.at("children"));
      if (facets_.contains("span_tree_structure")) {
        lines.insert(line(span) + joined(below));
      } else {
        lines.insert(line(span));
        lines.insert(below.begin(), below.end());
      }
    }
    return lines;
  }

 private:
  static std::string joined(const std::multiset<std::string>& lines) {
    std::string text = "(";
    for (const std::string& line : lines) {
      text += line;
    }
    return text + ")";
  }

  bool ignores(std::string_view key) const {
    return std::ranges::any_of(ignored_, [&](std::string_view pattern) {
      return pattern.ends_with('*') ? key.starts_with(pattern.substr(0, pattern.size() - 1))
                                    : key == pattern;
    });
  }

  std::string line(const Json& span) const {
    Json compared = Json::object();
    if (facets_.contains("span_names")) {
      compared["name"] = span.at("name");
    }
    if (facets_.contains("span_status")) {
      compared["status"] = {span.at("status"), member(span, "status_description")};
    }
    if (facets_.contains("span_attributes_excluding_ignored")) {
      for (const auto& [key, value] : span.at("attributes").items()) {
        if (!ignores(key)) {
          compared["attributes"][key] = value;
        }
      }
    }
    return sorted_text(compared);
  }

  std::set<std::string> facets_;
  std::vector<std::string> ignored_;
};

Json runs_are_equal(const Reading& reading) {
  const Json check = reading.holder.peek_json();
  const SpanFacets facets(check);
  const auto runs = check.at("compare_runs").get<std::set<std::size_t>>();
  const Json& actions = reading.evidence.at("actions");
  if (runs.size() < 2 || *runs.rbegin() >= actions.size()) {
    throw std::runtime_error("`compare_runs` must name two or more of the case's runs");
  }
  std::set<std::multiset<std::string>> traces;
  for (const std::size_t run : runs) {
    if (actions[run].at("spans").empty()) {
      throw std::runtime_error(std::format("run {} exported no span", run));
    }
    traces.insert(facets.lines(forest(actions[run].at("spans"))));
  }
  return traces.size() == 1;
}

}  // namespace

AssertionFamily telemetry_assertions() {
  return {.readers = {{"span_traces", span_traces},
                      {"detached_trace_count", detached_trace_count},
                      {"global_forest", global_forest},
                      {"root_by_observer", root_by_observer},
                      {"traced_invocation_id", traced_invocation_id},
                      {"llm_attempts", llm_attempts},
                      {"only_llm_attributes", only_llm_attributes},
                      {"payload_texts", payload_texts},
                      {"payload_facts", payload_facts},
                      {"log_records", log_records},
                      {"event_attributes", event_attributes, "events"},
                      {"metric_recordings", metric_recordings},
                      {"direct_call_result", direct_call_result},
                      {"runs_are_equal", runs_are_equal}},
          .comparisons = {{"ends_with_pattern", ends_with_pattern},
                          {"lacks_forbidden_text", lacks_forbidden_text}}};
}

}  // namespace conform::judge
