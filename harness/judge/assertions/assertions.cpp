// The table of all readers and comparisons, and the readers that belong to no family.

#include "harness/judge/assertions/assertions.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "harness/judge/claims/queries.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::judge {
namespace {

/// For `equals(field=text)`.
Json read_equals(const Reading& reading) {
  const std::string& argument = reading.argument();
  const std::size_t sign = argument.find('=');
  return member(reading.observed, argument.substr(0, sign)) == argument.substr(sign + 1);
}

AssertionFamily general_assertions() {
  using Of = const Reading&;
  return {.readers = {
              {"query", [](Of it) { return it.queries.derived(it); }},
              {"equals", read_equals},
              {"is_unset", [](Of it) -> Json { return it.part_of(it.observed).is_null(); }},
              {"is_empty", [](Of it) -> Json { return it.part_of(it.observed).empty(); }},
              {"has_items", [](Of it) -> Json { return !it.part_of(it.observed).empty(); }},
              {"probed", [](Of it) { return probed(it.block, it.argument()); }},
              {"probe_count", [](Of it) -> Json { return probed(it.block, it.argument()).size(); }},
              {"events",
               [](Of it) { return items_with(member(it.block, "events"), "type", it.argument()); }},
          }};
}

template <typename Entry>
const Entry& find_in_families(std::vector<Entry> AssertionFamily::* table, std::string_view name) {
  static const std::vector<AssertionFamily> families{
      general_assertions(),    tree_assertions(),   graph_assertions(),   observer_assertions(),
      middleware_assertions(), error_assertions(),  harness_assertions(), telemetry_assertions(),
      langfuse_assertions(),   prompt_assertions(), event_assertions(),   llm_assertions(),
      wire_assertions()};
  for (const AssertionFamily& family : families) {
    const auto found = std::ranges::find(family.*table, name, &Entry::name);
    if (found != (family.*table).end()) {
      return *found;
    }
  }
  throw std::logic_error("no reader or comparison is called " + std::string(name));
}

}  // namespace

const Reader& find_reader(std::string_view name) {
  return find_in_families(&AssertionFamily::readers, name);
}

const Comparison& find_comparison(std::string_view name) {
  return find_in_families(&AssertionFamily::comparisons, name);
}

const std::string& Reading::argument() const {
  return written.row->argument;
}

Json Reading::part_of(const Json& value) const {
  return argument().empty() ? value : member(value, argument());
}

Json Reading::sibling(std::string_view key) const {
  const fixture::Node* found = holder.peek(key);
  return found != nullptr ? found->peek_json() : Json();
}

Json items_with(const Json& list, std::string_view field, const Json& value) {
  Json kept = Json::array();
  std::copy_if(list.begin(), list.end(), std::back_inserter(kept),
               [&](const Json& item) { return same_value(member(item, field), value); });
  return kept;
}

Json values_of_field(const Json& list, std::string_view field) {
  Json values = Json::array();
  for (const Json& item : list) {
    values.push_back(member(item, field));
  }
  return values;
}

Json probed(const Json& block, std::string_view name) {
  return values_of_field(items_with(member(block, "probes"), "name", name), "value");
}

Json only_one_named(const Reading& reading, const Json& candidates, std::string_view field) {
  const std::string_view key = reading.written.key;
  const Json name = member(reading.sibling(spec::absent_keys_subject(key).value_or(key)), field);
  const Json named = items_with(candidates, field, name);
  if (named.size() == 1) {
    return named.front();
  }
  return std::format("{} with {} {}, not one", named.size(), field, json_text(name));
}

}  // namespace conform::judge
