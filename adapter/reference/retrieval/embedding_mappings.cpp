#include <algorithm>
#include <bit>
#include <cstdint>
#include <format>

#include <absl/strings/escaping.h>

#include "adapter/reference/provider/errors.hpp"
#include "adapter/reference/provider/wire_json.hpp"
#include "adapter/reference/retrieval/mapping.hpp"

namespace conform::retrieval {
namespace {

/// The inputs behind the provider's `query_prefix` or `document_prefix`, as `input_type` selects.
Json prefixed(const Json& inputs, const Json& provider, const Json& call) {
  const std::string type = provider::text_of(setting(call, "input_type"));
  const std::string prefix = text_member(provider, type + "_prefix");
  Json texts = Json::array();
  for (const Json& input : inputs) {
    texts.push_back(prefix + input.get<std::string>());
  }
  return texts;
}

/// The wire's name for the call's `input_type`, in a mapping that knows only those of `names`.
Json closed_input_type(const Json& call, const Json& names) {
  const Json& type = setting(call, "input_type");
  const Json& name = member(names, provider::text_of(type));
  if (!type.is_null() && name.is_null()) {
    provider::reject_request(std::format("the mapping has no input_type {}", json_text(type)));
  }
  return name;
}

Json tei_embed_request(const Json& provider, const Json& call, const Json& chunk) {
  const Json& prompt =
      member(member(provider, "prompt_names"), provider::text_of(setting(call, "input_type")));
  Json body = {{"inputs", prompt.is_null() ? prefixed(chunk, provider, call) : chunk}};
  set_if_given(body, "prompt_name", prompt);
  set_if_given(body, "dimensions", setting(call, "dimensions"));
  Json extras = setting(call, "extras");
  provider::absorb_extra(extras, "truncate", false);
  provider::add_extras(body, extras);
  return body;
}

Json jina_embed_request(const Json& provider, const Json& call, const Json& chunk) {
  const Json tasks = {{"query", "retrieval.query"}, {"document", "retrieval.passage"}};
  Json body = {{"model", member(provider, "model")}, {"input", chunk}, {"truncate", false}};
  set_if_given(body, "task", closed_input_type(call, tasks));
  set_if_given(body, "dimensions", setting(call, "dimensions"));
  provider::add_extras(body, setting(call, "extras"));
  return body;
}

Json openai_embed_request(const Json& provider, const Json& call, const Json& chunk) {
  Json body = {{"model", member(provider, "model")}, {"input", prefixed(chunk, provider, call)}};
  set_if_given(body, "dimensions", setting(call, "dimensions"));
  provider::add_extras(body, setting(call, "extras"));
  return body;
}

Json cohere_embed_request(const Json& provider, const Json& call, const Json& chunk) {
  const Json input_types = {{"query", "search_query"},
                            {"document", "search_document"},
                            {"classification", "classification"},
                            {"clustering", "clustering"}};
  Json body = {{"model", member(provider, "model")},
               {"texts", chunk},
               {"input_type", "search_document"},
               {"embedding_types", Json::array({"float"})},
               {"truncate", "NONE"}};
  set_if_given(body, "input_type", closed_input_type(call, input_types));
  set_if_given(body, "output_dimension", setting(call, "dimensions"));
  provider::add_extras(body, setting(call, "extras"), {"embedding_types"});
  return body;
}

Vector plain_vector(const Json& numbers) {
  if (!numbers.is_array() || !std::ranges::all_of(numbers, &Json::is_number)) {
    provider::reject_response("an embedding is not a list of numbers");
  }
  return numbers.get<Vector>();
}

/// Also reads base64 of little-endian float32 values.
Vector plain_or_packed_vector(const Json& embedding) {
  if (!embedding.is_string()) {
    return plain_vector(embedding);
  }
  const auto& text = embedding.get_ref<const std::string&>();
  std::string bytes;
  // The decoder forgives blanks and missing padding; encoding again does not.
  if (!absl::Base64Unescape(text, &bytes) || absl::Base64Escape(bytes) != text ||
      bytes.size() % sizeof(float) != 0) {
    provider::reject_response("an embedding is not base64 of whole float32 values");
  }
  Vector vector;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    std::uint32_t bits = 0;
    for (std::size_t byte = 0; byte < sizeof(float); ++byte) {
      bits |= std::uint32_t{static_cast<unsigned char>(bytes[at + byte])} << (8 * byte);
    }
    vector.push_back(std::bit_cast<float>(bits));
  }
  return vector;
}

std::vector<Vector> listed_vectors(const Json& list) {
  if (!list.is_array()) {
    provider::reject_response("the response has no list of embeddings");
  }
  std::vector<Vector> vectors;
  for (const Json& numbers : list) {
    vectors.push_back(plain_vector(numbers));
  }
  return vectors;
}

/// Reads `data: [{index, embedding}]`, whose entries may come in any order.
std::vector<Vector> indexed_vectors(const Json& body, Vector (*read)(const Json&)) {
  const Json& data = member(body, "data");
  if (!data.is_array()) {
    provider::reject_response("the response has no list `data`");
  }
  std::vector<Vector> vectors(data.size());
  std::vector<bool> filled(data.size());
  for (const Json& entry : data) {
    const std::size_t index = claim_index(member(entry, "index"), filled);
    vectors[index] = read(member(entry, "embedding"));
  }
  return vectors;
}

std::vector<Vector> jina_vectors(const Json& body) {
  return indexed_vectors(body, plain_vector);
}

std::vector<Vector> openai_vectors(const Json& body) {
  return indexed_vectors(body, plain_or_packed_vector);
}

std::vector<Vector> cohere_vectors(const Json& body) {
  return listed_vectors(member(member(body, "embeddings"), "float"));
}

Figures openai_figures(const Json& body) {
  return {.model = member(body, "model"),
          .response_id = member(body, "id"),
          .input_tokens = member(member(body, "usage"), "prompt_tokens")};
}

}  // namespace

EmbeddingMapping embedding_mapping(std::string_view vendor) {
  if (vendor == "tei") {
    return {{"tei", "/embed", tei_batch_size, tei_embed_request, tei_figures}, listed_vectors};
  }
  if (vendor == "jina") {
    return {{"jina", "/v1/embeddings", uncapped, jina_embed_request, jina_figures}, jina_vectors};
  }
  if (vendor == "openai") {
    return {{"openai", "/v1/embeddings", 2048, openai_embed_request, openai_figures},
            openai_vectors};
  }
  if (vendor == "cohere") {
    return {{"cohere", "/v2/embed", 96, cohere_embed_request, cohere_figures}, cohere_vectors};
  }
  throw reference::PlanError(std::format("there is no embedding mapping \"{}\"", vendor));
}

}  // namespace conform::retrieval
