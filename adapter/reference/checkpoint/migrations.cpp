#include "adapter/reference/checkpoint/migrations.hpp"

#include <format>
#include <map>
#include <set>

#include "adapter/reference/runtime/steps.hpp"

namespace conform::reference {
namespace {

std::string label_of(const Json& migration) {
  return text_member(migration, "from_version") + "->" + text_member(migration, "to_version");
}

/// A shortest chain to some version, and whether another one is as short.
struct Route {
  std::vector<const Json*> chain;
  bool ambiguous = false;
};

std::map<std::string, Route> shortest_routes(const Json& migrations, const std::string& from) {
  std::map<std::string, Route> routes{{from, {}}};
  for (std::map<std::string, Route> frontier = routes; !frontier.empty();) {
    std::map<std::string, Route> reached;
    for (const Json& migration : migrations) {
      const auto start = frontier.find(text_member(migration, "from_version"));
      const std::string end = text_member(migration, "to_version");
      if (start == frontier.end() || routes.contains(end)) {
        continue;
      }
      const auto [route, is_first] = reached.try_emplace(end, start->second);
      if (is_first) {
        route->second.chain.push_back(&migration);
      } else {
        route->second.ambiguous = true;
      }
    }
    routes.insert(reached.begin(), reached.end());
    frontier = std::move(reached);
  }
  return routes;
}

}  // namespace

Migrations::Migrations(const Json& registered, std::string owner)
    : registered_(registered), owner_(std::move(owner)) {}

void Migrations::check_registration() const {
  std::set<std::pair<std::string, std::string>> pairs;
  for (const Json& migration : registered_) {
    const auto [pair, is_new] =
        pairs.emplace(text_member(migration, "from_version"), text_member(migration, "to_version"));
    if (!is_new) {
      throw error("chain_ambiguous", "two migrations lead", pair->first, pair->second);
    }
  }
}

std::vector<const Json*> Migrations::resolve(const std::string& from, const std::string& to) const {
  const std::map<std::string, Route> routes = shortest_routes(registered_, from);
  const auto route = routes.find(to);
  if (route == routes.end()) {
    std::string description;
    for (const Json& migration : registered_) {
      description += (description.empty() ? "" : ", ") + label_of(migration);
    }
    Error missing = error("missing", "no chain of migrations leads", from, to);
    missing.fields["registered_migrations_count"] = registered_.size();
    missing.fields["registry_description"] = description.empty() ? "none" : description;
    throw Error(missing);
  }
  if (route->second.ambiguous) {
    throw error("chain_ambiguous", "several shortest chains of migrations lead", from, to);
  }
  return route->second.chain;
}

Json Migrations::migrate(Json state, const std::string& from, const std::string& to,
                         Context context) const {
  for (const Json* migration : resolve(from, to)) {
    probe(context, "migration", label_of(*migration));
    try {
      if (migration->contains("raises")) {
        throw error_from_plan(migration->at("raises"));
      }
      context.state = snapshot(state);
      state.update(evaluate(migration->value("fields", Json::object()), context));
    } catch (const Error& cause) {
      Error failed =
          error("failed", "the migration failed", text_member(*migration, "from_version"),
                text_member(*migration, "to_version"));
      failed.cause = std::make_shared<const Error>(cause);
      throw Error(failed);
    }
  }
  return state;
}

Error Migrations::error(const std::string& kind, const std::string& problem,
                        const std::string& from, const std::string& to) const {
  return {"StateMigrationError",
          std::format("{}_state_migration_{}", owner_, kind),
          std::format("{} from version '{}' to '{}'", problem, from, to),
          {{"from_version", from}, {"to_version", to}}};
}

}  // namespace conform::reference
