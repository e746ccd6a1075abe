#include "adapter/reference/prompts/render.hpp"

#include <format>
#include <set>

#include <re2/re2.h>

#include "adapter/reference/prompts/template.hpp"
#include "adapter/reference/runtime/error.hpp"
#include "adapter/reference/runtime/formats.hpp"

namespace conform::reference {
namespace {

std::string render_chat_text(const Json& source, const Json& variables) {
  std::string text = render_template(source.get<std::string>(), variables);
  if (text.empty()) {
    throw TemplateError("the text is empty once rendered");
  }
  return text;
}

Json render_block(Json block, const Json& role, const Json& variables) {
  const auto substitute = [&](Json& holder, const char* key) {
    if (member(holder, key).is_string()) {
      holder[key] = render_template(holder[key].get<std::string>(), variables);
    }
  };
  if (block.at("type") == "text") {
    block["text"] = render_chat_text(block.at("text"), variables);
  } else if (role != "user") {
    throw TemplateError(std::format("an image block needs the role user, not {}", json_text(role)));
  } else if (block.at("source").at("type") == "url") {
    substitute(block["source"], "url");
  } else {
    substitute(block["source"], "base64_data");
    substitute(block, "media_type");
  }
  return block;
}

Json render_segment(const Json& segment, const Json& variables) {
  const Json& role = segment.at("role");
  const Json& content = segment.at("content");
  if (content.is_string()) {
    return {{"role", role}, {"content", render_chat_text(content, variables)}};
  }
  if (content.empty()) {
    throw TemplateError("the list of content blocks is empty");
  }
  Json blocks = Json::array();
  for (const Json& block : content) {
    blocks.push_back(render_block(block, role, variables));
  }
  return {{"role", role}, {"content", blocks}};
}

/// The messages for a placeholder. `seen` has the names of those before it.
Json fill_placeholder(const std::string& name, const Json& placeholders,
                      std::set<std::string>& seen) {
  if (!RE2::FullMatch(name, "[A-Za-z_][A-Za-z0-9_]*")) {
    throw TemplateError(std::format("the placeholder name '{}' is not an identifier", name));
  }
  if (!seen.insert(name).second) {
    throw TemplateError(std::format("the placeholder '{}' is a duplicate", name));
  }
  if (!placeholders.contains(name)) {
    throw TemplateError(std::format("no messages were given for the placeholder '{}'", name));
  }
  return placeholders.at(name);
}

Json render_chat(const Json& segments, const Json& variables, const Json& placeholders) {
  Json messages = Json::array();
  std::set<std::string> seen;
  for (std::size_t index = 0; index < segments.size(); ++index) {
    const Json& segment = segments[index];
    try {
      if (segment.contains("placeholder")) {
        const Json given =
            fill_placeholder(text_member(segment, "placeholder"), placeholders, seen);
        messages.insert(messages.end(), given.begin(), given.end());
      } else {
        messages.push_back(render_segment(segment, variables));
      }
    } catch (const TemplateError& error) {
      throw TemplateError(std::format("segment {}: {}", index, error.what()));
    }
  }
  if (messages.empty()) {
    throw TemplateError("the list of rendered messages is empty");
  }
  return messages;
}

Json render_messages(const Json& prompt, const Json& variables, const Json& placeholders) {
  if (prompt.contains("chat_template")) {
    return render_chat(prompt.at("chat_template"), variables, placeholders);
  }
  const Json message = {{"role", "user"},
                        {"content", render_template(text_member(prompt, "template"), variables)}};
  return Json::array({message});
}

}  // namespace

Json render_prompt(const Json& prompt, const Json& variables, const Json& placeholders,
                   Timestamp now) {
  Json result = {{"name", prompt.at("name")},
                 {"version", prompt.at("version")},
                 {"label", prompt.at("label")},
                 {"variables", variables.is_null() ? Json::object() : variables}};
  try {
    Json messages = render_messages(prompt, result.at("variables"), placeholders);
    result["rendered_hash"] = "sha256:" + sha256_hex(json_text(messages));
    result["messages"] = std::move(messages);
  } catch (const TemplateError& error) {
    result["description"] = error.what();
    throw Error("PromptRenderError", "prompt_render_error",
                std::format("cannot render {}: {}", text_member(prompt, "name"), error.what()),
                result);
  }
  for (const char* key :
       {"template_hash", "fetched_at", "sampling", "token_budget", "observability_entities"}) {
    result[key] = member(prompt, key);
  }
  result["rendered_at"] = rfc3339(now);
  result["$record"] = "PromptResult";
  return result;
}

Json group_prompts(const std::string& group_name, Json members) {
  if (members.size() < 2) {
    throw Error("PromptGroupInvalid", "prompt_group_invalid",
                std::format("the group {} needs two members or more, and has {}", group_name,
                            members.size()));
  }
  return {{"$record", "PromptGroup"}, {"group_name", group_name}, {"members", std::move(members)}};
}

}  // namespace conform::reference
