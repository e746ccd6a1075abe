// The rule on keys and passwords that leave in telemetry. It says where one is, and never quotes
// it.

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <utility>

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "harness/base/command_keys.hpp"
#include "harness/judge/rules/key_runs.hpp"
#include "harness/judge/rules/rule.hpp"
#include "harness/judge/rules/rules.hpp"

namespace conform::judge {
namespace {

std::string credential_part(std::string_view name) {
  return text_member(fault_table("credentials"), name);
}

bool is_placeholder(std::string_view value) {
  static const RE2 placeholder(credential_part("placeholder"), RE2::Latin1);
  return RE2::PartialMatch(value, placeholder);
}

/// A key is long and random. A word, or the name of a variable, is not.
bool looks_like_key(std::string_view value) {
  static const RE2 made_up("^conform-made-up-");
  static const RE2 long_run(R"([A-Za-z0-9+/]{12,}|[\w-]{24,})", RE2::Latin1);
  static const RE2 mixed(R"([A-Za-z]\d|\d[A-Za-z]|[A-Z][a-z]?[A-Z]+[a-z]{1,2}[A-Z])", RE2::Latin1);
  return RE2::PartialMatch(value, made_up) ||
         (RE2::PartialMatch(value, long_run) && RE2::PartialMatch(value, mixed) &&
          !is_placeholder(value));
}

/// The first credential in the text, or nothing.
std::string_view credential_in(std::string_view text) {
  static const RE2 forms(
      std::format(
          R"re({}\\*["']?\s*[:=]\s*\\*["']?(?:(?i:bearer|basic|token) )?([\w.~+/=*-]{{12,}})|{})re",
          credential_part("name"), credential_part("forms")),
      RE2::Latin1);
  // A search without groups is many times faster, and nearly every text has nothing.
  const auto has_form = [](std::string_view part) { return RE2::PartialMatch(part, forms); };
  if (text.size() < shortest_credential || !any_part_near_key(text, has_form)) {
    return {};
  }
  std::string_view named;
  std::string_view marked;
  std::string_view prefixed;
  std::string_view password;
  while (RE2::FindAndConsume(&text, forms, &named, &marked, &prefixed, &password)) {
    const std::string_view found = std::max({named, marked, prefixed, password});
    if (password.empty() ? looks_like_key(found) : !is_placeholder(found)) {
      return found;
    }
  }
  return {};
}

bool is_credential_attribute(std::string_view key, std::string_view text) {
  static const RE2 name(credential_part("name") + "$", RE2::Latin1);
  static const RE2 word(R"((?:\w+ )?[\w.~+/=-]{12,})", RE2::Latin1);
  return ends_like_key(text) && RE2::PartialMatch(key, name) && RE2::FullMatch(text, word) &&
         looks_like_key(text);
}

/// Is told where a credential is, and its text.
using OnCredential = std::function<void(const std::string& place, std::string_view credential)>;

/// Takes the text up to the end of its first credential, and returns that. Empty if it has none.
std::string_view take_credential(std::string_view& text) {
  const std::string_view found = credential_in(text);
  if (!found.empty()) {
    text.remove_prefix(static_cast<std::size_t>(found.data() - text.data()) + found.size());
  }
  return found;
}

void add_credentials(std::string_view text, std::vector<std::string_view>& found) {
  for (std::string_view one; !(one = take_credential(text)).empty();) {
    found.push_back(one);
  }
}

/// `key` is the name that the value, or the list that holds it, is stored under.
void add_credentials(std::string_view key, const Json& value,
                     std::vector<std::string_view>& found) {
  if (value.is_structured()) {
    for (auto item = value.begin(); item != value.end(); ++item) {
      add_credentials(value.is_object() ? std::string_view(item.key()) : key, *item, found);
    }
  } else if (const std::string_view text = text_in(value); text.size() >= shortest_credential) {
    add_credentials(text, found);
    if (is_credential_attribute(key, text)) {
      found.push_back(text.substr(text.find(' ') + 1));
    }
  }
}

void find_credentials(const TreeNode& span, const OnCredential& on_credential) {
  std::vector<std::string_view> found;
  const auto tell = [&](std::string_view whose, std::string_view part) {
    for (const std::string_view one : std::exchange(found, {})) {
      on_credential(std::format("a credential in {}{}", whose, part), one);
    }
  };
  const auto search = [&](const Json& members, std::string_view whose) {
    for (const auto& [key, value] : members_of(members)) {
      add_credentials(key, value, found);
      tell(whose, key);
    }
  };
  add_credentials(span.name, found);
  tell("its ", "name");
  if (span.span == nullptr) {
    search(span.observation->fields, "its ");
    return;
  }
  search(span.attributes(), "");
  // The spans of one process share their resource, so it is searched only at their top.
  if (span.parent == nullptr || span.has_remote_parent()) {
    search(span.span->origin->resource, "its resource's ");
  }
  for (const SpanEvent& event : span.span->events) {
    search(event.attributes, "an event's ");
  }
  add_credentials(span.span->status_description, found);
  tell("its ", "status");
}

