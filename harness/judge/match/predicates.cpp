#include "harness/judge/match/predicates.hpp"

#include <algorithm>
#include <format>

#include <absl/strings/str_join.h>

#include "harness/base/regex.hpp"
#include "harness/base/volatile_values.hpp"
#include "harness/fixture/patterns.hpp"
#include "harness/telemetry/span.hpp"

namespace conform::judge {
namespace {

using fixture::Node;
using Accepts = std::function<bool(const Json&)>;

Pattern check_pattern(const Node& node, std::string wanted, Check check) {
  return {.kind = Pattern::Kind::check,
          .node = &node,
          .check = std::move(check),
          .wanted = std::move(wanted)};
}

/// A check whose complaint is the observed value. `accepts` sees null for a missing one.
Pattern accepting(const Node& node, std::string wanted, Accepts accepts) {
  return check_pattern(
      node, std::move(wanted),
      [accepts = std::move(accepts)](const Json* observed, const Reading& reading) {
        return accepts(reading.observed) ? std::nullopt
                                         : std::optional(reading.explains ? shown(observed) : "");
      });
}

bool is_nonempty_text(const Json& value) {
  return value.is_string() && !value.get_ref<const std::string&>().empty();
}

Pattern matching(const Node& node, const std::shared_ptr<const RE2>& expression) {
  return accepting(node, node.scalar.get<std::string>(), [expression](const Json& observed) {
    const auto* text = observed.get_ptr<const std::string*>();
    return text != nullptr && RE2::FullMatch(*text, *expression);
  });
}

std::optional<Pattern> token_format(const Node& node, const std::string& token) {
  if (token == "<uuid>") {
    return accepting(node, token, [](const Json& observed) {
      return observed.is_string() && is_random_uuid(observed.get_ref<const std::string&>());
    });
  }
  if (token == "<uuid-hex>" || token.starts_with("<uuid-hex-")) {
    static const auto hex = compile_pattern(trace_id_form);
    return matching(node, hex);
  }
  if (token == "<timestamp>") {
    static const auto time =
        compile_pattern(R"(\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[-+]\d\d:\d\d))");
    return matching(node, time);
  }
  if (token == "<any-string>") {
    return any_string_pattern(node);
  }
  if (token == "<any>") {
    return accepting(node, token, [](const Json& observed) { return !observed.is_null(); });
  }
  const auto expression = fixture::written_pattern(node);
  return expression != nullptr ? std::optional(matching(node, expression)) : std::nullopt;
}

Pattern value_matcher_pattern(const Node& node) {
  const std::string parameter = node.text("harness_parameterized");
  const Node* is_text = node.find("non_empty_string");
  const auto check = [parameter, wants_text = is_text != nullptr ? std::optional(is_text->flag())
                                                                 : std::nullopt](
                         const Json* observed, const Reading& reading) {
    const Json& value = reading.observed;
    const Json& given = member(member(reading.block, "parameters"), parameter);
    const bool holds = (parameter.empty() || (!given.is_null() && same_value(given, value))) &&
                       (!wants_text || *wants_text == is_nonempty_text(value));
    return holds ? std::nullopt : std::optional(shown(observed));
  };
  if (parameter.empty() && is_text == nullptr) {
    node.reject("`harness_parameterized` needs the name of a parameter");
  }
  const Json written = node.peek_json();
  return check_pattern(node, shown(&written), check);
}

/// The strings of a list, or the one string.
std::vector<std::string> written_texts(const Node& node) {
  std::vector<std::string> texts;
  for (const Node& item : node.is_list() ? node.items() : std::span(&node, 1)) {
    texts.push_back(item.text());
  }
  return texts;
}

/// An entry of a list of keys: a name, or a pattern that stands for every name that it matches.
struct WrittenKey {
  std::string name;
  std::shared_ptr<const RE2> expression;

  /// Tells `found` each key of the mapping that it stands for, and says whether there is any.
  bool find_in(const Reading& reading, bool nulls_differ, const auto& found) const {
    const Json::object_t& members = members_of(reading.observed);
    auto* const answers =
        expression != nullptr && !members.empty() ? &reading.key_matches.of(*expression) : nullptr;
    const auto matches = [&](const std::string& key) {
      const auto [answer, is_new] = answers->try_emplace(key);
      if (is_new) {
        answer->second = RE2::FullMatch(key, *expression);
      }
      return answer->second;
    };
    bool has_any = false;
    for (const auto& [key, value] : members) {
      if ((nulls_differ || !value.is_null()) && (answers != nullptr ? matches(key) : key == name)) {
        found(key);
        has_any = true;
      }
    }
    return has_any;
  }
};

std::vector<WrittenKey> written_keys(const Node& node) {
  std::vector<WrittenKey> keys;
  for (const Node& item : node.is_list() ? node.items() : std::span(&node, 1)) {
    keys.push_back({item.text(), fixture::written_pattern(item)});
  }
  return keys;
}

Pattern keys_pattern(const Node& node, bool present, bool nulls_differ) {
  const Json written = node.peek_json();
  const auto check = [keys = written_keys(node), present, nulls_differ](
                         const Json* observed,
                         const Reading& reading) -> std::optional<std::string> {
    const Json& mapping = reading.observed;
    if (!mapping.is_object() && (present || !mapping.is_null())) {
      return shown(observed);
    }
    std::vector<std::string_view> faulty;
    bool holds = true;
    const auto blame = [&](bool is_wrong, std::string_view key) {
      holds = holds && !is_wrong;
      if (is_wrong && reading.explains) {
        faulty.push_back(key);
      }
    };
    for (const WrittenKey& key : keys) {
      const bool is_found = key.find_in(reading, nulls_differ,
                                        [&](const std::string& name) { blame(!present, name); });
      blame(present && !is_found, key.name);
    }
    if (holds) {
      return std::nullopt;
    }
    return reading.explains ? absl::StrJoin(faulty, ", ") + (present ? " absent" : " present") : "";
  };
  return check_pattern(node, (present ? "all of " : "none of ") + shown(&written), check);
}

/// One of `min`, `max`, `above` and `below`.
struct Bound {
  bool lower = false;
  bool inclusive = true;
  Json limit;

