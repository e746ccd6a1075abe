#include "harness/explore/expect/fields.hpp"

#include <string>

#include "schema/embedded.hpp"

namespace conform::explore {
namespace {

/// Writes what the rows of the table require of one entry.
class FieldWriter {
 public:
  FieldWriter(Json& entry, const Scenario& scenario)
      : entry_(entry), checks_(scenario.checks), options_(scenario.options) {}

  void add(Surface surface, const Json& row, const Json& value) {
    static const Json absent;
    const bool withheld = row.contains("payload") && !options_.payloads;
    if (surface == Surface::events) {
      put(row, "", text_member(row, "event"), value);
    } else if (surface == Surface::observations) {
      const std::string path = text_member(row, "observation");
      const std::size_t slash = path.find('/');
      put(row, slash == std::string::npos ? "" : path.substr(0, slash), path.substr(slash + 1),
          withheld ? absent : value);
    } else {
      const bool is_text = row.contains("as") && !withheld && !value.is_null();
      put(row, is_text ? text_member(row, "as") : "attributes", text_member(row, "span"),
          withheld ? absent : value);
      put(row, "attributes", text_member(row, "genai"), options_.without_genai ? absent : value);
      if (!value.is_null()) {
        put(row, "", text_member(row, "span_field"), value);
      }
    }
  }

 private:
  [[nodiscard]] bool is_checked(const Json& row, const std::string& name, bool is_absent) const {
    const std::string tier = text_member(row, "tier");
    if (tier == "always" || (tier == "lineage" && checks_.attributes && !is_absent)) {
      return true;
    }
    return checks_.details && (checks_.field.empty() || checks_.field == name);
  }

  void put(const Json& row, const std::string& holder, const std::string& name, const Json& value) {
    if (name.empty() || value == open_fact || !is_checked(row, name, value.is_null())) {
      return;
    }
    if (holder.empty()) {
      entry_[name] = value;
    } else if (!value.is_null()) {
      entry_[holder][name] = value;
    } else {
      const bool has_own_key = holder == "attributes" || holder == "metadata";
      entry_[holder + (has_own_key ? "_absent" : "_absent_keys")].push_back(name);
    }
  }

  Json& entry_;
  const Checks& checks_;
  const Options& options_;
};

}  // namespace

void add_fields(Json& entry, Surface surface, const Facts& facts, const Scenario& scenario) {
  static const Json table =
      parse_json(schema::embedded_files("schema/explore/fields.yaml").at(0).text);
  FieldWriter writer(entry, scenario);
  for (const std::string_view group : facts.groups) {
    for (const auto& [fact, row] : member(table, group).get_ref<const Json::object_t&>()) {
      writer.add(surface, row, row.contains("is") ? row.at("is") : member(facts.values, fact));
    }
  }
}

Json marked_entry(Actor actor) {
  return {{actor_mark, static_cast<int>(actor)}};
}

}  // namespace conform::explore
