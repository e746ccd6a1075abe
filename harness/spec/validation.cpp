#include <algorithm>
#include <format>

#include "harness/base/spelling.hpp"
#include "harness/base/text.hpp"
#include "harness/spec/known_keys.hpp"
#include "harness/spec/vocabulary.hpp"

namespace conform::spec {
namespace {

/// Where any name is allowed, a misspelt one is never met, and so checks nothing. Short names
/// differ by a letter or two without being slips.
void reject_near_miss(const Node& place, std::string_view name, const Shape& shape) {
  constexpr std::size_t letters_per_slip = 6;
  constexpr std::size_t most_slips = 2;
  if (shape.rows.contains(name)) {
    return;
  }
  for (const auto& entry : shape.rows) {
    const std::string known(entry.first);
    const std::size_t slips = std::min(known.size() / letters_per_slip, most_slips);
    if (name.size() <= known.size() + slips && edit_distance(name, known) <= slips) {
      throw fixture::Error(fixture::directive_unknown, place.position,
                           std::format("`{}` is not known in `{}`; the nearest known key is `{}`",
                                       name, shape.name, known),
                           std::string(name));
    }
  }
}

bool scalar_fits(const Json& value, std::string_view name) {
  return (name == "string" && value.is_string()) || (name == "int" && value.is_number_integer()) ||
         (name == "number" && value.is_number()) || (name == "bool" && value.is_boolean());
}

/// Whether the node is of the type's kind, without looking below it.
bool kind_fits(const Node& node, const Type& type) {
  switch (type.kind) {
    case Type::Kind::scalar:
      return scalar_fits(node.scalar, type.name);
    case Type::Kind::choice:
      return node.is_text() &&
             std::ranges::count(type.choices, node.scalar.get_ref<const std::string&>()) > 0;
    case Type::Kind::list:
      return node.is_list();
    case Type::Kind::map:
    case Type::Kind::shape:
      return node.is_map();
    case Type::Kind::either:
      return std::ranges::any_of(type.parts, [&](const Type& one) { return kind_fits(node, one); });
    case Type::Kind::data:
      break;
  }
  return true;
}

std::string described(const Type& type) {
  std::string text;
  switch (type.kind) {
    case Type::Kind::list:
      return "a list";
    case Type::Kind::map:
    case Type::Kind::shape:
      return "a mapping";
    case Type::Kind::either:
      for (const Type& part : type.parts) {
        text += (text.empty() ? "" : " or ") + described(part);
      }
      return text;
    case Type::Kind::choice:
      for (const std::string& choice : type.choices) {
        text += (text.empty() ? "one of " : ", ") + choice;
      }
      return text;
    default:
      break;
  }
  if (type.name == "int" || type.name == "bool") {
    return type.name == "int" ? "an integer" : "true or false";
  }
  return type.name == "null" ? "null" : "a " + type.name;
}

bool is_token(const Node& node) {
  const auto* text = node.scalar.get_ptr<const std::string*>();
  return text != nullptr && text->starts_with('<') && text->ends_with('>');
}

/// Whether `label` is written as the value of `key`, or as a key of that value, at or below the
/// node.
bool is_label(const Node& node, std::string_view key, std::string_view label) {
  if (!key.empty() && node.key == key && node.has(label)) {
    return true;
  }
  if (key.empty() || (node.key == key && node.is_text())) {
    return !key.empty() && node.scalar.get_ref<const std::string&>() == label;
  }
  return std::ranges::any_of(node.children,
                             [&](const Node& child) { return is_label(child, key, label); });
}

/// Whether the row may stand for a field of its own name, and does not plainly read another.
bool is_field(const Row& row) {
  return row.reads.empty() || row.reads == row.key || row.reads.ends_with("()");
}

bool has_key_below(const Node& node, std::string_view key) {
  return std::ranges::any_of(node.children, [&](const Node& child) {
    return child.key == key || has_key_below(child, key);
  });
}

/// A query says false, or null, when its evidence is missing too. So a claim that takes no value
/// can only be affirmed, and none can be left blank.
void check_claim_value(const Node& claim, const Row& row) {
  if (row.type.kind == Type::Kind::scalar && claim.scalar != true) {
    claim.reject("the claim `" + claim.key + "` can only be `true`; to say something else, " +
                 "assert what should be observed, or give it a query with `takes_value`");
  }
  if (claim.is_null()) {
    claim.reject("the claim `" + claim.key + "` has no value; give it one, or remove it");
  }
}

/// Any other complaint about these would quote what is written, which is secret.
void check_secrets(const Node& list) {
  const auto fits = [](const Node& entry) {
    const Node* name = entry.peek("env");
    return entry.is_text() || (name != nullptr && name->is_text() && entry.children.size() == 1);
  };
  if (const auto faulty = std::ranges::find_if_not(list.children, fits);
      faulty != list.children.end() || !(list.is_list() || list.is_null())) {
    (list.is_list() ? *faulty : list)
        .reject(
            "`never_exported` must be a list, each entry a text in quotes or `{env: NAME}` for an "
            "environment variable");
  }
}

/// Runs `attempt` on each candidate until one passes. Otherwise it throws the error of the one that
/// got furthest in the file, which is the likeliest to be what the author meant.
template <typename Candidate, typename Attempt>
void first_that_fits(const std::vector<Candidate>& candidates, Attempt attempt) {
  std::optional<fixture::Error> furthest;
  const auto rank = [](const fixture::Error& error) {
    return std::pair(error.position.line, error.position.column);
  };
  for (const Candidate& candidate : candidates) {
    try {
      attempt(candidate);
      return;
    } catch (const fixture::Error& error) {
      if (!furthest || rank(error) > rank(*furthest)) {
        furthest = error;
      }
    }
  }
  throw fixture::Error(*furthest);
}

class Validator {
 public:
  Validator(const Vocabulary& vocabulary, const Node& root)
      : vocabulary_(vocabulary), root_(root) {}

