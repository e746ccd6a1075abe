#include "harness/judge/lineage/ancestry.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "harness/base/text.hpp"
#include "harness/evidence/call_pairing.hpp"

namespace conform::judge {
namespace {

using plan::Activity;

/// A holder is an activity whose span is known by its name: a node, a task or delegated work.
class Ancestry {
 public:
  Ancestry(const plan::Outline& outline, const protocol::SpanNames& names, const TraceTree& tree,
           const LeafSpans& leaves, LineageFindings& findings)
      : activities_(outline.activities), tree_(tree), leaves_(leaves), findings_(findings) {
    for (const Activity& activity : activities_) {
      std::string& name = span_names_.emplace_back();
      if (activity.kind == Activity::Kind::node && names.node) {
        name = span_name(*names.node, activity.name);
      } else if (activity.kind == Activity::Kind::task ||
                 activity.kind == Activity::Kind::delegation) {
        name = span_name(names.agent, activity.name);
      }
      if (!name.empty()) {
        holder_names_.insert(name);
      }
    }
  }

  void check() {
    for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
      if (leaves_[leaf] != nullptr && place(leaf)) {
        placed_.push_back(leaf);
      }
    }
    for (const std::size_t leaf : placed_) {
      check_twins(leaf);
      if (activities_[leaf].in_wrapper && !activities_[leaf].may_be_cut_short) {
        check_wrapper(leaf);
      }
    }
    for (const auto& [holder, spans] : outermost_) {
      check_holder(holder, spans);
    }
  }

 private:
  /// By lying below a span of the holder's name, a leaf says that the span is that holder's.
  struct Claim {
    std::size_t holder = 0;
    std::size_t leaf = 0;
  };

  [[nodiscard]] std::vector<std::size_t> holders_of(std::size_t leaf) const {
    std::vector<std::size_t> holders;
    for (std::size_t up = activities_[leaf].parent; up != 0; up = activities_[up].parent) {
      if (!span_names_[up].empty()) {
        holders.insert(holders.begin(), up);
      }
    }
    return holders;
  }

  [[nodiscard]] std::vector<const TreeNode*> named_ancestors(const TreeNode& span) const {
    std::vector<const TreeNode*> named = ancestors_of(span);
    std::erase_if(named, [&](const TreeNode* up) { return !holder_names_.contains(up->name); });
    return named;
  }

  /// Middleware may run inside or outside the span of the node that it wraps.
  [[nodiscard]] bool is_owed(std::size_t holder, std::size_t leaf) const {
    return activities_[holder].kind != Activity::Kind::delegation &&
           (!activities_[leaf].in_wrapper || activities_[leaf].parent != holder);
  }

  /// Gives each holder on the leaf's path the next ancestors of its name. There may be several, as
  /// when the span of an instance is named for its fan-out. Says whether the path fits.
  bool place(std::size_t leaf) {
    const std::vector<const TreeNode*> named = named_ancestors(*leaves_[leaf]);
    std::vector<std::pair<const TreeNode*, std::size_t>> taken;
    std::vector<std::string> wanted;
    bool fits = true;
    for (const std::size_t holder : holders_of(leaf)) {
      const std::size_t before = taken.size();
      while (taken.size() < named.size() && named[taken.size()]->name == span_names_[holder]) {
        taken.emplace_back(named[taken.size()], holder);
      }
      if (is_owed(holder, leaf)) {
        wanted.push_back(span_names_[holder]);
        fits = fits && taken.size() > before;
      }
    }
    if (!fits || taken.size() < named.size()) {
      report_ancestors(leaf, named, wanted);
      return false;
    }
    for (std::size_t index = 0; index < taken.size(); ++index) {
      const auto [span, holder] = taken[index];
      claims_[span].push_back({holder, leaf});
      if (is_owed(holder, leaf) && (index == 0 || taken[index - 1].second != holder)) {
        outermost_[holder].insert(span);
      }
    }
    return true;
  }

  void report_ancestors(std::size_t leaf, const std::vector<const TreeNode*>& named,
                        const std::vector<std::string>& wanted) {
    std::string account =
        std::format("{} is {}, and belongs under {}", phrase_for(activities_[leaf]),
                    place_below(ancestors_of(*leaves_[leaf])),
                    wanted.empty() ? "no other node" : join(wanted, " > "));
    if (std::ranges::none_of(tree_.nodes(), [&](const TreeNode& span) {
          return holder_names_.contains(span.name);
        })) {
      account += "; no span has such a name, so look at `span_names` in the adapter's greeting";
    }
    findings_.add("wrong_ancestors", activities_[leaf],
                  named.empty() ? "under none of them" : place_below(named), std::move(account));
  }

  [[nodiscard]] std::span<const Claim> claims_on(const TreeNode* span) const {
    const auto found = claims_.find(span);
    return found != claims_.end() ? std::span(found->second) : std::span<const Claim>();
  }

  /// Ancestry does not show which of two leaves has moved, so the later one is reported with the
  /// first that claims the span.
  void check_twins(std::size_t leaf) {
    const std::vector<const TreeNode*> ancestors = ancestors_of(*leaves_[leaf]);
    for (const TreeNode* span : std::views::reverse(ancestors)) {
      const std::span<const Claim> claims = claims_on(span);
      const auto own = std::ranges::find(claims, leaf, &Claim::leaf);
      if (own == claims.end()) {
        continue;
      }
      const Activity& holder = activities_[own->holder];
      const Activity& twin = activities_[claims.front().holder];
      if (holder.execution != twin.execution) {
        findings_.add("under_twin", activities_[leaf], std::format("a shared span {}", span->name),
                      std::format("{} and {} are under the same span {}, though they ran in {}",
                                  phrase_for(activities_[leaf]),
                                  phrase_for(activities_[claims.front().leaf]), span->name,
                                  holder.path == twin.path ? "two executions of " + holder.path
                                                           : holder.path + " and " + twin.path));
        return;
      }
    }
  }

