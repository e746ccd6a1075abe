#include "harness/check/saved_run.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "harness/base/replace_file.hpp"
#include "harness/base/text.hpp"
#include "harness/telemetry/otlp/writer.hpp"

namespace conform::check {
namespace {

/// The attribute of a resource that marks conform's own records, and the spans sent to Langfuse.
constexpr std::string_view saved_as = "conform.saved";

constexpr std::array outcome_words{"answered", "http_error", "stream_error", "broken", "malformed"};

Json count_or_null(const std::optional<std::int64_t>& count) {
  return count ? Json(*count) : Json();
}

/// `request` numbers the distinct requests, which is all that pairing needs of their texts.
Json saved_call(const Exchange& exchange, const ModelCall& call, std::size_t request) {
  Json tool_calls = Json::array();
  for (const ToolCall& tool_call : call.tool_calls) {
    tool_calls.push_back(tool_call.id);
  }
  return {{"path", valid_utf8(exchange.path.substr(0, exchange.path.find('?')))},
          {"status", exchange.response_status},
          {"request", request},
          {"embeds", call.operation == Operation::embedding},
          {"streamed", call.streamed},
          {"asked_for_schema", call.asked_for_schema},
          {"requested_model", call.requested_model},
          {"answering_model", call.answering_model},
          {"outcome", outcome_words.at(static_cast<std::size_t>(call.outcome))},
          {"response_id", call.response_id},
          {"input", count_or_null(call.usage.input)},
          {"output", count_or_null(call.usage.output)},
          {"cached", call.usage.cached},
          {"cache_written", call.usage.cache_written},
          {"reasoning", call.usage.reasoning},
          {"finish_reason", call.finish_reason},
          {"tool_calls", tool_calls},
          {"reads_ahead", call.reads_ahead},
          {"read_to_end", call.read_to_end},
          {"began", call.began},
          {"ended", call.ended}};
}

Exchange restored_call(const Json& saved) {
  const auto count = [&](const char* key) {
    return saved.at(key).is_null() ? std::nullopt : std::optional(saved[key].get<std::int64_t>());
  };
  const auto path = saved.at("path").get<std::string>();
  const auto* const outcome = std::ranges::find(outcome_words, text_in(saved.at("outcome")));
  if (outcome == outcome_words.end()) {
    throw DecodeError("a call has an unknown outcome");
  }
  ModelCall call{
      .operation = saved.at("embeds") == true ? Operation::embedding : Operation::generation,
      .streamed = saved.at("streamed"),
      .requested_model = saved.at("requested_model"),
      .request_text = json_text(saved.at("request")),
      .asked_for_schema = saved.at("asked_for_schema"),
      .outcome = CallOutcome(outcome - outcome_words.begin()),
      .answering_model = saved.at("answering_model"),
      .response_id = saved.at("response_id"),
      .usage = {count("input"), count("output"), saved.at("cached"), saved.at("cache_written"),
                saved.at("reasoning")},
      .finish_reason = saved.at("finish_reason"),
      .reads_ahead = member(saved, "reads_ahead") == true,
      .read_to_end = saved.at("read_to_end"),
      .began = saved.at("began"),
      .ended = saved.at("ended")};
  for (const Json& id : saved.at("tool_calls")) {
    call.tool_calls.push_back({.id = id});
  }
  Exchange exchange{.provider = "llm", .method = "POST", .path = path};
  exchange.improvised = true;
  exchange.response_status = saved.at("status");
  exchange.call = std::move(call);
  return exchange;
}

std::vector<LogRecord> own_records(const Gathered& gathered) {
  const auto origin = std::make_shared<const Origin>(Origin{.resource = {{saved_as, "run"}}});
  std::vector<LogRecord> records;
  const auto add = [&](const char* event, const Json& body) {
    records.push_back({.body = json_text(body), .event_name = event, .origin = origin});
  };
  add("outcome", {{"category", gathered.error_category}, {"error", valid_utf8(gathered.error)}});
  for (const Mismatch& fault : gathered.faults) {
    const auto [path, expected, observed] = whole_texts(fault);
    add("fault", {path, expected, observed, valid_utf8(fault.account)});
  }
  std::map<std::string_view, std::size_t> requests;
  for (const Exchange& exchange : gathered.traffic().requests) {
    if (const auto& call = exchange.call) {
      const auto request = requests.try_emplace(call->request_text, requests.size()).first;
      add("call", saved_call(exchange, *call, request->second));
    }
  }
  for (const std::string& text : gathered.traffic().passed_over) {
    add("passed_over", valid_utf8(text));
  }
  return records;
}

void restore_record(const LogRecord& record, Traffic& traffic, Gathered& gathered) {
  const Json saved = parse_json(text_in(record.body));
  if (record.event_name == "call") {
    traffic.requests.push_back(restored_call(saved));
  } else if (record.event_name == "passed_over") {
    traffic.passed_over.push_back(saved);
  } else if (record.event_name == "fault") {
    const auto text = [&](std::size_t index) { return saved.at(index).get<std::string>(); };
    gathered.faults.push_back({{text(0)}, text(1), text(2), text(3)});
  } else if (record.event_name == "outcome" && gathered.error_category.empty()) {
    gathered.error_category = saved.at("category");
    gathered.error = saved.at("error");
  }
}

}  // namespace

void require_saveable(const std::string& file) {
  if (is_someone_elses(file, R"(^\{"resourceLogs":.{0,80}"key":"conform\.saved")")) {
    throw std::runtime_error(std::format(
        "--save would replace {}, which is not a saved run; remove it, or name another file",
        file));
  }
}

std::string saved_run_text(const Gathered& gathered) {
  const Traffic& traffic = gathered.traffic();
  std::string text = otlp_json_lines(own_records(gathered)) + otlp_json_lines(traffic.spans) +
                     otlp_json_lines(traffic.langfuse_spans, {{saved_as, "langfuse"}}) +
                     otlp_json_lines(traffic.logs);
  if (!traffic.langfuse_events.empty()) {
    text += json_text({{"batch", traffic.langfuse_events}}) + '\n';
  }
  return text;
}

void restore_saved_run(Traffic& traffic, Gathered& gathered) {
  const auto is_plain = [](const auto& record) {
    return !record.origin->resource.contains(saved_as);
  };
  if (std::ranges::all_of(traffic.logs, is_plain)) {
    return;
  }
  const auto sent = std::ranges::stable_partition(traffic.spans, is_plain);
  std::ranges::move(sent, std::back_inserter(traffic.langfuse_spans));
  traffic.spans.erase(sent.begin(), sent.end());
  const auto own = std::ranges::stable_partition(traffic.logs, is_plain);
  try {
    for (const LogRecord& record : own) {
      restore_record(record, traffic, gathered);
    }
  } catch (const std::exception&) {
    throw DecodeError("the first line of a saved run is damaged; save the run again");
  }
  traffic.logs.erase(own.begin(), own.end());
}

}  // namespace conform::check
