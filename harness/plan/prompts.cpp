#include <algorithm>
#include <format>

#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

/// The backend and the manager that a graph's nodes render from.
constexpr const char* graph_prompt_source = "prompt_backend";

/// A case may have several managers and lists of calls, each under a key with its own prefix. They
/// come in the order of those keys.
std::vector<const Node*> members_ending_in(const Node& source, std::string_view ending) {
  std::vector<const Node*> members;
  for (const Node& child : source.children) {
    if (child.key.ends_with(ending)) {
      members.push_back(&child);
    }
  }
  std::ranges::sort(members, {}, &Node::key);
  return members;
}

Json stored_prompt(const Node& written) {
  if (!written.has("template") && !written.has("chat_template")) {
    written.reject("a prompt needs `template` or `chat_template`");
  }
  Json prompt = written.json();
  if (const Node* const reference = written.find("langfuse_prompt_reference")) {
    prompt.erase(reference->key);
    prompt["observability_entities"]["langfuse_prompt"] = reference->text();
  }
  return prompt;
}

void add_prompt_backend(Lowering& lowering, const std::string& name, const Node& written) {
  if (member(lowering.plan, "prompt_backends").contains(name)) {
    written.reject(std::format("there is already a backend called `{}`", name));
  }
  Json backend = {{"prompts", Json::array()}};
  for (const Node& prompt : written.items("prompts")) {
    backend["prompts"].push_back(stored_prompt(prompt));
  }
  if (written.flag("simulate_unavailable")) {
    backend["unavailable"] = true;
  }
  if (written.flag("caching")) {
    backend["caching"] = true;
  }
  lowering.plan["prompt_backends"][name] = std::move(backend);
  lowering.need("prompts");
}

const std::string& declared_backend(const Lowering& lowering, const Node& name) {
  if (!member(lowering.plan, "prompt_backends").contains(name.text())) {
    name.reject(std::format("`backends` has no backend called `{}`", name.text()));
  }
  return name.text();
}

void add_prompt_manager(Lowering& lowering, const Node& written) {
  Json manager = {{"backends", Json::array()}};
  for (const Node& name : written.items("backends")) {
    manager["backends"].push_back(declared_backend(lowering, name));
  }
  if (!written.has("backends")) {
    for (const Node& backend : lowering.source.items("backends")) {
      manager["backends"].push_back(backend.text("name"));
    }
  }
  if (manager["backends"].empty()) {
    written.reject("a manager needs at least one backend");
  }
  if (const Node* const resolver = written.find("label_resolver_ref")) {
    manager["labels"] = lowering.source.at(resolver->text()).value("mapping", Json::object());
  }
  copy_renamed(written, manager);
  lowering.plan["prompt_managers"][written.key] = std::move(manager);
}

void lower_prompt_sources(Lowering& lowering) {
  const Node& source = lowering.source;
  for (const Node& backend : source.items("backends")) {
    add_prompt_backend(lowering, backend.text("name"), backend);
  }
  for (const Node* const manager : members_ending_in(source, "manager")) {
    add_prompt_manager(lowering, source.at(manager->key));
  }
  if (const Node* const backend = source.find("prompt_backend")) {
    add_prompt_backend(lowering, graph_prompt_source, *backend);
    lowering.plan["prompt_managers"][graph_prompt_source]["backends"].push_back(
        graph_prompt_source);
  }
}

/// Turns the entries of `calls` into actions, and keeps track of the labels that they capture.
class PromptCalls {
 public:
  explicit PromptCalls(Lowering& lowering) : lowering_(lowering) {}

  void add(const Node& call) {
    steps_ = Json::array();
    Json step = operation_step(call);
    const std::string label = call.text("capture_as");
    const std::string result = label.empty() ? "@returned" : label;
    step["as"] = result;
    steps_.push_back(std::move(step));
    steps_.push_back(probe_step("prompt_call", {{"label", label}, {"record", variable(result)}}));
    if (!label.empty() && !labels_.insert(label).second) {
      call.at("capture_as").reject(std::format("an earlier call captures `{}`", label));
    }
    lowering_.observe(call, {lowering_.add_action({{"do", "steps"}, {"steps", steps_}})});
    lowering_.need("prompts");
  }

 private:
  Json operation_step(const Node& call) {
    const Node& target = call.at("target");
    if (target.scalar == "construct_prompt_group") {
      return group_step(call);
    }
    const std::string& operation = call.at("operation").text();
    Json step = addressed_step(target, operation);
    if (operation == "fetch") {
      return fetch_step(std::move(step), call);
    }
    if (operation == "advance_clock") {
      step.update({{"do", operation}, {"seconds", call.at("seconds").integer()}});
      return step;
    }
    if (operation == "get") {
      step = fetch_step(std::move(step), call);
      step["do"] = "get_prompt";
    } else {
      step["prompt"] = prompt_to_render(step, call);
      step["do"] = "render_prompt";
      copy_argument(call, "placeholders", step);
    }
    copy_argument(call, "variables", step);
    return step;
  }

