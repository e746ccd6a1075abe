#include "harness/judge/claims/queries.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "harness/judge/claims/batches.hpp"
#include "harness/judge/claims/watchdog.hpp"

namespace conform::judge {
namespace {

/// The query of a row whose `reads` is `query(...)`.
std::string derivation(const spec::Row& row) {
  return "$here | " + row.argument;
}

bool find_path(const fixture::Node& from, const fixture::Node& target, Json& path) {
  if (&from == &target) {
    return true;
  }
  for (std::size_t index = 0; index < from.children.size(); ++index) {
    const fixture::Node& child = from.children[index];
    if (find_path(child, target, path)) {
      path.insert(path.begin(), from.is_map() ? Json(child.key) : Json(index));
      return true;
    }
  }
  return false;
}

/// The outputs in a program's answer. Throws for any other answer.
Json outputs_in(Json answer, const std::string& claim) {
  if (answer.is_array()) {
    return answer;
  }
  if (answer.contains("limit")) {
    throw QueryInvalid(std::format("the query of `{}` passed the limit of {}", claim,
                                   text_member(answer, "limit")));
  }
  const Json& error = member(answer, "error");
  if (error.contains("assumes")) {
    throw QueryInvalid(
        std::format("the claim `{}` does not apply to this case: it assumes {}. Assert the values "
                    "themselves, or give it a query with --claims",
                    claim, text_member(error, "assumes")));
  }
  throw std::runtime_error(error.is_string() ? error.get<std::string>() : json_text(error));
}

}  // namespace

struct Queries::Values {
  std::map<const void*, JqValue> converted;

  jv of(const Json& value) {
    if (!converted.contains(&value)) {
      converted.try_emplace(&value, to_jq(value));
    }
    return converted.at(&value).copy();
  }

  jv of(const fixture::Node& written) {
    if (!converted.contains(&written)) {
      converted.try_emplace(&written, to_jq(written.peek_json()));
    }
    return converted.at(&written).copy();
  }

  /// For a query, even a block of one action has `actions`.
  jv of_block(const Json& block) {
    if (!converted.contains(&block) && !block.contains("actions")) {
      const jv action = to_jq(block);
      const jv listed = jv_array_append(jv_array(), jv_copy(action));
      converted.try_emplace(&block, jv_object_set(action, jv_string("actions"), listed));
    }
    return of(block);
  }
};

Queries::Queries(const fixture::Node& source)
    : source_(source), values_(std::make_unique<Values>()) {}

Queries::~Queries() = default;

Json Queries::outputs(const spec::Claim& claim, const Reading& reading) {
  const auto [program, choice, code] = borrow_program(claim.query);
  // Converting a variable takes longer than most queries, so one that is never named is left null.
  const auto is_named = [&](std::string_view variable) {
    return code.find(variable) != std::string::npos;
  };
  Json within = Json::array();
  if (is_named("$within")) {
    find_path(source_, reading.holder, within);
  }
  const std::string& name = reading.written.key;
  const std::string& entry = reading.written.row->key;
  const std::size_t suffix = entry.size() - (entry.find('>') + 1);
  jv variables = jv_array();
  for (const jv value :
       {values_->of_block(reading.block),
        is_named("$evidence") ? values_->of(reading.evidence) : jv_null(),
        is_named("$case") ? values_->of(source_) : jv_null(),
        is_named("$plan") ? values_->of(reading.plan) : jv_null(),
        is_named("$mocks") ? values_->of(reading.mocks) : jv_null(),
        to_jq(reading.written.peek_json()), to_jq(within),
        is_named("$here") ? values_->of(reading.observed) : jv_null(),
        to_jq(name.substr(0, name.size() - suffix)), jv_number(static_cast<double>(choice))}) {
    variables = jv_array_append(variables, value);
  }
  const JqValue input(variables);
  const auto answer = claim.built_in ? run_briefly(program.get(), input) : std::nullopt;
  return outputs_in(parse_json(answer ? *answer : run_confined(program.get(), input)), name);
}

Json Queries::derived(const Reading& reading) {
  return outputs({.query = derivation(*reading.written.row), .built_in = true}, reading).at(0);
}

void announce_queries(const fixture::Node& node) {
  if (const spec::Row* row = node.row; row != nullptr && row->reads == "query()") {
    announce_query(derivation(*row));
  } else if (row != nullptr && row->claim && row->claim->built_in && !row->claim->query.empty()) {
    announce_query(row->claim->query);
  }
  std::ranges::for_each(node.children, announce_queries);
}

}  // namespace conform::judge
