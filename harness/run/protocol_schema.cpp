#include "harness/run/protocol_schema.hpp"

#include <format>
#include <set>

#include "adapter/protocol/schema/json_schema.hpp"
#include "harness/base/spelling.hpp"
#include "schema/embedded.hpp"

namespace conform::run {
namespace {

/// All the schema files as one document, since the validator follows references only within one.
class ProtocolSchemas {
 public:
  ProtocolSchemas() {
    constexpr std::string_view folder = "schema/protocol/";
    for (const auto& file : schema::embedded_files(folder)) {
      const std::string name(file.path.substr(folder.size()));
      Json content = parse_json(file.text);
      adopt(content, name);
      document_["$defs"][name] = std::move(content);
    }
    // Each family's part must allow the other families' keys, so none can refuse a misspelt one.
    Json keys = Json::object();
    for (const Json& part : member(document_["$defs"]["result.schema.json"], "allOf")) {
      const Json::json_pointer family(text_member(part, "$ref").substr(1));
      for (const auto& property : member(document_.at(family), "properties").items()) {
        keys[property.key()] = true;
      }
    }
    document_["$defs"]["result.schema.json"].update(
        {{"properties", keys}, {"additionalProperties", false}}, true);
  }

  /// `kind` is a definition in message.schema.json.
  [[nodiscard]] std::vector<std::string> departures(const Json& message, const char* kind) const {
    Json schema = document_;
    schema["$ref"] = std::format("#/$defs/message.schema.json/$defs/{}", kind);
    std::vector<std::string> found;
    for (const auto& [location, constraint] : json_schema::find_violations(schema, message)) {
      const std::string path = location.substr(std::min<std::size_t>(2, location.size()));
      found.push_back(constraint == "not allowed by additionalProperties"
                          ? std::format("`{}` is no key of the protocol{}", path, hint_for(path))
                          : std::format("`{}` breaks the protocol's schema: {}", path, constraint));
    }
    return found;
  }

 private:
  /// Makes the references of one file count from the whole document, and notes its keys.
  void adopt(Json& part, const std::string& file) {
    if (const std::string target = text_member(part, "$ref"); !target.empty()) {
      const std::size_t mark = std::min(target.find('#'), target.size());
      part["$ref"] = "#/$defs/" + (mark == 0 ? file : target.substr(0, mark)) +
                     target.substr(std::min(mark + 1, target.size()));
    }
    for (const auto& property : member(part, "properties").items()) {
      keys_.insert(property.key());
    }
    if (part.is_structured()) {
      for (Json& inner : part) {
        adopt(inner, file);
      }
    }
  }

  [[nodiscard]] std::string hint_for(const std::string& path) const {
    const std::string written = path.substr(path.rfind('/') + 1);
    std::vector<std::string_view> others(keys_.begin(), keys_.end());
    std::erase(others, written);
    const std::string nearest = nearest_name(written, others);
    return edit_distance(written, nearest) <= 2 ? "; did you mean `" + nearest + "`?" : "";
  }

  Json document_;
  std::set<std::string> keys_;
};

}  // namespace

std::vector<std::string> departures_from_protocol(const Json& message) {
  static const ProtocolSchemas schemas;
  // Choosing the kind here keeps the other kinds' complaints out of the answer.
  if (message.contains("error") || message.contains("unsupported")) {
    return schemas.departures(message, message.contains("error") ? "fault" : "unsupported");
  }
  return schemas.departures(message, member(message, "id") == 0 ? "greeting" : "results");
}

}  // namespace conform::run
