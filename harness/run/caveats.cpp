#include "harness/run/caveats.hpp"

#include <algorithm>
#include <format>

#include "harness/base/text.hpp"
#include "harness/evidence/unused_replies.hpp"
#include "harness/plan/portable/outline.hpp"

namespace conform::run {

void Caveats::add(const judge::PreparedCase& prepared, const Execution& execution,
                  const protocol::Description& adapter) {
  if (execution.result.verdict != Verdict::pass || !execution.evidence) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  // The lineage rules say which of a portable case's calls must be made.
  if (const auto& outline = prepared.lowered.outline) {
    if (!adapter.span_names.node &&
        std::ranges::count(outline->activities, plan::Activity::Kind::node, &plan::Activity::kind) >
            0) {
      ++without_ancestry_;
    }
  } else if (const auto lines = unused_replies(prepared.lowered.mocks, *execution.evidence);
             !lines.empty()) {
    with_unused_replies_.insert(std::format("{} (line {})", execution.result.id(), lines.front()));
  }
}

std::vector<std::string> Caveats::notes() const {
  constexpr std::size_t longest_list = 300;
  std::vector<std::string> notes;
  if (without_ancestry_ > 0) {
    notes.push_back(std::format(
        "{} passed with no check of ancestry, since the adapter says that nodes have no spans "
        "(`span_names.node` is null). A call under the wrong node or its twin would not be "
        "noticed.",
        counted(without_ancestry_, "portable case")));
  }
  if (!with_unused_replies_.empty()) {
    const std::vector<std::string> cases(with_unused_replies_.begin(), with_unused_replies_.end());
    notes.push_back(std::format("{} passed with a scripted reply that no request took: {}.",
                                counted(cases.size(), "case"),
                                abridged(join(cases, ", "), longest_list)));
  }
  return notes;
}

}  // namespace conform::run
