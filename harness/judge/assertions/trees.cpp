#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "harness/judge/assertions.hpp"

namespace conform::judge {
namespace {

class ForestBuilder {
 public:
  explicit ForestBuilder(std::vector<const Json*> items)
      : items_(std::move(items)), children_(items_.size()), placed_(items_.size()) {
    std::ranges::stable_sort(items_, [](const Json* left, const Json* right) {
      return member(*left, "start") < member(*right, "start");
    });
    std::unordered_map<std::string, std::size_t> index_of;
    for (std::size_t index = 0; index < items_.size(); ++index) {
      index_of.try_emplace(key(index, "id"), index);
    }
    for (std::size_t index = 0; index < items_.size(); ++index) {
      const auto parent = index_of.find(key(index, "parent"));
      const bool is_root = parent == index_of.end() || member(*items_[index], "parent").is_null();
      (is_root ? roots_ : children_[parent->second]).push_back(index);
    }
  }

  /// Items whose parents form a cycle are under no root, so they are listed as roots too.
  Json build() {
    Json roots = subtrees(roots_, 0);
    std::vector<std::size_t> all(items_.size());
    std::iota(all.begin(), all.end(), 0);
    for (Json& stray : subtrees(all, 0)) {
      roots.push_back(std::move(stray));
    }
    return roots;
  }

 private:
  [[nodiscard]] std::string key(std::size_t index, std::string_view field) const {
    return text_member(*items_[index], "trace_id") + "/" + text_member(*items_[index], field);
  }

  Json subtrees(const std::vector<std::size_t>& indexes, std::size_t depth) {
    if (depth > max_json_depth) {
      throw std::runtime_error("a tree deeper than the limit of " + std::to_string(max_json_depth));
    }
    Json trees = Json::array();
    for (const std::size_t index : indexes) {
      if (!placed_[index]) {
        placed_[index] = true;
        // Growing an ordered object copies its members, so the room for `children` comes first.
        const auto& fields = items_[index]->get_ref<const Json::object_t&>();
        Json::object_t tree;
        tree.reserve(fields.size() + 1);
        for (const auto& [name, value] : fields) {
          tree.emplace_back(name, value);
        }
        tree["children"] = subtrees(children_[index], depth + 1);
        trees.emplace_back(std::move(tree));
      }
    }
    return trees;
  }

  std::vector<const Json*> items_;
  std::vector<std::vector<std::size_t>> children_;
  std::vector<std::size_t> roots_;
  std::vector<bool> placed_;
};

Json all_span_trees(const Reading& reading) {
  return forest(member(reading.observed, "spans"));
}

/// Without the detached traces, which are those that a span of another trace links to.
Json invocation_span_tree(const Reading& reading) {
  const Json& spans = member(reading.observed, "spans");
  std::set<std::string> detached;
  for (const Json& span : spans) {
    for (const Json& link : member(span, "links")) {
      if (member(link, "target_trace_id") != member(span, "trace_id")) {
        detached.insert(text_member(link, "target_trace_id"));
      }
    }
  }
  std::vector<const Json*> kept;
  for (const Json& span : spans) {
    if (!detached.contains(text_member(span, "trace_id"))) {
      kept.push_back(&span);
    }
  }
  return ForestBuilder(std::move(kept)).build();
}

Json exception_recorded(const Reading& reading) {
  return std::ranges::any_of(member(reading.observed, "events"), [](const Json& event) {
    return member(event, "name") == "exception";
  });
}

/// Whether a key or a string of the value holds the text. `where` gets the keys that lead to it.
bool find_text(const Json& value, const std::string& text, std::string& where) {
  if (!value.is_structured()) {
    const auto* string = value.get_ptr<const std::string*>();
    return (string != nullptr ? *string : json_text(value)).find(text) != std::string::npos;
  }
  for (auto item = value.begin(); item != value.end(); ++item) {
    const std::string key = value.is_object() ? item.key() : "";
    if (key.find(text) != std::string::npos || find_text(*item, text, where)) {
      where = key.empty() || where.empty() ? key + where : key + "/" + where;
      return true;
    }
  }
  return false;
}

/// Where an exported item holds the text, as written or as JSON would escape it.
std::optional<std::string> find_leak(const Json& item, const std::string& text) {
  static const std::set<std::string_view> generated{
      "id", "parent", "trace_id", "span_id", "start", "end", "duration_ms", "export_index"};
  const auto escaped = [&](bool ascii) {
    const std::string quoted = Json(text).dump(-1, ' ', ascii);
    return quoted.substr(1, quoted.size() - 2);
  };
  for (const auto& [field, value] : item.get_ref<const Json::object_t&>()) {
    std::string where;
    if (!generated.contains(field) &&
        (find_text(value, text, where) || find_text(value, escaped(false), where) ||
         find_text(value, escaped(true), where))) {
      return where.empty() ? field : field + "/" + where;
    }
  }
  return std::nullopt;
}

/// Leaks are named by their place in the list, so that a report does not repeat the secret.
std::optional<std::string> never_exported(const Reading& reading) {
  std::set<std::string> leaks;
  bool exported = false;
  for (const char* list : {"spans", "global_spans", "logs", "traces", "observations"}) {
    for (const Json& item : member(reading.observed, list)) {
      exported = true;
      for (std::size_t index = 0; index < reading.written.children.size(); ++index) {
        if (const auto where =
                find_leak(item, reading.written.children[index].scalar.get<std::string>())) {
          leaks.insert("entry " + std::to_string(index + 1) + " in " + *where + " of " +
                       text_member(item, "name", list));
        }
      }
    }
  }
  std::string text = exported ? "" : "no span at all";
  for (const std::string& leak : leaks) {
    text += (text.empty() ? "" : "; ") + leak;
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace

Json forest(const Json& flat) {
  std::vector<const Json*> items;
  for (const Json& item : flat) {
    items.push_back(&item);
  }
  return ForestBuilder(std::move(items)).build();
}

AssertionFamily tree_assertions() {
  return {.readers = {{"all_span_trees", all_span_trees},
                      {"invocation_span_tree", invocation_span_tree},
                      {"exception_recorded", exception_recorded}},
          .comparisons = {{"never_exported", never_exported}}};
}

}  // namespace conform::judge
