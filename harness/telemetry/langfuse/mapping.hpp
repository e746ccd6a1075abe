#pragma once

#include <string>
#include <string_view>

#include "harness/telemetry/span.hpp"

/// The parts of Langfuse's mapping from spans, most of which schema/langfuse/spans.yaml describes.
namespace conform::langfuse {

/// A section of that file.
const Json& mapping(std::string_view section);

/// Whether a list of texts has this one.
bool lists(const Json& texts, std::string_view text);

/// The value of the first of the keys that is set and not empty, or null. A key may go on into JSON
/// text, as `key#/a/b`.
Json first_of(const Json& attributes, const Json& keys);

/// The attributes named `<prefix>.<key>`, by that key.
Json attributes_below(const Json& attributes, std::string_view prefix);

/// A string as it is, and anything else but null as JSON text.
Json as_text(const Json& value);

struct Payloads {
  Json input;
  Json output;
};

Payloads payloads_of(const Span& span);

/// Whether an attribute is one in which `payloads_of` looks.
bool is_payload_key(std::string_view key);

/// The buckets that Langfuse makes of given usage details. It converts OpenAI's two shapes, and
/// drops what is no integer. Negative counts stay, for the rules to find.
Json stored_usage(const Json& given);

/// Adds the sum of an observation's buckets, unless it has no usage or has a total.
void add_usage_total(Json& fields);

/// Disjoint buckets of tokens, as `stored_usage` gives them.
Json usage_of(const Span& span);

/// The numbers among given costs, with a total if that is only the input's and the output's.
Json stored_cost(const Json& given);

/// The name that Langfuse keeps for an environment, which is `default` for none or a bad one.
std::string environment_called(std::string_view given);

/// Langfuse keeps whole milliseconds.
Timestamp stored_time(Timestamp time);

}  // namespace conform::langfuse