  [[nodiscard]] bool lies_within(std::size_t inner, std::size_t outer) const {
    while (inner > outer) {
      inner = activities_[inner].parent;
    }
    return inner == outer;
  }

  /// An instance or branch owes no span, but one that holds only another's work is not its own.
  void check_wrapper(std::size_t leaf) {
    const std::size_t wrapped = activities_[leaf].parent;
    const std::size_t scope =
        activities_[wrapped].kind == Activity::Kind::lane ? wrapped : activities_[wrapped].parent;
    const auto is_own = [&](std::size_t other) { return lies_within(other, scope); };
    const std::vector<const TreeNode*> ancestors = ancestors_of(*leaves_[leaf]);
    std::vector<std::size_t> bodies = placed_;
    std::erase_if(bodies, [&](std::size_t other) { return activities_[other].in_wrapper; });
    if (activities_[scope].kind != Activity::Kind::lane || std::ranges::none_of(bodies, is_own)) {
      return;
    }
    for (const TreeNode* span : std::views::reverse(ancestors)) {
      std::vector<std::size_t> held = bodies;
      std::erase_if(held, [&](std::size_t other) { return !is_below(*leaves_[other], span); });
      if (std::ranges::any_of(held, is_own)) {
        return;
      }
      if (!held.empty()) {
        findings_.add("under_twin", activities_[leaf], std::format("another's span {}", span->name),
                      std::format("{} is under a span {} that holds {}, and nothing of {}",
                                  phrase_for(activities_[leaf]), span->name,
                                  phrase_for(activities_[held.front()]), activities_[scope].path));
        return;
      }
    }
  }

  static bool is_below(const TreeNode& span, const TreeNode* ancestor) {
    const TreeNode* up = span.parent;
    while (up != nullptr && up != ancestor && !up->on_cycle) {
      up = up->parent;
    }
    return up == ancestor;
  }

  /// The attempts of a node have a span each, or one for all, whose mark is then left open.
  void check_holder(std::size_t holder, const std::set<const TreeNode*>& spans) {
    const Activity& activity = activities_[holder];
    for (const TreeNode* span : spans) {
      const std::span<const Claim> claims = claims_on(span);
      const auto other =
          std::ranges::find_if(claims, [&](Claim by) { return by.holder != holder; });
      if (other == claims.end()) {
        continue;
      }
      if (activities_[other->holder].execution == activity.execution &&
          !activity.may_be_cut_short && has_span_apart(*span, activity) &&
          shared_by_attempts_.insert(span).second) {
        const Activity& leaf = activities_[std::ranges::find(claims, holder, &Claim::holder)->leaf];
        findings_.add(
            "under_twin", leaf, std::format("a shared span {}", span->name),
            std::format("{} and {} are under the same span {}, though they ran in two "
                        "attempts, and attempts have spans of their own",
                        phrase_for(leaf), phrase_for(activities_[other->leaf]), span->name));
      }
      if (!activity.fails || !activities_[claims.back().holder].fails) {
        return;
      }
    }
    findings_.check_mark(activity, std::ranges::any_of(spans, [](const TreeNode* span) {
                           return is_marked_failed(*span);
                         }));
  }

  /// Whether the node has another span, under the same holders. One that no leaf claims counts,
  /// unless a twin may have been cancelled before its first leaf.
  [[nodiscard]] bool has_span_apart(const TreeNode& span, const Activity& attempt) const {
    const bool all_have_leaves = std::ranges::none_of(activities_, [&](const Activity& other) {
      return other.may_be_cut_short && other.name == attempt.name;
    });
    return std::ranges::any_of(tree_.nodes(), [&](const TreeNode& other) {
      if (&other == &span || other.name != span.name ||
          named_ancestors(other) != named_ancestors(span)) {
        return false;
      }
      const std::span<const Claim> claims = claims_on(&other);
      return claims.empty() ? all_have_leaves
                            : activities_[claims[0].holder].execution == attempt.execution;
    });
  }

  const std::vector<Activity>& activities_;
  const TraceTree& tree_;
  const LeafSpans& leaves_;
  LineageFindings& findings_;
  /// By activity; empty for one that is no holder.
  std::vector<std::string> span_names_;
  std::set<std::string, std::less<>> holder_names_;
  /// The leaves whose ancestors have the right names.
  std::vector<std::size_t> placed_;
  /// In the order of the leaves.
  std::map<const TreeNode*, std::vector<Claim>> claims_;
  /// For each holder, the outermost span of its name above each of its leaves.
  std::map<std::size_t, std::set<const TreeNode*>> outermost_;
  /// Those that have been reported as such.
  std::set<const TreeNode*> shared_by_attempts_;
};

}  // namespace

void check_ancestry(const plan::Outline& outline, const protocol::SpanNames& names,
                    const TraceTree& tree, const LeafSpans& leaves, LineageFindings& findings) {
  Ancestry(outline, names, tree, leaves, findings).check();
}

}  // namespace conform::judge
