#include "adapter/protocol/schema/json_schema.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <format>
#include <optional>
#include <string_view>

#include <re2/re2.h>

namespace conform::json_schema {
namespace {

using Violations = std::vector<Violation>;

/// Stops a schema that refers to itself without descending into the instance.
constexpr int max_schema_depth = 128;

std::string child_location(const std::string& parent, std::string_view name) {
  constexpr std::string_view allowed_in_fragment = "-._!$&'()*+,;=:@?";
  std::string location = parent + '/';
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    if (letter == '~' || letter == '/') {
      location += letter == '~' ? "~0" : "~1";
    } else if (std::isalnum(byte) != 0 || allowed_in_fragment.find(letter) != std::string::npos) {
      location += letter;
    } else {
      location += std::format("%{:02X}", byte);
    }
  }
  return location;
}

/// True also when `type` is null, which stands for a schema without one.
bool has_type(const Json& value, const Json& type) {
  if (type.is_array()) {
    return std::ranges::any_of(type, [&](const Json& one) { return has_type(value, one); });
  }
  if (type == "integer") {
    return value.is_number() && std::trunc(value.get<double>()) == value.get<double>();
  }
  return type.is_null() || type == value.type_name();
}

bool matches_pattern(const std::string& text, const std::string& pattern) {
  return RE2::PartialMatch(text, RE2(pattern, RE2::Quiet));
}

bool has_repeats(const Json& items) {
  for (auto item = items.begin(); item != items.end(); ++item) {
    if (std::any_of(items.begin(), item, [&](const Json& x) { return same_value(x, *item); })) {
      return true;
    }
  }
  return false;
}

/// What the bounds on a value's type limit: a number, or a count of characters, items or members.
double measure(const Json& value) {
  if (value.is_string()) {
    const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
    return static_cast<double>(
        std::ranges::count_if(value.get_ref<const std::string&>(), starts_character));
  }
  return value.is_number() ? value.get<double>() : static_cast<double>(value.size());
}

struct Bound {
  const char* keyword;
  std::string_view applies_to;
  bool (*holds)(double measured, double limit);
};

constexpr auto at_least = [](double measured, double limit) { return measured >= limit; };
constexpr auto at_most = [](double measured, double limit) { return measured <= limit; };

constexpr std::array<Bound, 11> bounds{{
    {"minimum", "number", at_least},
    {"maximum", "number", at_most},
    {"exclusiveMinimum", "number", [](double number, double limit) { return number > limit; }},
    {"exclusiveMaximum", "number", [](double number, double limit) { return number < limit; }},
    // The tolerance lets 0.3 be a multiple of 0.1.
    {"multipleOf", "number",
     [](double number, double step) { return std::abs(std::remainder(number / step, 1)) < 1e-9; }},
    {"minLength", "string", at_least},
    {"maxLength", "string", at_most},
    {"minItems", "array", at_least},
    {"maxItems", "array", at_most},
    {"minProperties", "object", at_least},
    {"maxProperties", "object", at_most},
}};

/// One schema, applied to one part of the instance.
class Evaluation {
 public:
  Evaluation(const Json& root, const Json& schema, const Json& value, std::string location,
             int depth)
      : root_(root),
        schema_(schema),
        value_(value),
        location_(std::move(location)),
        depth_(depth) {}

  Violations run() && {
    if (schema_ == false) {
      report("not allowed by the schema");
    } else if (depth_ > max_schema_depth) {
      report("$ref: the schema nests too deeply");
    } else if (schema_.is_object()) {
      check_value();
      check_applicators();
      if (value_.is_object()) {
        check_members();
        check_dependencies();
      } else if (value_.is_array()) {
        check_items();
        check_contains();
      }
    }
    return std::move(found_);
  }

 private:
  const Json& keyword(const char* name) const { return member(schema_, name); }

  void report(std::string constraint) { found_.push_back({location_, std::move(constraint)}); }

  void report_keyword(const char* name) {
    report(std::format("{} {}", name, keyword(name).dump()));
  }

  void keep(const Violations& violations) {
    found_.insert(found_.end(), violations.begin(), violations.end());
  }

  Violations evaluate(const Json& schema, const Json& value, std::string location) const {
    return Evaluation(root_, schema, value, std::move(location), depth_ + 1).run();
  }

  Violations evaluate(const Json& schema) const { return evaluate(schema, value_, location_); }

  const Json* referent(const Json& reference) const {
    if (!reference.is_string() || !reference.get<std::string>().starts_with('#')) {
      return nullptr;
    }
    try {
      return &root_.at(Json::json_pointer(reference.get<std::string>().substr(1)));
    } catch (const Json::exception&) {
      return nullptr;
    }
  }

  /// The `type` of a schema or of the one that it refers to, or null.
  const Json& own_type(const Json& schema) const {
    const Json* current = &schema;
    for (int hops = 0; hops < max_schema_depth && !current->contains("type"); ++hops) {
      const Json* target = referent(member(*current, "$ref"));
      if (target == nullptr) {
        break;
      }
      current = target;
    }
    return member(*current, "type");
  }

