#include "harness/record/update.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <vector>

#include "harness/base/replace_file.hpp"
#include "harness/fixture/yaml.hpp"
#include "harness/fixture/yaml_edit.hpp"
#include "harness/judge/match/matcher.hpp"
#include "harness/record/payload_keys.hpp"
#include "harness/record/recorded_name.hpp"
#include "harness/record/recorded_trees.hpp"

namespace conform::record {
namespace {

using judge::Pattern;
using Kind = Pattern::Kind;

bool lists_entries(const Pattern& pattern) {
  return (pattern.kind == Kind::unordered || pattern.kind == Kind::includes) &&
         (!pattern.tree.empty() || pattern.key == "langfuse_traces");
}

/// Walks the patterns that do not hold, and notes the least change that makes each hold.
class Updater {
 public:
  Updater(const check::ExpectationFile& expectation, const Evidence& evidence)
      : expectations_(*expectation.prepared.expectations),
        view_(expectation.view_of(Evidence(evidence))),
        values_(expectation.prepared, view_),
        matcher_(expectations_, values_),
        recorded_(evidence, RecordedTrees::Ties::none) {}

  fixture::YamlEdits edits() && {
    for (const auto& [pattern, actions, prefix] : expectations_.assertions) {
      const judge::Observed block = values_.read(pattern, values_.enter(actions));
      for (const Pattern& part : pattern.parts) {
        const judge::Observed observed = values_.read(part, *block.value);
        if (observed.value == nullptr || matcher_.holds(part, observed)) {
          continue;
        }
        if (lists_entries(part)) {
          update_list(part, *observed.value);
        } else if (part.key == "langfuse_trace") {
          update_mapping(part, *observed.value, recorded_.fields_of(*observed.value));
        } else {
          update_payload_guards(part);
        }
      }
    }
    return std::move(edits_);
  }

 private:
  using Items = std::vector<const Json*>;

  bool holds_in(const Pattern& part, const Json& holder) {
    return matcher_.holds(part, values_.read(part, holder));
  }

  /// Those that a recording wrote in `spans_anywhere` and `log_records_absent`.
  void update_payload_guards(const Pattern& list) {
    const Json now = recorded_.absent_payloads();
    for (const fixture::Node& entry : list.node->children) {
      for (const fixture::Node& guard : entry.children) {
        for (const Json& fresh : member(now, list.key)) {
          const Json& keys = member(fresh, guard.key);
          if (AbsentPayloads::wrote(guard.peek_json()) && !keys.is_null() &&
              keys != guard.peek_json()) {
            edits_.replace(guard, keys);
          }
        }
      }
    }
  }

  /// How much of an entry holds for an item, from 0 to 1, and 1 more if its name does.
  double likeness(const Pattern& entry, const Json& item) {
    double held = 0;
    double all = 0;
    bool is_named = false;
    for (const Pattern& part : entry.parts) {
      const judge::Observed observed = values_.read(part, item);
      const bool has_members = part.kind == Kind::mapping && observed.value != nullptr;
      for (const Pattern& leaf : has_members ? std::span(part.parts) : std::span(&part, 1)) {
        const bool holds = holds_in(leaf, has_members ? *observed.value : item);
        held += holds ? 1 : 0;
        is_named = is_named || (holds && part.key == "name");
        ++all;
      }
    }
    return (is_named ? 1 : 0) + (held / std::max(all, 1.0));
  }

  /// Removes the item that is most like the entry from `spare`, with its twins, if it is like
  /// enough to be the same span.
  Items take_successors(const Pattern& entry, Items& spare) {
    constexpr double least_likeness = 0.6;
    const Json* best = nullptr;
    double best_likeness = least_likeness;
    for (const Json* item : spare) {
      if (const double found = likeness(entry, *item); found > best_likeness) {
        best = item;
        best_likeness = found;
      }
    }
    Items taken;
    std::erase_if(spare, [&](const Json* item) {
      const bool is_twin = best != nullptr && taken.size() < entry.most() &&
                           recorded_.number_of(*item) == recorded_.number_of(*best);
      return is_twin && (taken.push_back(item), true);
    });
    return taken;
  }

