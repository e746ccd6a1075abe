#include "harness/audit/value_mutants.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "harness/audit/witnesses.hpp"
#include "harness/judge/match/expectations.hpp"
#include "harness/judge/match/predicates.hpp"
#include "harness/process/interruption.hpp"

namespace conform::audit {
namespace {

using fixture::Node;
using spec::Match;
using spec::match_of;

/// Up to this many written values, the whole case is judged for each change, which tests the judge
/// too. That work grows with the square of their number.
constexpr std::size_t most_values_judged_in_full = 200;

/// Far beyond any count, size or duration in evidence.
constexpr std::int64_t far = 1'000'000'000'000;

bool names_what_is_absent(const Node& node) {
  const Match match = match_of(node);
  const bool forbids = node.row != nullptr && node.row->claim && node.row->claim->absence &&
                       !node.scalar.is_boolean();
  return forbids || spec::absent_keys_subject(node.key) || match == Match::absent ||
         match == Match::no_item ||
         (node.row != nullptr && node.row->comparison == "never_exported") ||
         (node.is_list() && node.type != nullptr && node.type->name == "none");
}

/// An entry such as `{event_type: X, count: 0}`, whose other keys say what there is none of.
bool counts_none(const Node& node) {
  return std::ranges::any_of(node.children, [](const Node& child) {
    return match_of(child) == Match::count && child.scalar == 0;
  });
}

/// A value that is compared for equality has one mutant, the nearest other value. One that a
/// comparison interprets, such as a bound, is pushed far in either direction as well.
std::vector<Json> other_values(const Json& value, bool interpreted) {
  if (value.is_boolean()) {
    return {Json(!value.get<bool>())};
  }
  if (value.is_string() && !judge::is_binding_token(value.get<std::string>())) {
    return {Json(value.get<std::string>() + "~")};
  }
  if (!value.is_number()) {
    return {Json("~")};
  }
  std::vector<Json> values;
  values.push_back(value.is_number_float() ? Json(value.get<double>() + 0.5)
                                           : Json(value.get<std::int64_t>() + 1));
  if (interpreted) {
    values.insert(values.end(), {Json(0), Json(far), Json(-far)});
  }
  return values;
}

class ValueMutator {
 public:
  ValueMutator(judge::PreparedCase prepared, const Json& view, Findings& findings)
      : mutant_(std::move(prepared)), view_(view), findings_(findings) {}

  std::vector<const Node*> run() {
    if (mutant_.expectations->written > most_values_judged_in_full) {
      witnesses_.emplace(mutant_, view_);
    }
    visit_inputs(mutant_.source->source);
    return std::move(absences_);
  }

 private:
  struct Place {
    bool interpreted = false;
    bool parameter = false;
  };

  void visit_inputs(Node& holder) {
    for (Node& child : holder.children) {
      spec::is_assertion(child) ? visit(child, {}) : visit_inputs(child);
    }
  }

  void visit(Node& node, Place place) {
    if (node.row != nullptr && node.row->claim && node.row->claim->query.empty()) {
      return;
    }
    const Match match = match_of(node);
    constexpr std::array by_equality{Match::by_type, Match::json,       Match::any_item,
                                     Match::no_item, Match::every_item, Match::only_item};
    place.interpreted = place.interpreted || std::ranges::count(by_equality, match) == 0;
    place.interpreted = place.interpreted || spec::is_bounds(node);
    // Among the items of an existence list, the nearest other value may be another item's.
    place.interpreted = place.interpreted || (node.type != nullptr && node.type->name == "some");
    place.parameter = place.parameter || match == Match::parameter;
    if (is_inferred(node)) {
      ++findings_.inferred;
    } else if (names_what_is_absent(node) || counts_none(node) || match == Match::start_order) {
      ++findings_.equivalent;
      if (witnesses_ && !node.children.empty() && witnesses_->refute_absence(node)) {
        ++findings_.damage_killed;
      } else if (node.is_scalar() ? node.scalar != false : !node.children.empty()) {
        absences_.push_back(&node);
      }
    } else if (node.is_scalar()) {
      record(node, place, change_scalar(node, place.interpreted),
             "changing " + shown(&node.scalar));
    } else if (node.children.empty() || match == Match::one_of) {
      record(node, place, change_collection(node), "changing its entries");
    } else {
      for (Node& child : node.children) {
        visit(child, place);
      }
    }
  }

  [[nodiscard]] bool is_inferred(const Node& node) const {
    return std::ranges::any_of(mutant_.lowered.inferences, [&](const plan::Inference& inference) {
      return inference.from == &node && inference.rule->kind == plan::Inferred::bound_model;
    });
  }

  void record(const Node& node, Place place, bool killed, const std::string& change) {
    if (killed) {
      ++findings_.values_killed;
    } else if (place.parameter) {
      ++findings_.equivalent;
    } else {
      findings_.survivors.push_back(
          {node.position,
           (node.key.empty() ? "" : "`" + node.key + "`: ") + change + " does not fail the case"});
    }
  }

  bool change_scalar(Node& node, bool interpreted) {
    const Json written = node.scalar;
    const bool killed =
        std::ranges::any_of(other_values(written, interpreted), [&](const Json& other) {
          node.scalar = other;
          return (witnesses_ && witnesses_->refute(node, other)) || fails();
        });
    node.scalar = written;
    return killed;
  }

  /// Puts one entry that nothing matches in place of those written.
  bool change_collection(Node& node) {
    static const spec::Row any_key{.type = {.name = "named"}};
    const Node stranger{.key = node.is_map() ? "~" : "",
                        .scalar = "~",
                        .position = node.position,
                        .row = node.is_map() ? &any_key : nullptr,
                        .type = &any_key.type};
    std::vector<Node> written = std::exchange(node.children, {stranger});
    const bool killed = (witnesses_ && witnesses_->refute(node, node.peek_json())) || fails();
    node.children = std::move(written);
    return killed;
  }

  /// A mutant that is refused, or on which the judge gives up, is an error and so no kill.
  bool fails() {
    if (interrupted()) {
      throw Interrupted{};
    }
    try {
      mutant_.expectations = std::make_shared<judge::Expectations>(
          judge::read_expectations(mutant_.source->source, mutant_.lowered.scopes));
      return !judge::assertions_hold(mutant_, view_);
    } catch (const std::exception&) {
      return false;
    }
  }

  judge::PreparedCase mutant_;
  const Json& view_;
  Findings& findings_;
  std::optional<Witnesses> witnesses_;
  std::vector<const Node*> absences_;
};

}  // namespace

std::vector<const Node*> mutate_values(const judge::PreparedCase& prepared, const Json& view,
                                       Findings& findings) {
  return ValueMutator(prepared, view, findings).run();
}

}  // namespace conform::audit
