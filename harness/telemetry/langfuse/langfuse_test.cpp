#include "harness/telemetry/langfuse/langfuse.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "harness/telemetry/langfuse/mapping.hpp"
#include "harness/telemetry/readers.hpp"

namespace conform {
namespace {

Json langfuse_view_of(const LangfuseRecords& records) {
  Json view = Json::object();
  for (const Trace& trace : records.traces) {
    view["traces"].push_back(trace_view(trace));
  }
  for (const Observation& observation : records.observations) {
    view["observations"].push_back(observation_view(observation, 0));
  }
  return view;
}

Span langfuse_span(const std::string& id, const std::string& parent, std::string_view attributes) {
  return {.id = id,
          .parent = parent,
          .trace_id = "t",
          .name = id,
          .attributes = parse_json(attributes),
          .start = 5'900'000,
          .end = 8'100'000,
          .origin = std::make_shared<const Origin>()};
}

Json ingested_spans(const std::vector<Span>& spans) {
  LangfuseRecords records;
  ingest_langfuse_spans(spans, records);
  return langfuse_view_of(records);
}

TEST_CASE("JSON text is decoded in a Langfuse export, and left alone in an adapter's result") {
  const Json entry = parse_json(R"({"trace": {"id": "t"}, "observations": [
      {"id": "a", "type": "GENERATION", "output": "{\"ok\":true}",
       "startTime": "2026-01-01T01:00:00.250+01:00", "endTime": "2026-01-01T00:00:01Z"}]})");
  const LangfuseRecords records = read_telemetry(json_text(entry)).langfuse;
  const Json exported = langfuse_view_of(records).at("observations").at(0);
  CHECK(exported.at("output") == parse_json(R"({"ok":true})"));
  CHECK(exported.at("type") == "generation");
  CHECK(exported.at("level") == "DEFAULT");
  CHECK(exported.at("duration_ms") == 750);

  LangfuseRecords reported;
  read_langfuse_result(Json::array({entry}), reported);
  CHECK(langfuse_view_of(reported).at("observations").at(0).at("output") == R"({"ok":true})");
}

TEST_CASE("Real Langfuse exports read as one trace with one root and decoded metadata") {
  const char* const shared = std::getenv("CONFORM_SHARED");  // NOLINT(concurrency-mt-unsafe)
  if (shared == nullptr || !std::filesystem::is_directory(std::string(shared) + "/traces")) {
    SKIP("CONFORM_SHARED does not name a folder with traces/langfuse");
  }
  int files = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(std::string(shared) + "/traces/langfuse")) {
    if (file.path().extension() != ".json") {
      continue;
    }
    ++files;
    INFO(file.path());
    std::ifstream text(file.path());
    const Json document = Json::parse(text);
    const LangfuseRecords records = read_telemetry(json_text(document)).langfuse;
    CHECK(records.traces.size() == 1);
    CHECK(records.observations.size() == document.at("observations").size());
    CHECK(std::ranges::count(records.observations, "", &Observation::parent) == 1);
    for (const Observation& observation : records.observations) {
      CHECK(observation.fields.at("metadata").is_object());
    }
  }
  CHECK(files > 0);
}

TEST_CASE("A malformed Langfuse export is refused, not read as empty") {
  for (const char* text :
       {R"({"data": []})", R"({"id": "t", "observations": ["a"]})", R"({"observations": []})",
        R"({"id": "t", "observations": null})", R"({"id": "t", "observations": [{"id": "a"}]})",
        R"([{"id": "a", "traceId": "t", "type": "SPAN", "startTime": "yesterday"}])"}) {
    CHECK_THROWS_AS(read_telemetry(text), DecodeError);
  }
}

TEST_CASE("Only the parent that a Langfuse SDK invented for a root is dropped") {
  const char* as_root = R"({"langfuse.internal.as_root": true})";
  const Json view = ingested_spans({langfuse_span("child", "top", as_root),
                                    langfuse_span("top", "invented", as_root),
                                    langfuse_span("stray", "filtered", "{}")});
  CHECK(view.at("observations").at(0).at("parent") == "top");
  CHECK(view.at("observations").at(1).at("parent").is_null());
  CHECK(view.at("observations").at(2).at("parent") == "filtered");
  CHECK(view.at("observations").at(0).at("duration_ms") == 3);
}

