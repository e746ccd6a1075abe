#include "harness/record/recorded_trees.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <unordered_map>

#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include "harness/record/recorded_name.hpp"
#include "harness/spec/vocabulary.hpp"
#include "schema/embedded.hpp"

namespace conform::record {
namespace {

/// Each level of a tree is two of YAML.
constexpr std::size_t deepest_recorded_tree = 200;

enum class Treatment : std::uint8_t { left_out, literal, token };

std::string key_expression(std::string_view list) {
  const Json table = parse_json(schema::embedded_files("schema/rules/record.yaml").at(0).text);
  return "(?is)" + absl::StrJoin(member(table, list).get<std::vector<std::string>>(), "|");
}

Treatment treatment_of(const std::string& key) {
  static const RE2 left_out(key_expression("left_out"));
  static const RE2 literal(key_expression("literal"));
  const bool means_more_in_a_file = spec::absent_keys_subject(key) || key == "<<" ||
                                    key == "non_empty_string" || key == "harness_parameterized";
  if (means_more_in_a_file || RE2::FullMatch(key, left_out) || recorded_name(key) != key) {
    return Treatment::left_out;
  }
  return RE2::FullMatch(key, literal) ? Treatment::literal : Treatment::token;
}

std::string token_for(const Json& value) {
  static const RE2 uuid("[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}");
  const auto* text = value.get_ptr<const std::string*>();
  return text != nullptr && RE2::FullMatch(*text, uuid) ? "<uuid>" : "<any>";
}

/// A model's name may hold a long number, as in gpt-4-0613, which is its version and no id.
bool is_plain_model(std::string_view key, const Json& value) {
  static const RE2 model_key(R"((.*\.)?model([._]name)?)");
  static const RE2 version(R"(-\d{4,6}\b)");
  if (!value.is_string() || !RE2::FullMatch(key, model_key)) {
    return false;
  }
  std::string name = value.get<std::string>();
  RE2::GlobalReplace(&name, version, "");
  return recorded_name(name) == name;
}

/// Makes entries of trees, and numbers them so that equal subtrees have one number.
class TreeRecorder {
 public:
  using Nodes = std::vector<const TreeNode*>;

  Json span_entries(const TraceTree& spans) { return listed(folded(spans.roots(), 0)); }

  Json trace_entries(const std::vector<Trace>& traces, const TraceTree& observations) {
    std::map<std::string_view, Nodes> by_trace;
    for (const TreeNode* root : observations.roots()) {
      by_trace[root->trace_id].push_back(root);
    }
    Siblings siblings;
    Places places;
    for (const Trace& trace : traces) {
      add({langfuse_fields(trace.fields), folded(by_trace[trace.id], 1)}, siblings, places);
    }
    return listed(siblings, "observations");
  }

 private:
  /// The numbers of siblings, each with how many there are, in order of first start.
  using Siblings = std::vector<std::pair<std::size_t, std::size_t>>;
  /// The place of each number among them.
  using Places = std::unordered_map<std::size_t, std::size_t>;

  struct Subtree {
    Json fields;
    Siblings children;
  };

  Siblings folded(const Nodes& items, std::size_t depth) {
    if (depth >= deepest_recorded_tree && !items.empty()) {
      throw std::runtime_error(
          std::format("a tree is deeper than the limit of {}", deepest_recorded_tree));
    }
    Siblings siblings;
    Places places;
    for (const TreeNode* item : items) {
      add({item->span != nullptr ? span_fields(*item) : langfuse_fields(item->observation->fields),
           folded(item->children, depth + 1)},
          siblings, places);
    }
    return siblings;
  }

  void add(Subtree subtree, Siblings& siblings, Places& places) {
    const auto [place, is_new] = places.try_emplace(number_of(std::move(subtree)), siblings.size());
    if (is_new) {
      siblings.emplace_back(place->first, 0);
    }
    ++siblings[place->second].second;
  }

  std::size_t number_of(Subtree subtree) {
    Siblings children = subtree.children;
    std::ranges::sort(children);
    const auto [known, is_new] =
        numbers_.try_emplace({json_text(subtree.fields), std::move(children)}, subtrees_.size());
    if (is_new) {
      subtrees_.push_back(std::move(subtree));
    }
    return known->second;
  }

