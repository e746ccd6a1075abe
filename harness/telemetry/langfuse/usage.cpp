/// Langfuse counts tokens and cost in disjoint buckets, with a total beside them.

#include <algorithm>
#include <format>

#include <absl/strings/strip.h>

#include "harness/telemetry/langfuse/mapping.hpp"
#include "harness/telemetry/langfuse/records.hpp"
#include "harness/telemetry/numbers.hpp"

namespace conform {
namespace {

/// Absurdly large counts are left out, so that sums cannot overflow.
std::optional<std::int64_t> bucket_count(const Json& value) {
  constexpr std::int64_t limit = std::int64_t{1} << 40U;
  const std::optional<std::int64_t> count = count_in(value);
  return count > -limit && count < limit ? count : std::nullopt;
}

void add_bucket(Json& buckets, std::string_view name, std::int64_t count, std::string_view whole) {
  buckets[name] = count;
  if (const auto found = buckets.find(whole); found != buckets.end() && *found > 0 && count > 0) {
    *found = std::max<std::int64_t>(found->get<std::int64_t>() - count, 0);
  }
}

/// OpenAI's counts include their details. Any other key makes it another shape.
std::optional<Json> openai_buckets(const Json& given, const std::string& input,
                                   const std::string& output) {
  Json buckets = Json::object();
  std::size_t known = 0;
  for (const auto& [bucket, key] :
       {std::pair{"input", input}, {"output", output}, {"total", "total_tokens"}}) {
    const std::optional<std::int64_t> count = bucket_count(member(given, key));
    if (!count) {
      return std::nullopt;
    }
    buckets[bucket] = *count;
    known += given.contains(key + "_details") ? 2 : 1;
    for (const auto& [detail, value] : members_of(member(given, key + "_details"))) {
      if (const std::optional<std::int64_t> part = bucket_count(value)) {
        add_bucket(buckets, std::format("{}_{}", bucket, detail), *part, bucket);
      }
    }
  }
  return known == given.size() ? std::optional<Json>(std::in_place, std::move(buckets))
                               : std::nullopt;
}

/// The buckets that a table describes, of which `from` names members of `counts`.
Json buckets_by_table(const Json& table, const Json& counts, const Span& span) {
  Json buckets = Json::object();
  for (const auto& [name, row] : members_of(table)) {
    Json given = langfuse::first_of(counts, member(row, "from"));
    given = given.is_null() ? langfuse::first_of(span.attributes, member(row, "else")) : given;
    if (const std::optional<std::int64_t> count = bucket_count(given)) {
      add_bucket(buckets, name, *count, text_in(member(row, "part_of")));
    }
  }
  return buckets;
}

}  // namespace

Json langfuse::stored_usage(const Json& given) {
  for (const auto& [input, output] :
       {std::pair{"prompt_tokens", "completion_tokens"}, {"input_tokens", "output_tokens"}}) {
    if (std::optional<Json> buckets =
            given.contains(input) ? openai_buckets(given, input, output) : std::nullopt) {
      return std::move(*buckets);
    }
  }
  Json::object_t buckets;
  for (const auto& [name, value] : members_of(given)) {
    if (const std::optional<std::int64_t> count = bucket_count(value)) {
      buckets.emplace_back(name, *count);
    }
  }
  return buckets;
}

void langfuse::add_usage_total(Json& fields) {
  if (const Json& buckets = member(fields, "usageDetails"); !buckets.empty()) {
    std::int64_t sum = 0;
    for (const Json& count : buckets) {
      sum += std::max<std::int64_t>(count.get<std::int64_t>(), 0);
    }
    fields["usageDetails"].emplace("total", sum);
  }
}

Json langfuse::usage_of(const Span& span) {
  const Json& table = mapping("usage");
  if (const Json whole = stored_value(first_of(span.attributes, table.at("whole")));
      whole.is_object()) {
    return stored_usage(whole);
  }
  if (const Json& own = member(table.at("scopes"), span.origin->scope); !own.is_null()) {
    return stored_usage(buckets_by_table(own, span.attributes, span));
  }
  Json counts = Json::object();
  for (const Json& prefix : table.at("prefixes")) {
    counts.update(attributes_below(span.attributes, text_in(prefix)));
  }
  Json buckets = buckets_by_table(table.at("buckets"), counts, span);
  for (const auto& [name, count] : members_of(counts)) {
    const auto has_it = [&name = name](const Json& row) { return lists(row.at("from"), name); };
    if (name != "cost" && std::ranges::none_of(table.at("buckets"), has_it)) {
      buckets.emplace(absl::StripPrefix(name, "details."), Json(count));
    }
  }
  return stored_usage(buckets);
}

Json langfuse::stored_cost(const Json& given) {
  Json::object_t costs;
  double sum = 0;
  bool can_be_summed = true;
  for (const auto& [name, cost] : members_of(given)) {
    if (cost.is_number()) {
      costs.emplace_back(name, cost);
      sum += cost.get<double>();
      can_be_summed = can_be_summed && (name == "input" || name == "output");
    }
  }
  if (can_be_summed && !costs.empty()) {
    costs.emplace("total", sum);
  }
  return costs;
}

}  // namespace conform
