#include "harness/judge/lineage/lineage.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>
#include <utility>

#include "harness/base/text.hpp"
#include "harness/evidence/call_pairing.hpp"
#include "harness/judge/lineage/ancestry.hpp"

namespace conform::judge {
namespace {

using plan::Activity;

/// A timer may fire a little early, and some SDKs cut times to whole milliseconds.
constexpr double width_slack_ms = 5;

class LineageJudge {
 public:
  LineageJudge(const plan::Outline& outline, const protocol::SpanNames& names,
               const Evidence& evidence)
      : outline_(outline),
        names_(names),
        evidence_(evidence),
        tree_(span_tree(evidence.actions)),
        leaves_(outline.activities.size()) {}

  std::vector<Mismatch> run() && {
    find_leaves();
    for (std::size_t index = 0; index < leaves_.size(); ++index) {
      if (leaves_[index] != nullptr) {
        check_leaf(outline_.activities[index], *leaves_[index]);
      }
    }
    check_one_trace();
    check_ancestry(outline_, names_, tree_, leaves_, findings_);
    if (!tree_.roots().empty() && !whole().fails) {
      findings_.check_mark(whole(), is_marked_failed(*tree_.roots().front()));
    }
    check_open_spans();
    return std::move(findings_.mismatches);
  }

 private:
  using Spans = std::vector<const TreeNode*>;

  [[nodiscard]] const Activity& whole() const { return outline_.activities.front(); }

  /// A span that is no leaf and no node, as the subject of a finding.
  [[nodiscard]] Activity other_span(std::string_view name) const {
    return {.kind = Activity::Kind::lane, .path = std::string(name), .position = whole().position};
  }

  void find_leaves() {
    std::map<std::size_t, Spans> by_reply;
    for (const PairedCall& paired : pair_calls(evidence_.actions, tree_).calls) {
      if (paired.exchange->reply_index) {
        by_reply[*paired.exchange->reply_index] = paired.retried ? Spans() : paired.spans;
      }
    }
    for (std::size_t index = 0; index < leaves_.size(); ++index) {
      const Activity& leaf = outline_.activities[index];
      if (leaf.kind != Activity::Kind::call) {
        leaves_[index] = leaf.is_leaf() ? only_span(leaf, named_spans(leaf)) : nullptr;
      } else if (const auto served = by_reply.find(leaf.reply); served != by_reply.end()) {
        leaves_[index] = only_span(leaf, served->second);
      } else if (!leaf.may_be_cut_short) {
        findings_.add("not_made", leaf, "no request", phrase_for(leaf) + " never reached the mock");
      }
    }
  }

  /// Where all tools' spans have one name, some attribute says which tool it is.
  [[nodiscard]] Spans named_spans(const Activity& leaf) const {
    const bool is_tool = leaf.kind == Activity::Kind::tool;
    const std::string name = is_tool ? span_name(names_.tool, leaf.name) : leaf.path;
    const bool by_attribute = is_tool && name == names_.tool;
    Spans spans;
    for (const TreeNode& span : tree_.nodes()) {
      if (span.name == name &&
          (!by_attribute || std::ranges::count(span.attributes(), Json(leaf.name)) > 0)) {
        spans.push_back(&span);
      }
    }
    return spans;
  }

  const TreeNode* only_span(const Activity& leaf, const Spans& spans) {
    if (spans.size() > 1 || (spans.empty() && !leaf.may_be_cut_short)) {
      const std::string count = spans.empty() ? "no span" : counted(spans.size(), "span");
      std::string account = std::format("{} has {}", phrase_for(leaf), count);
      if (leaf.kind == Activity::Kind::tool) {
        account += " called " + span_name(names_.tool, leaf.name);
      } else if (leaf.kind == Activity::Kind::user_span) {
        account =
            std::format("{} was exported {}", phrase_for(leaf), counted(spans.size(), "time"));
      }
      findings_.add("span_count", leaf, count, std::move(account));
    }
    return spans.empty() ? nullptr : spans.front();
  }