std::optional<Breach> credential(const TreeNode& span) {
  std::set<std::string> places;
  find_credentials(span, [&](const std::string& place, std::string_view) { places.insert(place); });
  return breach_of_all(places);
}

/// Is also told the trace that the place belongs to, if any.
using OnCredentialOfTrace =
    std::function<void(std::string_view trace_id, std::string place, std::string_view credential)>;

/// Searches Langfuse's traces, or else the log records.
void find_credentials_beside_spans(const Evidence& evidence, bool in_langfuse,
                                   const OnCredentialOfTrace& on_credential) {
  const auto search = [&](std::string_view trace_id, std::string_view whose, std::string_view key,
                          const Json& value) {
    std::vector<std::string_view> found;
    add_credentials(key, value, found);
    for (const std::string_view one : found) {
      on_credential(trace_id, std::format("a credential in {} {}", whose, key), one);
    }
  };
  for (const ActionEvidence& action : evidence.actions) {
    if (in_langfuse) {
      for (const Trace& trace : action.traffic.langfuse.traces) {
        for (const auto& [key, value] : members_of(trace.fields)) {
          search(trace.id, "its trace's", key, value);
        }
      }
      continue;
    }
    for (const LogRecord& log : action.traffic.logs) {
      search(log.trace_id, "a log record's", "body", log.body);
      for (const auto& [key, value] : members_of(log.attributes)) {
        search(log.trace_id, "a log record's", key, value);
      }
    }
  }
}

/// A credential beside the spans is charged to the top of its trace, or else to the earliest top.
Offences credentials_beside_spans(const Subjects& subjects) {
  const bool in_langfuse = subjects.nodes.front()->observation != nullptr;
  std::map<std::string_view, std::set<std::string>> places;
  find_credentials_beside_spans(
      subjects.evidence, in_langfuse,
      [&](std::string_view trace_id, std::string place, std::string_view) {
        places[trace_id].insert(std::move(place));
      });
  if (places.empty()) {
    return {};
  }
  std::vector<const TreeNode*> nodes = subjects.nodes;
  std::ranges::stable_sort(nodes, {}, [](const TreeNode* node) {
    return std::pair(node->parent != nullptr, node->start);
  });
  Offences offences;
  const auto charge = [&](const TreeNode* node, const std::set<std::string>& faults) {
    if (std::optional<Breach> breach = breach_of_all(faults)) {
      offences.push_back({node, std::move(*breach)});
    }
  };
  for (const TreeNode* node : nodes) {
    if (const auto held = places.extract(node->trace_id)) {
      charge(node, held.mapped());
    }
  }
  std::set<std::string> elsewhere;
  for (auto& [trace_id, faults] : places) {
    elsewhere.merge(faults);
  }
  charge(nodes.front(), elsewhere);
  return offences;
}

constexpr std::array rules_on_credentials{
    Rule{"genai", "credential", "no key or password",
         "A key, token or password in an attribute, an event or a URL.", credential,
         credentials_beside_spans},
};

}  // namespace

std::string without_credentials(std::string_view text) {
  std::string shown;
  for (std::string_view rest = text, found; !(found = take_credential(rest)).empty(); text = rest) {
    shown.append(text.begin(), found.begin()).append(hidden_key);
  }
  return shown.append(text);
}

std::function<std::string(std::string)> hider_of_credentials(const EvidenceTrees& trees) {
  std::map<std::string, std::string_view> replacements;
  const auto search = [&](const TraceTree& tree) {
    for (const TreeNode& node : tree.nodes()) {
      find_credentials(node, [&](const std::string&, std::string_view credential) {
        replacements.emplace(credential, hidden_key);
      });
    }
  };
  search(trees.spans);
  search(trees.observations);
  for (const bool in_langfuse : {false, true}) {
    find_credentials_beside_spans(
        trees.evidence, in_langfuse,
        [&](std::string_view, const std::string&, std::string_view credential) {
          replacements.emplace(credential, hidden_key);
        });
  }
  return [replacements = std::move(replacements)](const std::string& text) {
    return absl::StrReplaceAll(text, replacements);
  };
}

std::span<const Rule> credential_rules() {
  return rules_on_credentials;
}

}  // namespace conform::judge