  [[nodiscard]] bool admits(const Json& value) const {
    return value.is_number() &&
           (value == limit ? inclusive : (lower ? value > limit : value < limit));
  }
  [[nodiscard]] std::string text() const {
    const char* open = lower ? "above " : "below ";
    const char* closed = lower ? "at least " : "at most ";
    return (inclusive ? closed : open) + shown(&limit);
  }
};

Pattern bound_pattern(const Node& node, bool lower) {
  const Bound bound{lower, true, node.json()};
  return accepting(node, bound.text(), [bound](const Json& value) { return bound.admits(value); });
}

Pattern length_pattern(const Node& node) {
  const auto check = [length = node.integer()](
                         const Json* observed,
                         const Reading& reading) -> std::optional<std::string> {
    const auto* text = reading.observed.get_ptr<const std::string*>();
    if (text == nullptr && !reading.observed.is_structured()) {
      return shown(observed);
    }
    const std::size_t size = text != nullptr ? text->size() : reading.observed.size();
    return std::cmp_equal(size, length) ? std::nullopt : std::optional(std::to_string(size));
  };
  return check_pattern(node, shown(&node.scalar), check);
}

Pattern family_pattern(const Node& node) {
  const Comparison* found = &find_comparison(node.row->comparison);
  const Json written = node.peek_json();
  return check_pattern(
      node, found->wanted.empty() ? shown(&written) : std::string(found->wanted),
      [compare = found->compare](const Json* /*observed*/, const Reading& reading) {
        return compare(reading);
      });
}

}  // namespace

bool is_binding_token(std::string_view text) {
  static const RE2 token(
      R"(<(trace_id|corr_id|span_id|invocation_id|call_id|path|tool_name|id)_[\w-]+>)");
  return text.starts_with('<') && RE2::FullMatch(text, token);
}

Pattern bounds_pattern(const Node& node) {
  std::vector<Bound> bounds;
  std::string wanted;
  for (const Node& child : node.items()) {
    const std::string& key = child.key;
    bounds.push_back({key == "min" || key == "above", key == "min" || key == "max", child.json()});
    wanted += (wanted.empty() ? "" : " and ") + bounds.back().text();
  }
  return accepting(node, wanted, [bounds, written = node.json()](const Json& value) {
    if (value.is_object()) {
      return std::ranges::all_of(members_of(written), [&](const auto& entry) {
        return same_value(entry.second, member(value, entry.first));
      });
    }
    return std::ranges::all_of(bounds, [&](const Bound& bound) { return bound.admits(value); });
  });
}

Pattern any_string_pattern(const Node& node) {
  return accepting(node, "<any-string>", is_nonempty_text);
}

std::optional<Pattern> format_pattern(const Node& node) {
  if (spec::is_value_matcher(node)) {
    return value_matcher_pattern(node);
  }
  const auto* text = node.scalar.get_ptr<const std::string*>();
  if (text == nullptr || !text->starts_with('<') || !text->ends_with('>')) {
    return std::nullopt;
  }
  return token_format(node, *text);
}

Pattern comparison_pattern(const Node& node) {
  using spec::Match;
  const Match match = node.row->match;
  const Json written = node.peek_json();
  if (match == Match::min || match == Match::max) {
    return bound_pattern(node, match == Match::min);
  }
  if (match == Match::present || match == Match::absent) {
    return keys_pattern(node, match == Match::present, true);
  }
  if (match == Match::length) {
    return length_pattern(node);
  }
  if (match == Match::contains) {
    return accepting(node, "text with " + shown(&written),
                     [parts = written_texts(node)](const Json& observed) {
                       const auto* text = observed.get_ptr<const std::string*>();
                       return text != nullptr && std::ranges::all_of(parts, [&](const auto& part) {
                                return text->find(part) != std::string::npos;
                              });
                     });
  }
  if (match == Match::one_of) {
    return accepting(node, "one of " + shown(&written), [written](const Json& observed) {
      return std::ranges::any_of(written,
                                 [&](const Json& one) { return same_value(one, observed); });
    });
  }
  if (match == Match::is_set) {
    const bool set = node.flag();
    return accepting(node, set ? "a value" : "no value",
                     [set](const Json& observed) { return observed.is_null() != set; });
  }
  return family_pattern(node);
}

Pattern absence_pattern(const Node& node, bool nulls_differ) {
  return keys_pattern(node, false, nulls_differ);
}

}  // namespace conform::judge
