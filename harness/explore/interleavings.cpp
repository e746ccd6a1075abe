#include "harness/explore/interleavings.hpp"

#include <algorithm>
#include <format>
#include <iterator>
#include <set>

#include "harness/base/text.hpp"
#include "harness/explore/placements.hpp"

namespace conform::explore {
namespace {

/// Each span and observation, as the labels on the way down to it from the name of its list. Two
/// runs are compared as sets of these: unlike a fixture's entries, they need no pairing.
using Ancestry = std::vector<std::string>;
using Outline = std::multiset<Ancestry>;

/// A span's attribute, or the same fact in an observation's metadata.
const Json& lineage_fact(const TreeNode& item, std::string_view attribute,
                         std::string_view metadata) {
  return item.span != nullptr ? item.attribute(attribute)
                              : member(item.field("metadata"), metadata);
}

std::string outline_label(const TreeNode& item) {
  const Json& instance = lineage_fact(item, "openarmature.node.fan_out_index", "fan_out_index");
  const Json& attempt = lineage_fact(item, "openarmature.node.attempt_index", "attempt_index");
  return std::string(item.name.empty() ? text_in(item.field("type")) : item.name) +
         (instance.is_null() ? "" : "[" + json_text(instance) + "]") +
         (attempt.is_number() && attempt != 0 ? " attempt " + json_text(attempt) : "");
}

/// A failure cancels the other instances or branches wherever they have got to.
bool cancels_its_children(const TreeNode& item) {
  return item.failed() &&
         (lineage_fact(item, "openarmature.fan_out.item_count", "fan_out_item_count") > 1 ||
          lineage_fact(item, "openarmature.parallel_branches.branch_count",
                       "parallel_branches_branch_count") > 1);
}

void add_to_outline(const std::vector<const TreeNode*>& siblings, Ancestry& above,
                    Outline& outline) {
  if (above.size() > max_json_depth) {
    throw std::runtime_error(std::format("a tree deeper than the limit of {}", max_json_depth));
  }
  for (const TreeNode* item : siblings) {
    above.push_back(outline_label(*item));
    outline.insert(above);
    if (!cancels_its_children(*item)) {
      add_to_outline(item->children, above, outline);
    }
    above.pop_back();
  }
}

Outline outline_of(const run::Execution& execution) {
  Outline outline;
  const auto actions = execution.evidence ? std::span(execution.evidence->actions)
                                          : std::span<const ActionEvidence>();
  for (std::size_t index = 0; index < actions.size(); ++index) {
    const auto add = [&](const std::string& list, const TraceTree& tree) {
      Ancestry top{actions.size() > 1 ? std::format("call {}/{}", index + 1, list) : list};
      add_to_outline(tree.roots(), top, outline);
    };
    add("spans", span_tree(actions.subspan(index, 1)));
    add("observations", observation_tree(actions.subspan(index, 1)));
  }
  return outline;
}

/// What only the first outline has, without what lies below any of that.
std::vector<Ancestry> only_in(const Outline& first, const Outline& second) {
  std::vector<Ancestry> surplus;
  std::ranges::set_difference(first, second, std::back_inserter(surplus));
  const Outline all(surplus.begin(), surplus.end());
  std::erase_if(surplus,
                [&](const Ancestry& item) { return all.contains({item.begin(), item.end() - 1}); });
  return surplus;
}

Side place_of(const Ancestry& item) {
  return {item.size() > 2 ? Side::Form::under : Side::Form::top,
          {},
          join({item.begin() + 1, item.end() - 1}, "/")};
}

/// Adds to the result each difference from the case as written that it does not have yet.
void note_differences(const Outline& written, run::Execution placed, const std::string& placement,
                      CaseResult& result) {
  const auto note = [&](const Ancestry& item, const Side& expected, const Side& observed) {
    const Path path{"interleavings", join(item, "/")};
    if (std::ranges::any_of(result.findings, [&](const Finding& known) {
          return text_of(known.mismatch.path) == text_of(path) &&
                 text_of(known.mismatch.observed) == text_of(observed);
        })) {
      return;
    }
    const std::string account =
        std::format("the tree depends on the schedule: {} is {} as written, but {} with {}",
                    item.back(), text_of(expected), text_of(observed), placement);
    result.findings.push_back(
        {{path, expected, observed, account, result.position, Mismatch::Kind::schedule}});
  };
  const Outline other = outline_of(placed);
  std::vector<Ancestry> gained = only_in(other, written);
  for (const Ancestry& lost : only_in(written, other)) {
    const auto moved = std::ranges::find_if(gained, [&](const Ancestry& item) {
      return item.front() == lost.front() && item.back() == lost.back();
    });
    note(lost, place_of(lost), moved != gained.end() ? place_of(*moved) : Side());
    if (moved != gained.end()) {
      gained.erase(moved);
    }
  }
  for (const Ancestry& item : gained) {
    note(item, {}, place_of(item));
  }
  if (result.verdict == Verdict::pass && !result.findings.empty()) {
    result.trees = std::move(placed.result.trees);
    result.conclude(Verdict::fail);
  }
}

bool was_judged(const CaseResult& result) {
  return result.verdict == Verdict::pass || result.verdict == Verdict::fail;
}

}  // namespace

run::Execution Interleavings::execute(const judge::PreparedCase& prepared,
                                      const protocol::Description& adapter,
                                      const run::Executor& execute_once) {
  run::Execution execution = execute_once(prepared);
  CaseResult& result = execution.result;
  const Outline written = outline_of(execution);
  const Placements placements(prepared.lowered.plan, adapter);
  if (!was_judged(result) || written.empty() || placements.total() == 0) {
    if (result.verdict == Verdict::pass) {
      result.conclude(Verdict::skipped, {},
                      written.empty() ? "it passes as written, but has no spans or observations "
                                        "for --interleavings to compare"
                                      : "it passes as written, but has no place for a yield");
    }
    return execution;
  }
  std::size_t placed = 0;
  judge::PreparedCase changed = prepared;
  for (const Placements::Choice& choice : placements.choices(most_placements_)) {
    changed.lowered.plan = placements.plan_with(choice);
    run::Execution rerun = execute_once(changed);
    ++placed;
    result.seconds += rerun.result.seconds;
    if (!was_judged(rerun.result)) {
      result.conclude(
          Verdict::error, rerun.result.category,
          std::format("with {}: {}", placements.describe(choice), rerun.result.message));
      result.standard_error = std::move(rerun.result.standard_error);
      break;
    }
    note_differences(written, std::move(rerun), placements.describe(choice), result);
  }
  if (result.verdict == Verdict::pass) {
    result.message = std::format("the tree is the same under {} of {:.12g} placements", placed,
                                 placements.total());
  }
  ++cases_;
  placements_ += placed;
  sampled_cases_ += placements.total() > static_cast<double>(most_placements_) ? 1 : 0;
  return execution;
}

void Interleavings::sum_up(RunResults& results) const {
  // A shard may well have no such case, where the whole run has.
  if (cases_ == 0 && count_verdicts(results.cases).failing() == 0 && !results.shard) {
    throw std::runtime_error(
        "--interleavings compared nothing: no selected case ran a graph and gave spans or "
        "Langfuse observations; assert on one of them, or add `otel_observer: {}`");
  }
  const std::string sampled =
      std::format("; {} had more than {}, and ran only that many (--max-placements)",
                  sampled_cases_.load(), most_placements_);
  results.notes.push_back(std::format("Ran {} of yields and delays in {}{}.",
                                      counted(placements_, "placement"), counted(cases_, "case"),
                                      sampled_cases_ > 0 ? sampled : ""));
}

}  // namespace conform::explore
