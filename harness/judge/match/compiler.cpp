#include "harness/judge/match/compiler.hpp"

#include <algorithm>
#include <ranges>

#include "harness/judge/assertions/secrets.hpp"
#include "harness/judge/match/predicates.hpp"

namespace conform::judge {
namespace {

using fixture::Node;
using spec::Match;
using spec::Type;
using Kind = Pattern::Kind;

void add_part(Pattern& whole, Pattern part) {
  whole.has_token = whole.has_token || part.has_token;
  whole.parts.push_back(std::move(part));
}

Pattern wrapped(Kind kind, Pattern part) {
  Pattern whole{.kind = kind, .node = part.node};
  add_part(whole, std::move(part));
  return whole;
}

/// Makes the pattern the member `node` of a mapping, read from `key`.
Pattern keyed(Pattern pattern, const Node& node, std::string_view key) {
  pattern.key = node.key;
  if (!key.empty()) {
    pattern.source.path.emplace_back(key);
  }
  return pattern;
}

Source source_of(const spec::Row& row, std::string_view key) {
  const std::string_view reads = row.reads;
  Source source;
  if (reads.empty()) {
    source.path.emplace_back(key);
  } else if (reads.ends_with("()")) {
    source.reader = &find_reader(reads.substr(0, reads.size() - 2));
  } else if (reads != ".") {
    for (const auto step : std::views::split(reads, '.')) {
      source.path.emplace_back(step.begin(), step.end());
    }
  }
  return source;
}

std::optional<Kind> item_quantifier(Match match) {
  static const std::map<Match, Kind> kinds{{Match::any_item, Kind::some},
                                           {Match::no_item, Kind::none},
                                           {Match::every_item, Kind::every},
                                           {Match::only_item, Kind::ordered}};
  const auto found = kinds.find(match);
  return found != kinds.end() ? std::optional(found->second) : std::nullopt;
}

/// An entry with `count` stands for several, so its tokens are written several times.
void repeat_tokens(const Pattern& pattern, std::vector<std::size_t>& uses) {
  if (pattern.kind == Kind::token) {
    ++uses[pattern.token];
  }
  for (const Pattern& part : pattern.parts) {
    repeat_tokens(part, uses);
  }
}

/// A comparison or a parameter takes its value literally. With a token there, an assertion of
/// absence would hold whatever happened.
void require_literal(const Node& node, const std::string& key) {
  if (node.is_text() && (is_binding_token(node.text()) || format_pattern(node))) {
    node.reject("`" + key + "` takes no token; write the value itself");
  }
  if (node.is_map() && node.type != nullptr && node.type->kind == Type::Kind::scalar) {
    node.reject("`" + key + "` takes no bounds; write the value itself");
  }
  for (const Node& child : node.children) {
    require_literal(child, key);
  }
}

std::size_t count_in(const Node& node) {
  const std::int64_t count = node.integer();
  if (count < 0 || std::cmp_greater(count, max_entry_count)) {
    node.reject("`count` must be from 0 to the limit of " + std::to_string(max_entry_count));
  }
  return count;
}

void read_count(const Node& node, Pattern& entry) {
  if (!node.is_map()) {
    entry.count = count_in(node);
    return;
  }
  const Node* least = node.find("min");
  const Node* most = node.find("max");
  if (node.children.size() != (least != nullptr ? 1U : 0U) + (most != nullptr ? 1U : 0U)) {
    node.reject("the bounds of `count` are `min` and `max`");
  }
  entry.count = least != nullptr ? count_in(*least) : 0;
  const std::size_t limit = most != nullptr ? count_in(*most) : any_count;
  if (limit < *entry.count) {
    node.reject("the `min` of `count` is above its `max`");
  }
  entry.optional_count = limit - *entry.count;
}

/// Refuses a count that the list cannot check, or that would hold whatever happened.
void require_fitting_count(const Node& node, const Pattern& entry, Kind list) {
  const bool is_open = entry.most() == any_count;
  if (entry.most() == 0 && list != Kind::some) {
    node.reject("an entry with `count: 0` stands for nothing here; remove it");
  }
  if (entry.optional_count == 0 || list == Kind::unordered) {
    return;
  }
  if (list != Kind::some && (list != Kind::includes || !is_open)) {
    node.reject("this list cannot hold `count` to a `max`; use `children` or `spans_anywhere`");
  }
  if (is_open && entry.count == 0) {
    node.reject("any number of items is at least 0; raise `min`, or add `max`");
  }
}

/// A shape whose other members are JSON documents is one too, and so is a list of such.
bool is_document(const Type& type) {
  if (type.shape != nullptr) {
    return !type.shape->others.empty() && is_document(type.shape->others.back()->type);
  }
  return type.kind == Type::Kind::list ? is_document(type.parts[0]) : type.name == "document";
}

}  // namespace

Compiler::Mode Compiler::mode_of(const Type& type) {
  // Deeper than any record that the spec stores in state. Each level compiles its subtree twice.
  constexpr int record_levels = 8;
  const std::string& name = type.name;
  const bool exact = name == "exact" || name == "state" || name == "wire";
  return {.exact = exact,
          .nulls_differ = exact || is_document(type) || name == "attributes",
          .typed = name == "attributes",
          .record_levels = name == "state" ? record_levels : 0,
          .wire = name == "wire"};
}

std::optional<Pattern> Compiler::member(const Node& node, const Node& holder) {
  const spec::Row& row = *node.row;
  std::string_view key = node.key;
  std::optional<Pattern> pattern;
  if (row.claim) {
    pattern = claimed(node);
  } else if (const auto subject = spec::absent_keys_subject(key); subject && row.key != key) {
    key = *subject;
    pattern = absence(node, mode_of(key.empty() ? *holder.type : row.type));
    if (item_quantifier(row.match)) {
      pattern = wrapped(Kind::every, std::move(*pattern));
    }
  } else {
    pattern = compared(node, holder);
  }
  if (pattern) {
    pattern->key = node.key;
    pattern->holder = &holder;
    pattern->source = row.claim ? Source{.claim = &*row.claim} : source_of(row, key);
  }
  return pattern;
}

std::optional<Pattern> Compiler::compared(const Node& node, const Node& holder) {
  const Match match = node.row->match;
  if ((match == Match::contains || node.key.ends_with("_mentions")) && node.is_list() &&
      node.children.empty()) {
    node.reject("any text has every part of an empty list; give `" + node.key + "` one or more");
  }
  if (match == Match::by_type && !(node.is_null() && node.row->reads == ".")) {
    return typed(node);
  }
  if (node.is_null() || (node.row->required && node.is_list() && node.children.empty())) {
    node.reject("`" + node.key + "` has no value; give it one, or remove it");
  }
  if (node.row->comparison == "never_exported") {
    // A faulty entry is refused now, and not once the case has run.
    Secrets().add_list(node);
  }
  if (match == Match::count) {
    return std::nullopt;
  }
  if (match == Match::parameter) {
    require_literal(node, node.key);
    return std::nullopt;
  }
  if (match == Match::json) {
    return decoded(node);
  }
  if (match == Match::start_order) {
    return start_order(node, holder);
  }
  if (const auto quantifier = item_quantifier(match)) {
    return wrapped(*quantifier, typed(node));
  }
  if (match != Match::absent && match != Match::present) {
    require_literal(node, node.key);
  }
  expectations_.written += node.is_scalar() || !node.children.empty() ? 1 : 0;
  return comparison_pattern(node);
}

Pattern Compiler::absence(const Node& node, Mode mode) {
  expectations_.written += node.children.empty() ? 0 : 1;
  return absence_pattern(node, mode.nulls_differ);
}

std::optional<Pattern> Compiler::claimed(const Node& node) {
  const spec::Claim& claim = *node.row->claim;
  if (claim.query.empty()) {
    ++(claim.implied_by.empty() ? expectations_.unobservable : expectations_.implied);
    return std::nullopt;
  }
  ++expectations_.queried;
  Pattern pattern = wrapped(Kind::every, data(node, {}));
  pattern.needs_item = !claim.absence || node.scalar != true;
  return pattern;
}

std::optional<Pattern> Compiler::start_order(const Node& node, const Node& holder) {
  const Node* children = holder.peek("children");
  children = children != nullptr ? children : holder.peek("children_include");
  if (children == nullptr || !children->is_list()) {
    node.reject("`" + node.key + "` needs `children` or `children_include` beside it");
  }
  if (!node.flag()) {
    return std::nullopt;
  }
  // The list is compiled for its own key as well, and counts there.
  const Expectations counted{.written = expectations_.written, .queried = expectations_.queried};
  Pattern pattern = listed(*children);
  if (std::ranges::any_of(pattern.parts, &Pattern::optional_count)) {
    node.reject("`" + node.key + "` needs an exact `count` of each child");
  }
  expectations_.written = counted.written + 1;
  expectations_.queried = counted.queried;
  pattern.kind = Kind::start_order;
  pattern.node = &node;
  return pattern;
}

Pattern Compiler::decoded(const Node& node) {
  if (node.is_map() && node.type->kind == Type::Kind::map) {
    Pattern pattern{.kind = Kind::mapping, .node = &node};
    for (const Node& child : node.children) {
      add_part(pattern, keyed(decoded(child), child, child.key));
    }
    return pattern;
  }
  if (node.is_text()) {
    return decoded_data(node, mode_of({.name = "exact"}));
  }
  return wrapped(Kind::decoded, typed(node));
}

/// A string that holds JSON is compared as that JSON, and any other as itself.
Pattern Compiler::decoded_data(const Node& node, Mode mode) {
  const auto value = try_parse_json(node.scalar.get_ref<const std::string&>());
  if (!value) {
    return scalar(node, mode);
  }
  const auto owned =
      std::make_shared<const Node>(fixture::node_of(*value, [&] { return node.position; }));
  Pattern pattern = wrapped(Kind::decoded, data(*owned, mode));
  pattern.decoded_node = owned;
  pattern.node = &node;
  return pattern;
}

Pattern Compiler::typed(const Node& node) {
  const Type& type = *node.type;
  if (node.is_scalar() || spec::is_value_matcher(node) || type.kind == Type::Kind::data ||
      type.kind == Type::Kind::scalar) {
    return data(node, mode_of(type));
  }
  if (type.kind == Type::Kind::shape) {
    return shaped(node, *type.shape);
  }
  if (type.kind == Type::Kind::list) {
    return listed(node);
  }
  Pattern pattern{.kind = Kind::mapping, .node = &node};
  for (const Node& child : node.children) {
    add_part(pattern, keyed(typed(child), child, child.key));
  }
  return pattern;
}

Pattern Compiler::shaped(const Node& node, const spec::Shape& shape) {
  if (shape.name == "truncation" && node.children.empty()) {
    node.reject("say how `" + node.key + "` was truncated, as with `max_bytes`");
  }
  Pattern pattern{.kind = Kind::mapping, .node = &node, .tree = shape.tree};
  for (const Node& child : node.children) {
    if (child.row->match == Match::count) {
      read_count(child, pattern);
    }
    if (auto part = member(child, node)) {
      add_part(pattern, std::move(*part));
    }
  }
  // The cheap parts come first, so that a wrong candidate is dismissed before its subtree is
  // paired.
  std::ranges::stable_partition(pattern.parts,
                                [](const Pattern& part) { return part.tree.empty(); });
  return pattern;
}

Pattern Compiler::listed(const Node& node) {
  static const std::map<std::string_view, Kind> kinds{{"list", Kind::ordered},
                                                      {"unordered", Kind::unordered},
                                                      {"includes", Kind::includes},
                                                      {"some", Kind::some},
                                                      {"none", Kind::none},
                                                      {"set", Kind::set},
                                                      {"subsequence", Kind::subsequence}};
  Pattern pattern{.kind = kinds.at(node.type->name), .node = &node};
  if (const spec::Shape* shape = node.type->parts[0].shape) {
    pattern.tree = shape->tree;
  }
  if (node.children.empty() && pattern.kind == Kind::some) {
    node.reject("`" + node.key + "` lists what must exist, so an empty list holds whatever " +
                "happens; to say that there is none, write an entry with `count: 0`");
  }
  const std::size_t written_before = expectations_.written;
  for (const Node& child : node.children) {
    add_part(pattern, typed(child));
    const Pattern& entry = pattern.parts.back();
    require_fitting_count(child, entry, pattern.kind);
    if (entry.most() > 1 && pattern.kind != Kind::some) {
      repeat_tokens(entry, expectations_.token_uses);
    }
  }
  // An entry `{}` still says how many items there are, and so does a complete list without any.
  if (!node.children.empty() || pattern.kind == Kind::ordered || pattern.kind == Kind::unordered ||
      pattern.kind == Kind::set) {
    expectations_.written = std::max(expectations_.written, written_before + 1);
  }
  return pattern;
}

Pattern Compiler::data(const Node& node, Mode mode) {
  if (node.is_scalar() || spec::is_value_matcher(node)) {
    return scalar(node, mode);
  }
  if (!mode.exact && spec::is_bounds(node)) {
    ++expectations_.written;
    return bounds_pattern(node);
  }
  expectations_.written += node.children.empty() ? 1 : 0;
  if (node.is_map()) {
    return data_mapping(node, mode);
  }
  Pattern pattern{.kind = Kind::ordered, .node = &node};
  for (const Node& child : node.children) {
    add_part(pattern, data(child, mode));
  }
  return pattern;
}

Pattern Compiler::data_mapping(const Node& node, Mode mode) {
  Pattern pattern{.kind = Kind::mapping, .node = &node, .exact = mode.exact};
  if (mode.record_levels-- > 0) {
    const std::size_t written = expectations_.written;
    pattern.as_record = std::make_shared<const Pattern>(data_mapping(node, {.in_record = true}));
    expectations_.written = written;
  }
  for (const Node& child : node.children) {
    const std::string& key = child.key;
    if (const auto subject = spec::absent_keys_subject(key)) {
      add_part(pattern, keyed(absence(child, mode), child, *subject));
    } else if (mode.in_record && (key == "raw" || key == "arguments" || key == "parsed")) {
      add_part(pattern, keyed(data(child, mode_of({.name = "exact"})), child, key));
    } else if (mode.wire && key == "arguments" && child.is_text()) {
      add_part(pattern, keyed(decoded_data(child, mode), child, key));
    } else {
      add_part(pattern, keyed(data(child, mode), child, key));
    }
  }
  return pattern;
}

Pattern Compiler::scalar(const Node& node, Mode mode) {
  // YAML reads `{key:value}` as one key without a value, which any mapping would satisfy.
  if (node.is_null() && node.key.find(':') != std::string::npos) {
    node.reject("`" + node.key + "` is read as a key without a value; put a space after the colon");
  }
  ++expectations_.written;
  if (auto format = format_pattern(node)) {
    return std::move(*format);
  }
  if (mode.wire && node.scalar == "*") {
    return any_string_pattern(node);
  }
  const auto* text = node.scalar.get_ptr<const std::string*>();
  if (text == nullptr || !is_binding_token(*text)) {
    return {.node = &node,
            .value = node.scalar,
            .nulls_differ = mode.nulls_differ,
            .typed = mode.typed};
  }
  const std::size_t token = tokens_.try_emplace(*text, tokens_.size()).first->second;
  expectations_.token_uses.resize(tokens_.size());
  ++expectations_.token_uses[token];
  return {.kind = Kind::token, .node = &node, .wanted = *text, .token = token, .has_token = true};
}

}  // namespace conform::judge