TEST_CASE("A later span's trace attributes outrank what the root implies") {
  const Json view = ingested_spans(
      {langfuse_span("child", "top", R"({"langfuse.trace.name": "named", "user.id": "u"})"),
       langfuse_span("top", "", R"({"langfuse.observation.input": "[1]",
                                    "langfuse.observation.metadata": "{\"a\":1,\"b\":1}",
                                    "langfuse.observation.metadata.b": "[2]"})")});
  const Json& trace = view.at("traces").at(0);
  CHECK(trace.at("name") == "named");
  CHECK(trace.at("userId") == "u");
  CHECK(trace.at("input") == Json::array({1}));
  CHECK(trace.at("metadata").at("a") == 1);
  CHECK(trace.at("metadata").at("b") == Json::array({2}));
}

TEST_CASE("A span with the GenAI conventions becomes a generation with disjoint usage") {
  const Json view = ingested_spans({langfuse_span("chat", "", R"({
      "gen_ai.operation.name": "chat", "gen_ai.request.model": "asked",
      "gen_ai.response.model": "answered", "gen_ai.usage.input_tokens": 10,
      "gen_ai.usage.cache_read.input_tokens": 4, "gen_ai.usage.output_tokens": 2})")});
  const Json& observation = view.at("observations").at(0);
  CHECK(observation.at("type") == "generation");
  CHECK(observation.at("model") == "answered");
  CHECK(same_value(
      observation.at("usageDetails"),
      parse_json(R"({"input": 6, "output": 2, "input_cached_tokens": 4, "total": 12})")));
}

TEST_CASE("A span's attributes give the fields that Langfuse gives them") {
  const auto [scope, attributes, field,
              value] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"", R"({"langfuse.observation.level": " notice "})", "level", R"("DEFAULT")"},
      {"", R"({"openinference.span.kind": "llm"})", "type", R"("span")"},
      {"", R"({"operation.name": "ai.embed.doEmbed find", "ai.model.id": "m"})", "type",
       R"("embedding")"},
      {"", R"({"llm.input_messages.0.message.role": "user"})", "input",
       R"([{"message": {"role": "user"}}])"},
      {"", R"({"gen_ai.prompt.99999.role": "user", "input": ""})", "input", "null"},
      {"", R"({"gen_ai.input.messages": "[]", "gen_ai.system_instructions": "Be brief."})", "input",
       R"([{"role": "system", "content": "Be brief."}])"},
      {"", R"({"gcp.vertex.agent.llm_request": "{}", "gcp.vertex.agent.tool_call_args": "[1]"})",
       "input", "[1]"},
      {"ai", R"({"ai.response.text": "a", "ai.response.toolCalls": "[]"})", "output",
       R"({"role": "assistant", "content": "a", "tool_calls": "[]"})"},
      {"", R"({"gen_ai.request.model": "m", "gen_ai.request.stream": true})", "modelParameters",
       R"({"stream": "true"})"},
      {"", R"({"model": "m", "llm.cost.total": 0.5})", "costDetails", R"({"total": 0.5})"},
      {"", R"({"model": "m", "gen_ai.usage.details.audio": "2", "gen_ai.usage.cost": 1})",
       "usageDetails", R"({"audio": 2, "total": 2})"},
      {"", R"({"gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 2})",
       "usageDetails", "{}"},
      {"ai", R"({"model": "m", "gen_ai.usage.input_tokens": 9, "ai.response.providerMetadata":
                     "{\"openai\": {\"cachedPromptTokens\": 4}}"})",
       "usageDetails", R"({"input": 5, "input_cached_tokens": 4, "total": 9})"},
  }));
  Span span = langfuse_span("a", "", attributes);
  span.origin = std::make_shared<const Origin>(Origin{.scope = scope});
  CHECK(ingested_spans({span}).at("observations").at(0).at(field) == parse_json(value));
}

TEST_CASE("OpenAI's usage becomes disjoint buckets, unless it has another key") {
  Json given = parse_json(R"({"input_tokens": 9, "output_tokens": 4, "total_tokens": 13,
                              "output_tokens_details": {"reasoning_tokens": 3, "audio": null}})");
  CHECK(langfuse::stored_usage(given) ==
        parse_json(R"({"input": 9, "output": 1, "output_reasoning_tokens": 3, "total": 13})"));
  given["tier"] = "flex";
  CHECK(langfuse::stored_usage(given).at("total_tokens") == 13);
}

TEST_CASE("An environment is kept in the form that Langfuse allows") {
  for (const auto& [given, kept] : {std::pair{"Langfuse-QA", "qa"}, {"my env", "default"}}) {
    const Json attributes = {{"deployment.environment", given}};
    const Json view = ingested_spans({langfuse_span("a", "", json_text(attributes))});
    CHECK(view.at("traces").at(0).at("environment") == kept);
  }
}

TEST_CASE("Langfuse ingestion events merge by time, creations first, each once") {
  const auto events = parse_json(R"([
      {"id": "2", "type": "generation-update", "timestamp": "2026-01-01T00:00:00Z",
       "body": {"id": "g", "name": "final", "metadata": {"deep": {"b": 2}}}},
      {"id": "1", "type": "generation-create", "timestamp": "2026-01-01T00:00:00Z",
       "body": {"id": "g", "traceId": "t", "name": "first", "metadata": {"deep": {"a": 1}}}},
      {"id": "1", "type": "generation-update", "timestamp": "2026-01-01T00:00:09Z",
       "body": {"id": "g", "name": "repeated"}},
      {"id": "3", "type": "score-create", "body": {"id": "s"}}])");
  LangfuseRecords records;
  ingest_langfuse_events(events.get<std::vector<Json>>(), records);
  const Json view = langfuse_view_of(records);
  REQUIRE(view.at("observations").size() == 1);
  CHECK(view.at("observations").at(0).at("name") == "final");
  CHECK(view.at("observations").at(0).at("metadata") == parse_json(R"({"deep":{"a":1,"b":2}})"));
  CHECK(view.at("traces").at(0).at("id") == "t");
  CHECK(records.rejections.size() == 1);
}

}  // namespace
}  // namespace conform
