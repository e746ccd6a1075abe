#include "harness/judge/denials.hpp"

#include <algorithm>
#include <format>

#include <re2/re2.h>

#include "harness/base/regex.hpp"
#include "harness/base/text.hpp"
#include "harness/judge/match/predicates.hpp"
#include "harness/spec/known_keys.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::judge {
namespace {

using fixture::Node;
using spec::Match;

[[noreturn]] void reject_slip(const Node& node, const std::string& text, std::string_view fault,
                              std::string_view remedy) {
  node.reject(std::format(
      "`{}` {}, and would be absent whatever happens; {}, or write `{}` if you mean just that text",
      text, fault, remedy, pattern_token(literal_pattern(text))));
}

/// Refuses a text that is taken literally, though it is written as a pattern or a token.
void reject_false_pattern(const Node& node, const std::string& text) {
  // Routes such as `GET /*` and `GET *`, and a masked value such as `***`, are real texts.
  static const RE2 wildcard(R"((?s)(.*[^/*])?\*)");
  static const RE2 any_route(R"([A-Z]+ \*)");
  static const RE2 token(R"((?is)<?\s*re(gexp?)?:\S.*|<\s*re(gexp?)?\s*:.*)"
                         R"(|<\s*(any|uuid|timestamp)[\w -]*>)");
  if (RE2::FullMatch(text, token)) {
    reject_slip(node, text, "is not a token here", "write `<re:PATTERN>` or a token's exact name");
  }
  if (RE2::FullMatch(text, wildcard) && !RE2::FullMatch(text, any_route)) {
    reject_slip(node, text, "is not read as a pattern", "write `<re:PATTERN>` with `.*` for `*`");
  }
}

/// Unlike `Node::text`, it does not mark the node as read.
const std::string& unmarked_text(const Node& node) {
  return node.scalar.get_ref<const std::string&>();
}

void check_denied_text(const Node& node) {
  if (unmarked_text(node).starts_with("<re: ")) {
    node.reject("the space after `<re:` is part of the pattern; remove it, or write `[ ]`");
  }
  if (!format_pattern(node)) {
    reject_false_pattern(node, unmarked_text(node));
  }
}

void check_denied_name(const Node& node, const std::string& name) {
  static const RE2 several(R"(\w\.\w\S*[\s,]+\w|\w[\s,]+\w+\.\w)");
  reject_false_pattern(node, name);
  if (RE2::PartialMatch(name, several)) {
    reject_slip(node, name, "is read as one key", "make each key an item of the list");
  }
}

/// Validation looks for misspellings only in lists of absent keys.
void check_denied_attribute(const Node& node, const std::string& name) {
  check_denied_name(node, name);
  if (const std::string meant = spec::misspelt_key(name, "attributes_present"); !meant.empty()) {
    reject_slip(node, name, std::format("looks like a misspelling of `{}`", meant), "correct it");
  }
}

void check_denied_names(const Node& names, void (*check_name)(const Node&, const std::string&)) {
  for (const Node& name : names.children) {
    if (name.is_text()) {
      is_pattern_token(unmarked_text(name)) ? check_denied_text(name)
                                            : check_name(name, unmarked_text(name));
    }
  }
}

/// Checks all of an entry that is meant to match nothing.
void check_denied_entry(const Node& node) {
  if (node.is_text()) {
    check_denied_text(node);
  } else if (spec::match_of(node) == Match::present) {
    check_denied_names(node, check_denied_attribute);
    return;
  }
  for (const Node& child : node.children) {
    if (node.is_map() && node.type != nullptr && node.type->name == "attributes") {
      if (is_pattern_token(child.key)) {
        child.reject("a key here cannot be a pattern; put it in the list `attributes_present`");
      }
      check_denied_attribute(child, child.key);
    }
    check_denied_entry(child);
  }
}

/// Whether the node is an entry whose `count` is satisfied by no match at all.
bool allows_none(const Node& node) {
  return std::ranges::any_of(node.children, [](const Node& child) {
    const Node* least = child.is_map() ? child.peek("min") : &child;
    return spec::match_of(child) == Match::count && (least == nullptr || least->scalar == 0);
  });
}

}  // namespace

void reject_slips_in_denials(const Node& node) {
  const bool lists_absent_entries = node.type != nullptr && node.type->name == "none";
  const bool lists_open_entries = node.type != nullptr && node.type->name == "some";
  if (spec::match_of(node) == Match::absent || spec::absent_keys_subject(node.key)) {
    check_denied_names(node, check_denied_name);
    return;
  }
  for (const Node& child : node.children) {
    if (lists_absent_entries || (lists_open_entries && allows_none(child))) {
      check_denied_entry(child);
    }
    reject_slips_in_denials(child);
  }
}

}  // namespace conform::judge
