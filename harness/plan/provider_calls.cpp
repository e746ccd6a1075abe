#include "harness/plan/provider_calls.hpp"

#include <algorithm>
#include <format>
#include <utility>

namespace conform::plan {
namespace {

/// `Lowering` has held it to the limit.
std::size_t synthetic_size(const Node& synthetic) {
  return static_cast<std::size_t>(synthetic.at("bytes").integer());
}

std::string repetitions(std::string_view unit, std::size_t count) {
  std::string text;
  for (std::size_t done = 0; done < count; ++done) {
    text += unit;
  }
  return text;
}

/// The error envelope that makes a client raise with this type and message.
Json error_envelope(const Node& raises) {
  const Node* repeat = raises.find("message_repeat");
  Json error = {{"message", repeat != nullptr ? repeated_text(*repeat) : raises.text("message")}};
  if (const Node* type = raises.find("error_type")) {
    error["type"] = type->json();
  }
  return {{"error", std::move(error)}};
}

Json delayed(Lowering& lowering, const Node& call, Json step) {
  Json steps = Json::array();
  if (const Node* delay = call.find("reply_delay_ms")) {
    lowering.sleep_ms += delay->number();
    steps.push_back({{"do", "sleep"}, {"ms", delay->json()}});
  }
  steps.push_back(std::move(step));
  return steps;
}

}  // namespace

MockProvider& mock_provider(Lowering& lowering, std::string_view name) {
  lowering.needs_loopback = true;
  const auto found = std::ranges::find(lowering.mocks, name, &MockProvider::name);
  if (found != lowering.mocks.end()) {
    return *found;
  }
  return lowering.mocks.emplace_back(MockProvider{.name = std::string(name)});
}

std::string add_provider(Lowering& lowering, Json provider) {
  Json& providers = lowering.plan["providers"];
  const std::string kind = text_member(provider, "kind");
  std::string name = kind;
  for (int number = 2; providers.contains(name) && providers[name] != provider; ++number) {
    name = std::format("{}-{}", kind, number);
  }
  providers[name] = std::move(provider);
  return name;
}

std::vector<Json> mock_documents(const MockProvider& mock) {
  std::vector<Json> documents;
  for (const MockReply& reply : mock.replies) {
    documents.push_back(reply.body.value_or(Json()));
    for (const auto& event : reply.stream.value_or(std::vector<StreamEvent>{})) {
      documents.push_back(event.data);
    }
  }
  return documents;
}

std::string implicit_model(Lowering& lowering, const MockProvider& mock, bool is_asserted_on) {
  if (std::string expected = is_asserted_on ? lowering.expected_model() : ""; !expected.empty()) {
    return expected;
  }
  for (const Json& document : mock_documents(mock)) {
    for (const Json* holder : {&document, &member(document, "message")}) {
      if (member(*holder, "model").is_string()) {
        return text_member(*holder, "model");
      }
    }
  }
  return "test-model";
}

MockReply mock_reply(const Node& entry) {
  MockReply reply;
  reply.status = static_cast<int>(entry.integer("status", reply.status));
  reply.when.method = entry.text("method", reply.when.method);
  for (const Node& header : entry.items("headers")) {
    reply.headers.emplace_back(header.key,
                               header.is_text() ? header.text() : json_text(header.json()));
  }
  if (const Node* body = entry.find("body")) {
    reply.body = body->json();
  }
  if (const Node* raises = entry.find("raises")) {
    if (reply.status < 300) {
      raises->reject("`raises` needs an error `status` beside it, which gives the category");
    }
    reply.body = error_envelope(*raises);
    reply.headers.emplace_back("Conform-Raises", "true");
  }
  if (entry.flag("connection_failure")) {
    reply.fault = Fault::drop_connection;
  }
  if (const Node* text = entry.find("when_request_contains")) {
    reply.when.mentions.push_back(text->text());
  }
  return reply;
}

std::string repeated_text(const Node& repeat) {
  const std::string& unit = repeat.at("char").text();
  if (unit.empty()) {
    repeat.at("char").reject("give a character to repeat");
  }
  return repetitions(unit, synthetic_size(repeat) / unit.size());
}

std::string synthetic_base64(const Node& synthetic) {
  constexpr std::string_view unit = "U3ludGhldGljIGltYWdlIGJ5dGVz";
  const std::size_t size = synthetic_size(synthetic);
  return repetitions(unit, (size / unit.size()) + 1).substr(0, size);
}

void add_call(Body& body, const Node& call, Json step, std::string_view store_key) {
  const Node* field = call.find(store_key);
  if (field != nullptr) {
    step["as"] = "reply";
  }
  for (Json& part : delayed(body.lowering, call, std::move(step))) {
    body.steps.push_back(std::move(part));
  }
  if (field != nullptr) {
    body.steps.push_back(update_step(field->text(), variable("reply")));
  }
}

void add_wrapper_call(Body& body, const Node& call, Json step) {
  Json steps = delayed(body.lowering, call, std::move(step));
  if (call.flag("yield_after_call")) {
    steps.push_back({{"do", "yield"}});
  }
  if (call.flag("await_event_delivery")) {
    steps.push_back({{"do", "await_delivery"}});
  }
  body.middleware.push_back(
      step_middleware(body.lowering, call.text("phase", "pre"), std::move(steps)));
}

}  // namespace conform::plan