  void check(Node& node, const Type& type, bool asserting) const {
    node.type = &type;
    if (node.is_null() && !asserting && type.kind == Type::Kind::shape) {
      check_shape(node, *type.shape, asserting);
    }
    const bool bounds_number = (type.name == "int" || type.name == "number") && is_bounds(node);
    if (node.is_null() ||
        (asserting && (is_token(node) || is_value_matcher(node) || bounds_number))) {
      return;
    }
    if (node.row != nullptr && node.row->backend && node.is_text() && !kind_fits(node, type)) {
      throw fixture::Error(fixture::primitive_missing, node.position,
                           std::format("there is no backend called `{}`; `{}` must be {}",
                                       node.text(), node.key, described(type)));
    }
    if (!kind_fits(node, type)) {
      const std::string found =
          node.is_scalar() ? json_text(node.scalar) : (node.is_list() ? "a list" : "a mapping");
      node.reject((node.key.empty() ? "this item" : "`" + node.key + "`") + " must be " +
                  described(type) + ", not " + found);
    }
    if (type.kind == Type::Kind::either) {
      check_alternatives(node, type, asserting);
    } else if (type.kind == Type::Kind::shape) {
      check_shape(node, *type.shape, asserting);
    } else {
      for (Node& child : node.children) {
        child.row = nullptr;
        check(child, type.parts.empty() ? type : type.parts[0], asserting);
      }
    }
  }

 private:
  void check_alternatives(Node& node, const Type& type, bool asserting) const {
    std::vector<const Type*> fitting;
    for (const Type& part : type.parts) {
      if (kind_fits(node, part)) {
        fitting.push_back(&part);
      }
    }
    first_that_fits(fitting, [&](const Type* part) { check(node, *part, asserting); });
  }

  void check_shape(Node& node, const Shape& shape, bool asserting) const {
    for (Node& child : node.children) {
      check_member(child, shape, asserting);
      for (const std::string& rival : child.row->excludes) {
        if (child.key == child.row->key && node.has(rival)) {
          child.reject("`" + child.key + "` and `" + rival + "` cannot both be written here");
        }
      }
    }
    for (const auto& [key, row] : shape.rows) {
      if (row->required && !node.has(key)) {
        node.reject("this " + shape.name + " needs the key `" + key + "`");
      }
    }
  }

  /// The key's own rows, or else those for the author's labels, a claim, or those for any key.
  [[nodiscard]] std::vector<const Row*> rows_of(std::string_view key, const Shape& shape) const {
    std::vector<const Row*> rows;
    for (auto [row, end] = shape.rows.equal_range(key); row != end; ++row) {
      rows.push_back(row->second);
    }
    const auto add_others = [&](const auto& applies) {
      if (rows.empty()) {
        std::ranges::copy_if(shape.others, std::back_inserter(rows), applies);
      }
    };
    add_others([&](const Row* row) { return is_label(root_, row->named_by, key); });
    if (const Row* claim = rows.empty() && shape.takes_claims ? vocabulary_.claim(key) : nullptr) {
      rows.push_back(claim);
    }
    add_others([](const Row* row) { return row->named_by.empty(); });
    return rows;
  }

  void check_member(Node& child, const Shape& shape, bool asserting) const {
    if (!shape.rows.contains(child.key) && accept_absent_keys(child, shape, asserting)) {
      return;
    }
    const std::vector<const Row*> rows = rows_of(child.key, shape);
    if (!rows.empty() && rows[0]->key == "never_exported") {
      check_secrets(child);
    }
    if (rows.empty()) {
      reject_unknown(child, child.key, shape);
    }
    if (rows[0]->claim) {
      check_claim_value(child, *rows[0]);
    } else if (!asserting) {
      reject_near_miss(child, child.key, shape);
    }
    first_that_fits(rows, [&](const Row* row) {
      child.row = row;
      check(child, row->type, asserting || !row->reads.empty() || row->claim.has_value());
    });
    if (const auto subject = absent_keys_subject(child.key)) {
      check_absent_names(child, shape_at(shape, *subject));
    }
    if (child.row->match == Match::absent) {
      reject_misspelt_keys(child);
    }
  }