  void check_value() {
    if (!has_type(value_, keyword("type"))) {
      report_keyword("type");
    }
    if (schema_.contains("const") && !same_value(keyword("const"), value_)) {
      report_keyword("const");
    }
    const auto is_value = [&](const Json& option) { return same_value(option, value_); };
    if (keyword("enum").is_array() && std::ranges::none_of(keyword("enum"), is_value)) {
      report_keyword("enum");
    }
    if (value_.is_string() && keyword("pattern").is_string() &&
        !matches_pattern(value_, keyword("pattern"))) {
      report_keyword("pattern");
    }
    for (const Bound& bound : bounds) {
      const Json& limit = keyword(bound.keyword);
      if (limit.is_number() && bound.applies_to == value_.type_name() &&
          !bound.holds(measure(value_), limit.get<double>())) {
        report_keyword(bound.keyword);
      }
    }
  }

  void check_applicators() {
    if (const Json* target = referent(keyword("$ref"))) {
      keep(evaluate(*target));
    } else if (schema_.contains("$ref")) {
      report("$ref " + keyword("$ref").dump() + " names nothing in the schema");
    }
    for (const Json& part : keyword("allOf")) {
      keep(evaluate(part));
    }
    check_union("anyOf");
    if (check_union("oneOf") > 1) {
      report("oneOf: more than one alternative matches");
    }
    if (schema_.contains("not") && evaluate(keyword("not")).empty()) {
      report_keyword("not");
    }
    if (schema_.contains("if")) {
      keep(evaluate(keyword(evaluate(keyword("if")).empty() ? "then" : "else")));
    }
  }

  /// Returns how many alternatives match. If none does, the violations are those of the
  /// alternatives whose type admits the value.
  int check_union(const char* name) {
    int matching = 0;
    Violations plausible;
    Json other_types = Json::array();
    for (const Json& alternative : keyword(name)) {
      const Violations violations = evaluate(alternative);
      matching += violations.empty() ? 1 : 0;
      if (has_type(value_, own_type(alternative))) {
        plausible.insert(plausible.end(), violations.begin(), violations.end());
      } else {
        other_types.push_back(own_type(alternative));
      }
    }
    if (matching == 0 && plausible.empty() && !other_types.empty()) {
      report(std::format("{}: type {}", name, other_types.dump()));
    } else if (matching == 0) {
      keep(plausible);
    }
    return matching;
  }

  void check_part(const char* name, const Json& schema, const Json& part, std::string location) {
    if (schema == false) {
      found_.push_back({std::move(location), std::format("not allowed by {}", name)});
    } else {
      keep(evaluate(schema, part, std::move(location)));
    }
  }

  void check_members() {
    for (const auto& [name, part] : value_.items()) {
      const std::string location = child_location(location_, name);
      bool declared = keyword("properties").contains(name);
      check_part("properties", member(keyword("properties"), name), part, location);
      for (const auto& [pattern, schema] : keyword("patternProperties").items()) {
        if (matches_pattern(name, pattern)) {
          declared = true;
          check_part("patternProperties", schema, part, location);
        }
      }
      if (!declared) {
        check_part("additionalProperties", keyword("additionalProperties"), part, location);
      }
      check_part("propertyNames", keyword("propertyNames"), name, location);
    }
  }

  void require(const Json& names, const std::string& constraint) {
    for (const Json& name : names) {
      if (name.is_string() && !value_.contains(name.get<std::string>())) {
        found_.push_back({child_location(location_, name.get<std::string>()), constraint});
      }
    }
  }

  void check_dependencies() {
    require(keyword("required"), "required, but missing");
    for (const auto& [name, part] : value_.items()) {
      require(member(keyword("dependentRequired"), name),
              std::format("dependentRequired by \"{}\", but missing", name));
      keep(evaluate(member(keyword("dependentSchemas"), name)));
    }
  }

  void check_items() {
    const Json& prefix = keyword("prefixItems");
    for (std::size_t index = 0; index < value_.size(); ++index) {
      const bool in_prefix = prefix.is_array() && index < prefix.size();
      check_part(in_prefix ? "prefixItems" : "items", in_prefix ? prefix[index] : keyword("items"),
                 value_[index], child_location(location_, std::to_string(index)));
    }
    if (keyword("uniqueItems") == true && has_repeats(value_)) {
      report_keyword("uniqueItems");
    }
  }

  void check_contains() {
    if (!schema_.contains("contains")) {
      return;
    }
    const Json count = std::ranges::count_if(value_, [&](const Json& item) {
      return evaluate(keyword("contains"), item, location_).empty();
    });
    const Json fewest = keyword("minContains").is_number() ? keyword("minContains") : Json(1);
    if (count < fewest) {
      report(std::format("contains: {} items match, minContains {}", count.dump(), fewest.dump()));
    } else if (keyword("maxContains").is_number() && count > keyword("maxContains")) {
      report(std::format("contains: {} items match, maxContains {}", count.dump(),
                         keyword("maxContains").dump()));
    }
  }

  const Json& root_;
  const Json& schema_;
  const Json& value_;
  std::string location_;
  int depth_;
  Violations found_;
};

}  // namespace

std::vector<Violation> find_violations(const Json& schema, const Json& instance) {
  return Evaluation(schema, schema, instance, "#", 0).run();
}

std::string describe(const std::vector<Violation>& violations) {
  std::string message;
  for (const Violation& violation : violations) {
    message += std::format("{}{}: {}", message.empty() ? "" : "; ", violation.location,
                           violation.constraint);
  }
  return message;
}

}  // namespace conform::json_schema