  Json listed(const Siblings& siblings, const char* children_key = "children") const {
    Json entries = Json::array();
    for (const auto& [number, count] : siblings) {
      const Subtree& subtree = subtrees_[number];
      Json entry = Json::object();
      if (subtree.fields.contains("name")) {
        entry["name"] = subtree.fields["name"];
      }
      if (count > 1) {
        entry["count"] = count;
      }
      entry.update(subtree.fields);
      entry[children_key] = listed(subtree.children);
      entries.push_back(std::move(entry));
    }
    return entries;
  }

  const std::string& stable(const std::string& text) {
    const auto known = stable_texts_.find(text);
    return known != stable_texts_.end() ? known->second : stable_texts_[text] = recorded_name(text);
  }

  Json literal_under(std::string_view key, const Json& value) {
    Json literal = literal_of(value);
    if (literal != value && is_plain_model(key, value)) {
      return value;
    }
    // Some put the exception's message there, and not its class.
    const bool is_message = key == "error.type" && json_text(value).find(' ') != std::string::npos;
    return is_message ? Json(token_for(value)) : literal;
  }

  Json literal_of(const Json& value) {
    if (value.is_array()) {
      Json items = Json::array();
      for (const Json& item : value) {
        items.push_back(literal_of(item));
      }
      return items;
    }
    if (value.is_string()) {
      return stable(value.get_ref<const std::string&>());
    }
    return value.is_object() ? Json(token_for(value)) : value;
  }

  Json recorded_attributes(const Json& attributes) {
    std::map<std::string, Json> sorted;
    for (const auto& [key, value] : attributes.get_ref<const Json::object_t&>()) {
      const auto [treatment, is_new] = treatments_.try_emplace(key);
      if (is_new) {
        treatment->second = treatment_of(key);
      }
      if (treatment->second != Treatment::left_out && !value.is_null()) {
        sorted[key] = treatment->second == Treatment::literal ? literal_under(key, value)
                                                              : Json(token_for(value));
      }
    }
    return sorted;
  }

  Json span_fields(const TreeNode& node) {
    const Span& span = *node.span;
    Json fields = {{"name", stable(span.name)},
                   {"kind", kind_names.at(static_cast<std::size_t>(span.kind))},
                   {"status", node.status()}};
    if (std::ranges::count(span.events, "exception", &SpanEvent::name) > 0) {
      fields["exception_recorded"] = true;
    }
    if (!span.links.empty()) {
      fields["link_count"] = span.links.size();
    }
    if (Json attributes = recorded_attributes(span.attributes); !attributes.empty()) {
      fields["attributes"] = std::move(attributes);
    }
    return fields;
  }

  /// From the fields of an observation or a trace.
  Json langfuse_fields(const Json& observation) {
    Json fields = Json::object();
    for (const char* key : {"name", "type", "level", "model"}) {
      if (const Json& text = member(observation, key); text.is_string()) {
        fields[key] = literal_under(key, text);
      }
    }
    for (const char* kind : {"input", "output", "total"}) {
      if (!member(member(observation, "usageDetails"), kind).is_null()) {
        fields["usage"][kind] = "<any>";
      }
    }
    return fields;
  }

  std::vector<Subtree> subtrees_;
  std::map<std::pair<std::string, Siblings>, std::size_t> numbers_;
  std::unordered_map<std::string, std::string> stable_texts_;
  std::unordered_map<std::string, Treatment> treatments_;
};

}  // namespace

Json recorded_trees(const Evidence& evidence) {
  const Traffic& traffic = evidence.actions.front().traffic;
  TreeRecorder recorder;
  Json expected = Json::object();
  if (!traffic.spans.empty()) {
    expected["span_tree"] = recorder.span_entries(span_tree(evidence.actions));
  }
  if (!traffic.langfuse.traces.empty()) {
    expected["langfuse_traces"] =
        recorder.trace_entries(traffic.langfuse.traces, observation_tree(evidence.actions));
  }
  return expected;
}

}  // namespace conform::record