  void update_list(const Pattern& list, const Json& items) {
    const bool is_whole = list.kind == Kind::unordered;
    const judge::Pairing pairing = matcher_.pair(list, {&items}, false);
    std::vector<Items> taken(list.parts.size());
    Items spare;
    for (std::size_t item = 0; item < items.size(); ++item) {
      const std::size_t entry = pairing.entry_of[item];
      (entry == judge::unpaired ? spare : taken[entry]).push_back(&items[item]);
    }
    // An item that fits an entry is one more of it, and not another entry's successor.
    for (std::size_t index = 0; index < taken.size(); ++index) {
      std::erase_if(spare, [&](const Json* item) {
        return matcher_.holds(list.parts[index], {item}) &&
               (!is_whole || (taken[index].push_back(item), true));
      });
    }
    for (std::size_t index = 0; index < taken.size(); ++index) {
      const Pattern& entry = list.parts[index];
      if (taken[index].empty() && entry.multiplicity() > 0) {
        taken[index] = take_successors(entry, spare);
        if (!taken[index].empty()) {
          const Json& item = *taken[index].front();
          update_mapping(entry, item, recorded_.fields_of(item));
        }
      }
      if (is_whole) {
        update_count(entry, taken[index].size());
      }
    }
    if (is_whole) {
      for (Json& entry : recorded_.entries_of(spare)) {
        edits_.add_item(*list.node, std::move(entry));
      }
    }
  }

  void update_count(const Pattern& entry, std::size_t count) {
    const fixture::Node* written = entry.node->peek("count");
    if (count == entry.multiplicity() || (written != nullptr && written->is_map())) {
      return;
    }
    if (count == 0) {
      edits_.remove(*entry.node);
    } else if (written != nullptr) {
      edits_.replace(*written, count);
    } else {
      edits_.add_member(*entry.node, "count", count);
    }
  }

  /// `fresh` is what a recording would write in the mapping's place.
  void update_mapping(const Pattern& mapping, const Json& value, const Json& fresh) {
    for (const Pattern& part : mapping.parts) {
      const judge::Observed observed = values_.read(part, value);
      if (observed.fault != nullptr || matcher_.holds(part, observed)) {
        continue;
      }
      const bool is_gone = observed.value == nullptr || observed.value->is_null();
      if (is_gone) {
        edits_.remove(*part.node);
      } else if (lists_entries(part)) {
        update_list(part, *observed.value);
      } else if (part.kind == Kind::mapping && observed.value->is_object()) {
        update_mapping(part, *observed.value, member(fresh, part.key));
      } else {
        update_value(part, *observed.value, member(fresh, part.key));
      }
    }
  }

  void update_value(const Pattern& part, const Json& observed, const Json& fresh) {
    const fixture::Node& written = *part.node;
    const bool is_own_list =
        written.key.ends_with("_absent") && !AbsentPayloads::wrote(written.peek_json());
    if (spec::is_bounds(written) || is_own_list || part.kind == Kind::start_order) {
      return;
    }
    const bool is_literal = part.kind == Kind::equal && !written.is_null();
    if (is_literal && !observed.is_structured() && written.key != "name") {
      // A value that was pinned stays pinned, even where a recording would write a token.
      const std::string text(text_in(observed));
      edits_.replace(written, observed.is_string() ? Json(recorded_name(text, {text})) : observed);
    } else if (!fresh.is_null()) {
      edits_.replace(written, fresh);
    } else if (written.is_null() || part.kind == Kind::decoded) {
      edits_.remove(written);
    }
  }

  const judge::Expectations& expectations_;
  Json view_;
  judge::ObservedValues values_;
  judge::Matcher matcher_;
  RecordedTrees recorded_;
  fixture::YamlEdits edits_;
};

}  // namespace

std::size_t update_expectation(const std::string& path, const check::ExpectationFile& expectation,
                               const Evidence& evidence) {
  const fixture::YamlEdits edits = Updater(expectation, evidence).edits();
  if (edits.size() == 0) {
    return 0;
  }
  const std::optional<std::string> text = edits.applied_to(fixture::read_text(path));
  if (!text) {
    throw std::runtime_error(std::format(
        "{} was left as it is: --update cannot keep its layout, as when a change touches an anchor "
        "or text over several lines; edit it, or record it anew",
        path));
  }
  replace_file(path, *text);
  return edits.size();
}

}  // namespace conform::record
