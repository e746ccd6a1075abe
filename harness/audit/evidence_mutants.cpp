#include "harness/audit/evidence_mutants.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "harness/audit/damage.hpp"
#include "harness/base/regex.hpp"
#include "harness/judge/claims/linker.hpp"
#include "harness/judge/match/pattern.hpp"
#include "harness/mock/instance.hpp"
#include "harness/process/interruption.hpp"

namespace conform::audit {
namespace {

using fixture::Node;
using judge::Pattern;

/// Damage is tried this often for one assertion, which then counts as a survivor.
constexpr std::size_t most_attempts = 4000;

/// A block, such as `expected` or `invariants`, only groups assertions on the same evidence.
bool is_block(const Pattern& pattern) {
  const spec::Row* row = pattern.node->row;
  return pattern.kind == Pattern::Kind::mapping && row != nullptr && row->reads == "." &&
         pattern.node->type->shape != nullptr && pattern.node->type->shape->takes_claims;
}

bool switches_check_on(const Node& node) {
  return spec::match_of(node) == spec::Match::start_order;
}

void add_queries(const Pattern& pattern, std::vector<const Node*>& targets) {
  for (const Pattern& part : pattern.parts) {
    part.source.claim != nullptr ? targets.push_back(part.node) : add_queries(part, targets);
  }
}

/// Adds the words that a query or a row's `reads` uses for fields and values.
void add_code_words(std::string_view code, Hints& hints) {
  // A string with a space or a bracket is a message, whose quotes need not come in pairs.
  static const RE2 word(R"re("([^"\\\s()]+)"|\.([A-Za-z_]\w*)|\b(spans|events|observations)\b)re");
  for (std::string text, field, list; RE2::FindAndConsume(&code, word, &text, &field, &list);) {
    hints.words.insert(text + field + list);
  }
}

void add_hints(const Node& node, Hints& hints) {
  if (!node.key.empty()) {
    hints.words.emplace(spec::absent_keys_subject(node.key).value_or(node.key));
  }
  if (node.is_text()) {
    const std::string text = node.scalar.get<std::string>();
    const auto pattern = compile_pattern_token(text);
    hints.words.insert(pattern ? text_matching(pattern->pattern(), 0) : text);
  }
  if (node.row != nullptr) {
    const std::string& query = node.row->claim ? node.row->claim->query : node.row->argument;
    add_code_words("." + node.row->reads + " " + judge::linked_text(query), hints);
  }
  for (const Node& child : node.children) {
    add_hints(child, hints);
  }
}

class EvidenceMutator {
 public:
  EvidenceMutator(judge::PreparedCase prepared, Json view, const std::vector<const Node*>& absences,
                  Findings& findings)
      : alone_(std::move(prepared)),
        view_(std::move(view)),
        absences_(absences),
        findings_(findings) {}

  void run() {
    find_below(alone_.source->source, [&](const Node& node) {
      case_keys_.insert(node.key);
      return false;
    });
    const auto all = alone_.expectations;
    for (const judge::Assertion& assertion : all->assertions) {
      visit(assertion.pattern, assertion, all->token_uses);
    }
  }

 private:
  /// Each assertion is judged by itself, so that no other can take the credit for a kill.
  void visit(const Pattern& pattern, const judge::Assertion& assertion,
             const std::vector<std::size_t>& token_uses) {
    if (is_block(pattern)) {
      for (const Pattern& part : pattern.parts) {
        visit(part, assertion, token_uses);
      }
      return;
    }
    if (!visited_.insert(pattern.node).second) {
      return;
    }
    alone_.expectations = std::make_shared<judge::Expectations>(judge::Expectations{
        .assertions = {{pattern, assertion.actions}}, .token_uses = token_uses});
    std::vector<const Node*> inner;
    add_queries(pattern, inner);
    std::ranges::copy_if(absences_, std::back_inserter(inner), [&](const Node* absence) {
      return absence != pattern.node && find_below(*pattern.node, [&](const Node& node) {
                                          return &node == absence;
                                        }) != nullptr;
    });
    try_target(*pattern.node);
    for (const Node* target : inner) {
      try_target(*target);
    }
  }

  void try_target(const Node& target) {
    Hints hints{.case_keys = case_keys_,
                .refutation = target.row != nullptr ? target.row->refuted_by : Json()};
    hints.only_add = std::ranges::count(absences_, &target) > 0 && !switches_check_on(target);
    add_hints(target, hints);
    hints.items.push_back(target.peek_json());
    for (const Node& entry : target.children) {
      hints.items.push_back(entry.peek_json());
    }
    std::size_t attempts = 0;
    const bool ended =
        find_damage(view_, hints, [&] { return ++attempts > most_attempts || fails(target); });
    if (ended && attempts <= most_attempts) {
      ++findings_.damage_killed;
    } else {
      findings_.survivors.push_back(
          {target.position, (target.key.empty() ? "this entry" : "`" + target.key + "`") +
                                " holds however the evidence is damaged"});
    }
  }

  /// The target must have a mismatch at its own place in the file, which compares a value.
  [[nodiscard]] bool fails(const Node& target) const {
    if (interrupted()) {
      throw Interrupted{};
    }
    const auto refutes = [&](const Mismatch& mismatch) {
      return find_below(target,
                        [&](const Node& node) { return node.position == mismatch.position; }) !=
                 nullptr &&
             mismatch.kind != Mismatch::Kind::unanswered;
    };
    try {
      return !judge::assertions_hold(alone_, view_) &&
             std::ranges::any_of(judge::judge(alone_, view_).mismatches, refutes);
    } catch (const std::exception&) {
      return false;
    }
  }

  judge::PreparedCase alone_;
  Json view_;
  const std::vector<const Node*>& absences_;
  Findings& findings_;
  std::set<const Node*> visited_;
  std::set<std::string> case_keys_;
};

}  // namespace

void damage_evidence(const judge::PreparedCase& prepared, Json view,
                     const std::vector<const Node*>& absences, Findings& findings) {
  EvidenceMutator(prepared, std::move(view), absences, findings).run();
}

}  // namespace conform::audit
