#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include "harness/judge/assertions.hpp"
#include "harness/judge/secrets.hpp"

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
          .comparisons = {{"never_exported", never_exported, no_secret_wanted}}};
}

}  // namespace conform::judge