  /// A step that so far only names its backend or its manager.
  Json addressed_step(const Node& target, const std::string& operation) const {
    if (target.has("backend")) {
      if (operation == "render" || operation == "get") {
        target.reject(std::format("only a manager can `{}`", operation));
      }
      return {{"backend", declared_backend(lowering_, target.at("backend"))}};
    }
    if (operation == "advance_clock") {
      target.reject("only a backend has a clock to advance");
    }
    if (target.is_map() && !target.flag("manager")) {
      target.reject("write `{backend: NAME}` or `{manager: true}`");
    }
    const std::string name = target.is_map() ? "manager" : target.text();
    if (!member(lowering_.plan, "prompt_managers").contains(name)) {
      target.reject(std::format("the case declares no `{}`", name));
    }
    return {{"manager", name}};
  }

  static Json fetch_step(Json step, const Node& arguments) {
    step.update({{"do", "fetch_prompt"}, {"name", arguments.at("name").text()}});
    copy_argument(arguments, "label", step);
    copy_argument(arguments, "cache_ttl_seconds", step);
    return step;
  }

  /// The variable with the prompt that a `render` names, which is fetched first if need be.
  std::string prompt_to_render(const Json& manager, const Node& call) {
    if (const Node* const label = call.find("fetched_prompt_ref")) {
      return captured(*label);
    }
    Json fetch = fetch_step(manager, call.at("fetched_prompt"));
    fetch["as"] = "@fetched";
    steps_.push_back(std::move(fetch));
    return "@fetched";
  }

  Json group_step(const Node& call) const {
    Json members = Json::array();
    for (const Node& label : call.at("members_refs").items()) {
      members.push_back(captured(label));
    }
    return {{"do", "group_prompts"},
            {"group_name", call.at("group_name").text()},
            {"members", members}};
  }

  const std::string& captured(const Node& label) const {
    if (!labels_.contains(label.text())) {
      label.reject(std::format("no earlier call has `capture_as: {}`", label.text()));
    }
    return label.text();
  }

  static void copy_argument(const Node& call, const char* key, Json& step) {
    if (Json value = call.value(key); !value.is_null()) {
      step[key] = std::move(value);
    }
  }

  Lowering& lowering_;
  std::set<std::string> labels_;
  Json steps_;
};

bool lower_prompt_calls(Lowering& lowering) {
  PromptCalls calls(lowering);
  bool called = false;
  for (const Node* const list : members_ending_in(lowering.source, "calls")) {
    // Calls without a target are a provider's.
    if (!list->children.empty() && list->children.front().has("target")) {
      for (const Node& call : lowering.source.items(list->key)) {
        calls.add(call);
      }
      called = true;
    }
  }
  return called;
}

/// Adds the step that renders one of `prompt_backend`'s prompts, and gives its result's variable.
std::string render_from_backend(Body& body, const Node& key) {
  const Node& source = body.lowering.source;
  const Node* const backend = source.peek("prompt_backend");
  const Node* const prompt = backend == nullptr ? nullptr : backend->at("prompts").peek(key.text());
  if (prompt == nullptr) {
    key.reject(std::format("`prompt_backend.prompts` has no `{}`", key.text()));
  }
  std::string result = "@prompt:" + key.text();
  body.steps.push_back({{"do", "get_prompt"},
                        {"manager", graph_prompt_source},
                        {"name", prompt->text("name")},
                        {"label", prompt->text("label")},
                        {"variables", source.value("render_variables", Json::object())},
                        {"as", result}});
  return result;
}

void lower_renders_prompt(Body& body, const Node& key) {
  const std::string result = render_from_backend(body, key);
  body.steps.push_back({{"do", "use_prompt"}, {"prompt", result}});
}

void lower_renders_prompt_group(Body& body, const Node& group) {
  const Node& active = group.at("active_prompt");
  Json members = Json::array();
  Json active_result;
  for (const Node& key : group.items("members")) {
    members.push_back(render_from_backend(body, key));
    if (key.text() == active.text()) {
      active_result = members.back();
    }
  }
  if (active_result.is_null()) {
    active.reject(std::format("`{}` is not one of the group's `members`", active.text()));
  }
  body.steps.push_back({{"do", "group_prompts"},
                        {"group_name", group.text("group_name")},
                        {"members", members},
                        {"as", "@group"}});
  body.steps.push_back({{"do", "use_prompt"}, {"prompt", active_result}, {"group", "@group"}});
}

}  // namespace

Family prompt_family() {
  return {.begin = lower_prompt_sources,
          .directives = {{"renders_prompt", lower_renders_prompt},
                         {"renders_prompt_group", lower_renders_prompt_group}},
          .calls = lower_prompt_calls};
}

}  // namespace conform::plan
