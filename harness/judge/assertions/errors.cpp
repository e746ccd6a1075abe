#include <algorithm>

#include "harness/judge/assertions/assertions.hpp"

namespace conform::judge {
namespace {

using CauseChain = std::vector<const Json*>;

CauseChain links_of(const Json& error) {
  CauseChain links;
  for (const Json* link = &error; link->is_object(); link = &member(*link, "cause")) {
    links.push_back(link);
  }
  return links;
}

bool is_carrier(const Json* link) {
  const std::string category = text_member(*link, "category");
  return category == "node_exception" || category == "parallel_branches_branch_failed";
}

/// The link that speaks for the chain: the outermost that is no carrier and has a category, else
/// the outermost that is no carrier, else the outermost.
const Json& telling_link(const CauseChain& links) {
  auto found = std::ranges::find_if(links, [](const Json* link) {
    return !is_carrier(link) && !text_member(*link, "category").empty();
  });
  if (found == links.end()) {
    found = std::ranges::find_if_not(links, is_carrier);
  }
  return found == links.end() ? *links.front() : **found;
}

Json outermost_field(const CauseChain& links, std::string_view field) {
  for (const Json* link : links) {
    if (!member(*link, field).is_null()) {
      return member(*link, field);
    }
  }
  return nullptr;
}

bool is_subgraph_node(const Json& plan, const Json& name) {
  return std::ranges::any_of(member(plan, "graphs"), [&name](const Json& graph) {
    return std::ranges::any_of(member(graph, "nodes"), [&name](const Json& node) {
      return member(node, "name") == name && node.contains("subgraph");
    });
  });
}

Json raising_node(const CauseChain& links, const Json& plan) {
  Json name;
  for (const Json* link : links) {
    if (member(*link, "node_name").is_null()) {
      continue;
    }
    name = member(*link, "node_name");
    if (!is_carrier(link) || !is_subgraph_node(plan, name)) {
      break;
    }
  }
  return name;
}

/// The fields of the telling link, and those that only a carrier around it has.
Json exposed_fields(const CauseChain& links) {
  const Json& telling = telling_link(links);
  Json fields = telling;
  for (const Json* link : links) {
    if (link == &telling) {
      break;
    }
    for (const auto& field : link->items()) {
      if (member(fields, field.key()).is_null()) {
        fields[field.key()] = field.value();
      }
    }
  }
  fields.erase("cause");
  return fields;
}

Json read_raised_error(const Reading& reading) {
  const Json& error = member(reading.observed, "error");
  const CauseChain links = links_of(error);
  if (links.empty()) {
    return nullptr;
  }
  const Json& telling = telling_link(links);
  const bool categorised = !text_member(telling, "category").empty();
  return reading.part_of(
      {{"category", categorised ? telling.at("category") : outermost_field(links, "category")},
       {"message", member(telling, "message")},
       {"cause_message", member(*links.back(), "message")},
       {"raised_from", raising_node(links, reading.plan)},
       {"raised_at", member(reading.observed, "raised_at")},
       {"recoverable_state", outermost_field(links, "recoverable_state")},
       {"transient", member(error, "transient")},
       {"carries", exposed_fields(links)},
       {"cause", member(categorised ? telling : error, "cause")}});
}

Json read_raised_nothing(const Reading& reading) {
  return member(reading.observed, "error").is_null() &&
         member(reading.observed, "outcome") != "errored";
}

Json read_compile_error(const Reading& reading) {
  Json category = member(read_raised_error(reading), "category");
  if (category.is_null() || member(reading.observed, "raised_at") == "registration") {
    return category;
  }
  return json_text(category) + ", but only once the graph ran";
}

Json read_compile_warnings(const Reading& reading) {
  const Json& warnings = member(reading.observed, "warnings");
  return warnings.is_null() ? Json::array() : warnings;
}

/// For `<field>_mentions` this is the written value when the field's text has every part of it, and
/// otherwise the text, so that a mismatch shows it.
Json read_carried_field(const Reading& reading) {
  constexpr std::string_view present = "_present";
  constexpr std::string_view mentions = "_mentions";
  const std::string_view key = reading.written.key;
  const auto stem = [&](std::string_view suffix) -> const Json& {
    return member(reading.observed, key.substr(0, key.size() - suffix.size()));
  };
  if (key.ends_with(present)) {
    return !stem(present).is_null();
  }
  if (!key.ends_with(mentions)) {
    return stem("");
  }
  const Json& text = stem(mentions);
  const Json parts = reading.written.peek_json();
  const bool found = text.is_string() && std::ranges::all_of(parts, [&text](const Json& part) {
                       return part.is_string() && text.get<std::string>().find(
                                                      part.get<std::string>()) != std::string::npos;
                     });
  return found ? parts : text;
}

}  // namespace

AssertionFamily error_assertions() {
  return {.readers = {
              {"raised_error", read_raised_error},
              {"raised_nothing", read_raised_nothing},
              {"compile_error", read_compile_error},
              {"compile_warnings", read_compile_warnings},
              {"carried_field", read_carried_field},
          }};
}

}  // namespace conform::judge