  /// The mark of a user's span is the user's own doing.
  void check_leaf(const Activity& leaf, const TreeNode& span) {
    if (leaf.kind != Activity::Kind::user_span) {
      findings_.check_mark(leaf, is_marked_failed(span));
    }
    const TreeNode* previous = leaf.previous_call ? leaves_[*leaf.previous_call] : nullptr;
    // A tool may lie within the span of the iteration that asked for it.
    const bool is_tool = leaf.kind == Activity::Kind::tool;
    if (previous != nullptr &&
        span.start + span_clock_slack < (is_tool ? previous->start : previous->end)) {
      findings_.add("out_of_order", leaf, "an earlier start",
                    std::format("the span of {} starts before that of {} {}", phrase_for(leaf),
                                phrase_for(outline_.activities[leaf.previous_call.value_or(0)]),
                                is_tool ? "starts" : "ends"));
    }
    if (is_tool) {
      check_width(leaf, span);
    }
  }

  void check_width(const Activity& tool, const TreeNode& span) {
    const double width = milliseconds_since(span.start, span.end);
    if (width + width_slack_ms < tool.duration_ms) {
      findings_.add("wrong_width", tool, "a narrower span",
                    std::format("{} takes {} ms, and its span {:.1f} ms", phrase_for(tool),
                                tool.duration_ms, width));
    }
    for (std::size_t index = 0; index < leaves_.size(); ++index) {
      const Activity& next = outline_.activities[index];
      if (next.kind == Activity::Kind::call && next.previous_call == tool.previous_call &&
          leaves_[index] != nullptr && span.end > leaves_[index]->start + span_clock_slack) {
        findings_.add("wrong_width", tool, "a wider span",
                      std::format("the span of {} ends after that of {} starts", phrase_for(tool),
                                  phrase_for(next)));
      }
    }
  }

  /// The run's trace is that of the root which starts first. A leaf in another is reported for that
  /// alone.
  void check_one_trace() {
    if (tree_.roots().empty()) {
      return;
    }
    const std::string_view trace = tree_.roots().front()->trace_id;
    std::set<std::string_view> reported{trace};
    for (std::size_t index = 0; index < leaves_.size(); ++index) {
      if (leaves_[index] != nullptr && leaves_[index]->trace_id != trace) {
        const TreeNode& span = *std::exchange(leaves_[index], nullptr);
        reported.insert(span.trace_id);
        report_other_trace(outline_.activities[index], span);
      }
    }
    for (const TreeNode* root : tree_.roots()) {
      if (reported.insert(root->trace_id).second) {
        report_other_trace(other_span(root->name), *root);
      }
    }
  }

  void report_other_trace(const Activity& subject, const TreeNode& span) {
    const Spans ancestors = ancestors_of(span);
    findings_.add("other_trace", subject, "another trace",
                  std::format("{} is not in the trace of the run: it is {}", phrase_for(subject),
                              ancestors.empty() ? "the root of a trace of its own"
                                                : place_below(ancestors) + " in another"));
  }

  void check_open_spans() {
    for (const ActionEvidence& action : evidence_.actions) {
      for (const Json& name : member(action.result, "open_spans")) {
        const Activity span = other_span(text_in(name));
        findings_.add("left_open", span, "no end", phrase_for(span) + " started and never ended");
      }
    }
  }

  const plan::Outline& outline_;
  const protocol::SpanNames& names_;
  const Evidence& evidence_;
  const TraceTree tree_;
  LeafSpans leaves_;
  LineageFindings findings_;
};

}  // namespace

std::vector<Mismatch> judge_lineage(const plan::Outline& outline, const protocol::SpanNames& names,
                                    const Evidence& evidence) {
  return LineageJudge(outline, names, evidence).run();
}

}  // namespace conform::judge
