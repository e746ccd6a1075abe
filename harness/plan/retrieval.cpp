#include <algorithm>
#include <array>
#include <format>
#include <span>
#include <utility>

#include "harness/plan/family.hpp"
#include "harness/plan/provider_calls.hpp"

namespace conform::plan {
namespace {

/// What the harness must know of a wire mapping to stand in for its server.
struct RetrievalVendor {
  std::string_view name;
  std::string_view default_base_url;
  /// The most items in one request; 0 for no limit.
  std::int64_t cap = 0;
};

/// Embedding or rerank.
struct RetrievalKind {
  std::string_view name;
  std::string_view step;
  /// The argument that may come from the rendered prompt, and the list that is sent in chunks.
  std::string_view prompted;
  std::string_view chunked;
  /// The first serves a case that names no mapping.
  std::span<const RetrievalVendor> vendors;
};

constexpr auto embedding_vendors = std::to_array<RetrievalVendor>({
    {"openai", "https://api.openai.com", 2048},
    {"tei", "", 32},
    {"jina", "https://api.jina.ai"},
    {"cohere", "https://api.cohere.com", 96},
});

constexpr auto rerank_vendors = std::to_array<RetrievalVendor>({
    {"stand_in", "https://api.cohere.com"},
    {"tei", "", 32},
    {"jina", "https://api.jina.ai"},
    {"cohere", "https://api.cohere.com"},
});

constexpr RetrievalKind embedding_kind{"embedding", "embed", "input", "input", embedding_vendors};
constexpr RetrievalKind rerank_kind{"rerank", "rerank", "query", "documents", rerank_vendors};

std::string mock_key(const RetrievalKind& kind) {
  return std::format("mock_{}", kind.name);
}

const Node* construction_block(const Node& source, const RetrievalKind& kind,
                               const RetrievalVendor& vendor) {
  return source.find(std::format("{}_{}_provider", vendor.name, kind.name));
}

/// The vendor whose construction block the case has. `mapping` chooses among several, or without
/// one.
const RetrievalVendor& retrieval_vendor(const Node& source, const RetrievalKind& kind) {
  const auto mapped =
      std::ranges::find(kind.vendors, source.text("mapping"), &RetrievalVendor::name);
  const bool is_mapped = mapped != kind.vendors.end();
  if (is_mapped && construction_block(source, kind, *mapped) != nullptr) {
    return *mapped;
  }
  const RetrievalVendor* constructed = nullptr;
  for (const RetrievalVendor& vendor : kind.vendors) {
    if (const Node* block = construction_block(source, kind, vendor)) {
      if (constructed != nullptr) {
        block->reject(
            std::format("the case has two {} providers; choose one with `mapping`", kind.name));
      }
      constructed = &vendor;
    }
  }
  if (constructed != nullptr) {
    return *constructed;
  }
  return is_mapped ? *mapped : kind.vendors.front();
}

/// Sets the mock's replies as the case lists them, to be served in order.
MockProvider& script_retrieval_mock(Lowering& lowering, const RetrievalKind& kind) {
  MockProvider& mock = mock_provider(lowering, kind.name);
  mock.replies.clear();
  for (const Node& entry : lowering.source.items(mock_key(kind))) {
    mock.replies.emplace_back(mock_reply(entry)).place = std::to_string(entry.position.line);
  }
  return mock;
}

/// An engine may send the chunks of a call in any order, so each reply waits for its own chunk.
/// Where a failed call is tried again, which chunk a reply is for depends on the engine.
void tie_replies_to_chunks(std::vector<MockReply>& replies, const Json& items, std::size_t cap) {
  if (cap == 0 || items.size() <= cap) {
    return;
  }
  const std::size_t chunks = (items.size() + cap - 1) / cap;
  const auto fails = [](const MockReply& reply) {
    return reply.status >= 300 || reply.fault != Fault::none;
  };
  if (replies.size() > chunks && std::ranges::any_of(replies, fails)) {
    return;
  }
  for (std::size_t position = 0; position < replies.size(); ++position) {
    const std::size_t first = (position % chunks) * cap;
    for (std::size_t item = first; item < std::min(first + cap, items.size()); ++item) {
      replies[position].when.mentions.push_back(items[item].get<std::string>());
    }
  }
}

void read_construction(Lowering& lowering, const Node& block, Json& provider) {
  for (const Node& setting : block.items()) {
    if (const Json value = setting.json(); setting.key != "base_url" && !value.is_null()) {
      provider[setting.key == "input_type_prompt_map" ? "prompt_names" : setting.key] = value;
    }
  }
  if (provider.contains("chunk_size") && provider["vendor"] != "tei") {
    lowering.need("retrieval.chunk_override");
  }
}

/// Adds the provider that a call is made on, scripts its mock, and returns its name in the plan.
std::string bind_retrieval_provider(Lowering& lowering, const RetrievalKind& kind,
                                    const Node& call) {
  const RetrievalVendor& vendor = retrieval_vendor(lowering.source, kind);
  const bool is_first_call =
      lowering.features.emplace(std::format("{}.{}", kind.name, vendor.name)).second;
  MockProvider& mock = script_retrieval_mock(lowering, kind);
  mock.base_url = vendor.default_base_url;

  Json provider = {{"kind", kind.name}, {"vendor", vendor.name}, {"endpoint", mock.name}};
  if (vendor.name != "tei") {
    provider["api_key"] = "test-key";
  }
  if (const Node* block = construction_block(lowering.source, kind, vendor)) {
    read_construction(lowering, *block, provider);
    mock.base_url = block->text("base_url", mock.base_url);
    mock.base_url.erase(mock.base_url.find_last_not_of('/') + 1);
  }
  if (call.has("model")) {
    provider["model"] = call.text("model");
  } else if (!provider.contains("model")) {
    // Beside another provider, the expected model may be that one's.
    provider["model"] = implicit_model(lowering, mock, lowering.mocks.size() == 1);
  }
  // With several calls, the order in which they run decides whose each reply is.
  if (is_first_call) {
    const auto cap = static_cast<std::size_t>(provider.value("chunk_size", vendor.cap));
    tie_replies_to_chunks(mock.replies, call.value(kind.chunked), cap);
  }
  return add_provider(lowering, std::move(provider));
}

Json retrieval_step(Lowering& lowering, const RetrievalKind& kind, const Node& call) {
  Json step = {{"do", kind.step}, {"provider", bind_retrieval_provider(lowering, kind, call)}};
  const std::string from_prompt = std::format("{}_from_rendered_prompt", kind.prompted);
  if (call.flag(from_prompt) == call.has(kind.prompted)) {
    call.reject(std::format("give either `{}` or `{}: true`", kind.prompted, from_prompt));
  }
  for (const char* argument : {"input", "query", "documents", "top_k"}) {
    if (Json value = call.value(argument); !value.is_null()) {
      step[argument] = std::move(value);
    }
  }
  for (const Node& setting : call.items("config")) {
    if (!setting.is_null()) {
      step["config"][setting.key] = setting.json();
    }
  }
  return step;
}

template <const RetrievalKind& kind>
void lower_retrieval_call(Body& body, const Node& call) {
  add_call(body, call, retrieval_step(body.lowering, kind, call), "stores_response_in");
}

template <const RetrievalKind& kind>
void lower_retrieval_wrapper_call(Body& body, const Node& call) {
  add_wrapper_call(body, call, retrieval_step(body.lowering, kind, call));
}

void lower_ready_check(Body& body, const Node& written) {
  const RetrievalKind& kind =
      written.text("provider") == rerank_kind.name ? rerank_kind : embedding_kind;
  const std::string provider = bind_retrieval_provider(body.lowering, kind, written);
  if (written.text("probe") == "catalogue" &&
      body.lowering.plan.at("providers").at(provider).at("vendor") != "openai") {
    written.at("probe").reject("only the OpenAI-compatible mapping has a catalogue");
  }
  Json step = {{"do", "retrieval_ready"}, {"provider", provider}};
  copy_members(written, {"probe"}, step);
  body.steps.push_back(std::move(step));
}

void begin_retrieval(Lowering& lowering) {
  for (const RetrievalKind& kind : {embedding_kind, rerank_kind}) {
    if (lowering.source.has(mock_key(kind))) {
      script_retrieval_mock(lowering, kind);
    }
    // A file's root may construct a provider that only some of its cases call.
    for (const RetrievalVendor& vendor : kind.vendors) {
      if (const Node* block = construction_block(lowering.source, kind, vendor)) {
        block->ignore();
      }
    }
  }
}

}  // namespace

Family retrieval_family() {
  return {.begin = begin_retrieval,
          .directives = {{"calls_embed", lower_retrieval_call<embedding_kind>},
                         {"calls_rerank", lower_retrieval_call<rerank_kind>},
                         {"checks_ready", lower_ready_check},
                         {"calls_embed_from_wrapper", lower_retrieval_wrapper_call<embedding_kind>},
                         {"calls_rerank_from_wrapper", lower_retrieval_wrapper_call<rerank_kind>}}};
}

}  // namespace conform::plan
