#include "adapter/reference/retrieval/mapping.hpp"

#include <format>

#include "adapter/reference/provider/errors.hpp"

namespace conform::retrieval {

const Json& setting(const Json& call, std::string_view name) {
  return member(member(call, "config"), name);
}

void set_if_given(Json& body, const char* name, const Json& value) {
  if (!value.is_null()) {
    body[name] = value;
  }
}

std::size_t claim_index(const Json& index, std::vector<bool>& taken) {
  if (!index.is_number_unsigned() || index.get<std::size_t>() >= taken.size()) {
    provider::reject_response(
        std::format("the index {} is not in 0 to {}", json_text(index), taken.size() - 1));
  }
  const auto position = index.get<std::size_t>();
  if (taken[position]) {
    provider::reject_response(std::format("the index {} comes twice", position));
  }
  taken[position] = true;
  return position;
}

Figures tei_figures(const Json& /*body*/) {
  return {};
}

Figures jina_figures(const Json& body) {
  return {.model = member(body, "model"),
          .response_id = member(body, "id"),
          .input_tokens = member(member(body, "usage"), "total_tokens")};
}

Figures cohere_figures(const Json& body) {
  const Json& billed = member(member(body, "meta"), "billed_units");
  return {.response_id = member(body, "id"),
          .input_tokens = member(billed, "input_tokens"),
          .search_units = member(billed, "search_units")};
}

}  // namespace conform::retrieval
