#include "harness/judge/match/expectations.hpp"

#include <algorithm>
#include <ranges>

#include "harness/judge/match/compiler.hpp"

namespace conform::judge {
namespace {

using fixture::Node;

bool says_call_raises(const Node& node) {
  if (node.row == nullptr || node.row->raises.is_null() || node.is_null() ||
      spec::absent_keys_subject(node.key)) {
    return false;
  }
  return node.row->raises == true ? node.scalar != false : node.row->raises == node.scalar;
}

/// Whether the dotted path starts at this key. A key may hold dots itself, and lists are passed
/// through.
bool starts_path(const Node& node, std::string_view path) {
  if (!node.key.empty()) {
    if (path == node.key) {
      return node.row == nullptr || !node.row->claim || !node.row->claim->query.empty();
    }
    if (!path.starts_with(node.key + ".")) {
      return false;
    }
    path.remove_prefix(node.key.size() + 1);
  }
  return std::ranges::any_of(node.children,
                             [&](const Node& child) { return starts_path(child, path); });
}

class ExpectationReader {
 public:
  explicit ExpectationReader(const std::vector<plan::Scope>& scopes) : scopes_(scopes) {}

  void read(const Node& holder, const std::string& prefix) {
    for (std::size_t index = 0; index < holder.children.size(); ++index) {
      const Node& child = holder.children[index];
      if (spec::is_assertion(child)) {
        add(child, holder, prefix);
      } else if (!child.children.empty()) {
        read(child, prefix + (holder.is_map() ? child.key : std::to_string(index)) + "/");
      }
    }
  }

  Expectations finish() {
    for (const Node* root : roots_) {
      find_below(*root, [&](const Node& node) {
        if (node.row != nullptr && node.row->claim) {
          require_premises(node);
        }
        return false;
      });
    }
    return std::move(expectations_);
  }

 private:
  [[nodiscard]] const plan::Scope* scope_of(const Node& node, const Node& holder) const {
    const plan::Scope* general = nullptr;
    for (const plan::Scope& scope : scopes_) {
      if (scope.holder == &holder && scope.key == node.key) {
        return &scope;
      }
      general =
          general == nullptr && scope.holder == &holder && scope.key.empty() ? &scope : general;
    }
    return general;
  }

  void add(const Node& node, const Node& holder, const std::string& prefix) {
    const plan::Scope* scope = scope_of(node, holder);
    if (scope == nullptr) {
      throw fixture::Error(fixture::directive_unknown, node.position,
                           "`" + node.key + "` asserts on no call here", node.key);
    }
    node.ignore();
    roots_.push_back(&node);
    const auto reads_one = [](const Node& one) { return one.row != nullptr && one.row->one_call; };
    if (const Node* narrow = find_below(node, reads_one);
        narrow && scope->actions.size() > 1 && !scope->each) {
      narrow->reject("`" + narrow->key + "` reads one call, and this block reads " +
                     std::to_string(scope->actions.size()) +
                     "; move it into the call's `expected`");
    }
    if (find_below(node, says_call_raises) != nullptr) {
      std::ranges::copy(scope->actions, std::back_inserter(expectations_.raising));
    }
    const auto pattern = compiler_.member(node, holder);
    if (pattern && !scope->each) {
      expectations_.assertions.push_back({*pattern, scope->actions, prefix});
    }
    for (std::size_t run = 0; pattern && scope->each && run < scope->actions.size(); ++run) {
      const std::string label =
          scope->actions.size() > 1 ? "run " + std::to_string(run + 1) + "/" : "";
      expectations_.assertions.push_back({*pattern, {scope->actions[run]}, prefix + label});
    }
  }

  [[nodiscard]] bool is_written(std::string_view path) const {
    path.remove_prefix(std::min(path.find_first_not_of(' '), path.size()));
    path = path.substr(0, path.find_last_not_of(' ') + 1);
    return std::ranges::any_of(roots_, [&](const Node* root) {
      return find_below(*root, [&](const Node& node) { return starts_path(node, path); }) !=
             nullptr;
    });
  }

  void require_premises(const Node& claim) const {
    for (const std::string& premise : claim.row->claim->implied_by) {
      const bool met = std::ranges::any_of(std::views::split(premise, '|'), [&](const auto& path) {
        return is_written(std::string_view(path.begin(), path.end()));
      });
      if (!met) {
        claim.reject("the claim `" + claim.key + "` is decided by the assertion `" + premise +
                     "`, which this case lacks; add it, or give the claim a query with --claims");
      }
    }
  }

  const std::vector<plan::Scope>& scopes_;
  Expectations expectations_;
  Compiler compiler_{expectations_};
  std::vector<const Node*> roots_;
};

}  // namespace

Expectations read_expectations(const Node& source, const std::vector<plan::Scope>& scopes) {
  ExpectationReader reader(scopes);
  reader.read(source, "");
  return reader.finish();
}

}  // namespace conform::judge