  /// An absence key takes the row of the key that it speaks of, and is told apart by its name.
  bool accept_absent_keys(Node& child, const Shape& shape, bool asserting) const {
    static const Row of_enclosing{.reads = "."};
    static const Type names{.kind = Type::Kind::list,
                            .name = "list",
                            .parts = {{.kind = Type::Kind::scalar, .name = "string"}}};
    const auto subject = absent_keys_subject(child.key);
    if (!subject || (subject->empty() && !asserting)) {
      return false;
    }
    const auto rows = subject->empty() ? std::vector{&of_enclosing} : rows_of(*subject, shape);
    if (rows.empty() || rows[0]->claim || (!asserting && rows[0]->reads.empty())) {
      return false;
    }
    child.row = rows[0];
    check(child, names, false);
    check_absent_names(child, subject->empty() ? &shape : shape_at(shape, *subject));
    reject_misspelt_keys(child);
    return true;
  }

  /// A misspelt attribute is absent whatever happens. A key that the case itself writes is meant.
  void reject_misspelt_keys(const Node& names) const {
    for (const Node& name : names.children) {
      const std::string meant = name.is_text() ? misspelt_key(name.text(), names.key) : "";
      if (!meant.empty() && !has_key_below(root_, name.text())) {
        name.reject(std::format(
            "`{}` looks like a misspelling of `{}`, and would be absent whatever happens; correct "
            "it, or write `<re:{}>` if you mean it",
            name.text(), meant, literal_pattern(name.text())));
      }
    }
  }

  /// The shape of the key's value, unless its rows leave that open.
  [[nodiscard]] const Shape* shape_at(const Shape& shape, std::string_view key) const {
    const std::vector<const Row*> rows = rows_of(key, shape);
    const auto agrees = [&](const Row* row) { return row->type.shape == rows[0]->type.shape; };
    return !rows.empty() && std::ranges::all_of(rows, agrees) ? rows[0]->type.shape : nullptr;
  }

  /// A name that a record cannot have is absent whatever happens. It can have its shape's keys, and
  /// a stray key that the case itself supplies. A mapping gives the names for each of its fields.
  void check_absent_names(const Node& names, const Shape* record) const {
    if (record == nullptr) {
      return;
    }
    for (const Node& name : names.children) {
      if (names.is_map()) {
        check_absent_names(name, shape_at(*record, name.key));
      } else if (name.is_text() && !is_token(name)) {
        check_absent_name(name, *record);
      }
    }
  }

  void check_absent_name(const Node& name, const Shape& record) const {
    if (const auto [first, last] = record.rows.equal_range(name.text()); first != last) {
      if (std::none_of(first, last, [](const auto& entry) { return is_field(*entry.second); })) {
        name.reject("`" + name.text() + "` is a way to assert on `" + record.name +
                    "`, not one of its fields; give it the value that you expect, such as null");
      }
    } else if (!has_key_below(root_, name.text())) {
      reject_near_miss(name, name.text(), record);
      if (record.others.empty()) {
        reject_unknown(name, name.text(), record);
      }
    }
  }

  [[noreturn]] void reject_unknown(const Node& place, const std::string& name,
                                   const Shape& shape) const {
    std::vector<std::string_view> known;
    for (const auto& entry : shape.rows) {
      known.emplace_back(entry.first);
    }
    if (shape.takes_claims) {
      for (const auto& entry : vocabulary_.claims()) {
        known.emplace_back(entry.first);
      }
    }
    const std::string nearest = nearest_name(name, known);
    throw fixture::Error(
        fixture::directive_unknown, place.position,
        "`" + name + "` is not known in `" + shape.name + "`" +
            (nearest.empty() ? "" : "; the nearest known key is `" + nearest + "`"),
        name);
  }

  const Vocabulary& vocabulary_;
  const Node& root_;
};

}  // namespace

void Vocabulary::validate(Node& node, std::string_view shape_name) const {
  Validator(*this, node).check(node, shape_types_.at(shape(shape_name).name), false);
}

bool is_value_matcher(const Node& node) {
  return !node.children.empty() && std::ranges::all_of(node.children, [](const Node& child) {
    return child.key == "non_empty_string" || child.key == "harness_parameterized";
  });
}

bool is_bounds(const Node& node) {
  return !node.children.empty() && std::ranges::all_of(node.children, [](const Node& child) {
    return child.scalar.is_number() && (child.key == "min" || child.key == "max" ||
                                        child.key == "above" || child.key == "below");
  });
}

std::optional<std::string_view> absent_keys_subject(std::string_view key) {
  constexpr std::string_view suffix = "_absent_keys";
  if (key == suffix.substr(1)) {
    return std::string_view();
  }
  if (key.ends_with(suffix)) {
    return key.substr(0, key.size() - suffix.size());
  }
  return std::nullopt;
}

}  // namespace conform::spec
