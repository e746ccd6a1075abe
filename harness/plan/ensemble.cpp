#include <algorithm>
#include <format>
#include <set>
#include <string>
#include <utility>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "harness/plan/llm_provider.hpp"
#include "harness/plan/provider_calls.hpp"

namespace conform::plan {
namespace {

constexpr std::string_view ensemble_mock = "ensemble";
/// What the client asks for. It is no `model_name`, so a span that shows it took it from the wire.
constexpr std::string_view ensemble_wire_model = "test-model";
constexpr std::string_view delegation_tool = "delegate";

/// Builds the `run_ensemble` action, and the mock's replies from each piece of work's turns.
class EnsembleLowering {
 public:
  EnsembleLowering(Lowering& lowering, const Node& ensemble)
      : lowering_(lowering), ensemble_(ensemble) {}

  Json lower() && {
    action_["provider"] = add_provider(lowering_, {{"kind", "llm"},
                                                   {"vendor", "openai"},
                                                   {"model", ensemble_wire_model},
                                                   {"endpoint", ensemble_mock}});
    action_["workflow"] = ensemble_.text("workflow", "sequential");
    copy_members(ensemble_, {"model_name", "llm_spans", "failing_listener", "calls_outside_tasks"},
                 action_);
    declare_tools();
    declare_agents();
    for (const Node& tool : ensemble_.items("calls_outside_tasks")) {
      use_tool(tool);
    }
    add_tasks();
    reject_idle("tools", called_tools_, "nothing calls the tool");
    reject_idle("agents", busy_roles_, "no task or delegation goes to");
    return std::move(action_);
  }

 private:
  void declare_tools() {
    static const RE2 function_name(R"([\w-]{1,64})");
    Json& tools = action_["tools"] = Json::object();
    for (const Node& tool : ensemble_.items("tools")) {
      if (tool.key == delegation_tool || !RE2::FullMatch(tool.key, function_name)) {
        tool.reject("a tool's name is up to 64 letters, digits, `_` and `-`, and not `delegate`");
      }
      tools[tool.key] = {{"duration_ms", tool.integer("duration_ms", 1)},
                         {"outcome", tool.text("outcome", "SUCCESS")}};
    }
  }

  void declare_agents() {
    Json& agents = action_["agents"] = Json::object();
    std::set<std::string> roles;
    for (const Node& written : ensemble_.items("agents")) {
      if (!roles.insert(absl::AsciiStrToLower(written.key)).second) {
        written.reject("delegation ignores the case of a role, so roles must differ by more");
      }
      Json agent = {{"tools", Json::array()}, {"allow_delegation", false}};
      copy_members(written, {"model_name"}, agent);
      if (written.flag("remote")) {
        copy_members(written, {"remote"}, agent);
      }
      agents[written.key] = std::move(agent);
    }
  }

  void add_tasks() {
    if (ensemble_.items("tasks").empty()) {
      ensemble_.at("tasks").reject("an ensemble needs a task");
    }
    for (const Node& written : ensemble_.items("tasks")) {
      const Node& role = written.at("agent");
      if (agent(role).contains("remote")) {
        role.reject("a remote agent owns no task: delegate to it");
      }
      Json task = {{"description", written.at("description").text()}, {"agent", role.text()}};
      copy_members(written, {"model_name"}, task);
      action_["tasks"].push_back(std::move(task));
    }
    for (const Node& written : ensemble_.items("tasks")) {
      script(written);
    }
  }

  Json& agent(const Node& role) {
    if (!action_["agents"].contains(role.text())) {
      role.reject(std::format("`agents` has no role `{}`", role.text()));
    }
    return action_["agents"][role.text()];
  }

  void use_tool(const Node& name) {
    const Json& tool = member(action_["tools"], name.text());
    if (tool.is_null()) {
      name.reject(std::format("`tools` has no tool `{}`", name.text()));
    }
    called_tools_.insert(name.text());
    lowering_.sleep_ms += tool.at("duration_ms").get<double>();
  }

  void reject_idle(std::string_view key, const std::set<std::string>& used, std::string_view why) {
    for (const Node& declared : ensemble_.items(key)) {
      if (!used.contains(declared.key)) {
        declared.reject(std::format("{} `{}`", why, declared.key));
      }
    }
  }

  /// The text by which the mock knows the requests of one piece of work from all others.
  std::string marker(const Node& description) {
    const std::string& text = description.text();
    if (text.find_first_not_of(' ') == std::string::npos ||
        text.find_first_of("\n{}") != std::string::npos) {
      description.reject("a description is one line, without the braces of a template variable");
    }
    if (!descriptions_.insert(text).second) {
      description.reject("the mock picks replies by description, so each must be different");
    }
    return std::format("## Task\n{}\n", text);
  }

  void script(const Node& work) {
    const std::string mention = marker(work.at("description"));
    const auto turns = work.items("turns");
    if (turns.empty()) {
      work.at("turns").reject("give at least a turn that `answers` or `fails`");
    }
    busy_roles_.insert(work.at("agent").text());
    for (const Node& turn : turns) {
      if ((turn.has("answers") || turn.has("fails")) != (&turn == &turns.back())) {
        turn.reject("the last turn, and no other, `answers` or `fails`");
      }
      MockReply reply = reply_to(turn, work.at("agent"));
      reply.when.mentions = {mention};
      mock_provider(lowering_, ensemble_mock).replies.push_back(std::move(reply));
    }
  }

  MockReply reply_to(const Node& turn, const Node& role) {
    if (const Node* failure = turn.find("fails")) {
      return {.status = 500, .body = Json{{"error", {{"message", failure->text()}}}}};
    }
    if (const Node* answer = turn.find("answers"); answer != nullptr && answer->text().empty()) {
      answer->reject("an answer needs some text, or a client may take the reply for a faulty one");
    }
    Json body = openai_reply(turn.value("answers"),
                             turn.has("answers") ? Json() : tool_requests(turn, role));
    identify_reply(body, next_id("reply"), ensemble_wire_model);
    if (const Node* usage = turn.find("usage")) {
      add_usage(body, usage->at("input_tokens").integer(), usage->at("output_tokens").integer());
    }
    return {.body = std::move(body)};
  }

  Json tool_requests(const Node& turn, const Node& role) {
    Json requests = Json::array();
    for (const Node& name : turn.items("calls")) {
      use_tool(name);
      Json& tools = agent(role)["tools"];
      if (std::ranges::count(tools, Json(name.text())) == 0) {
        tools.push_back(name.text());
      }
      requests.push_back(tool_request(name.text(), {{"input", "anything"}}));
    }
    if (const Node* work = turn.find("delegates")) {
      check_worker(work->at("agent"), role);
      agent(role)["allow_delegation"] = true;
      script(*work);
      requests.push_back(
          tool_request(delegation_tool, {{"agentRole", work->at("agent").text()},
                                         {"taskDescription", work->at("description").text()}}));
    }
    if (requests.empty()) {
      turn.reject("a turn `calls` a tool, `delegates`, `answers` or `fails`");
    }
    return requests;
  }

  void check_worker(const Node& worker, const Node& delegator) {
    const auto is_owner = [&](const Json& task) { return task.at("agent") == worker.text(); };
    if (worker.text() == delegator.text()) {
      worker.reject("an agent cannot delegate to itself");
    }
    if (!agent(worker).contains("remote") && std::ranges::none_of(action_["tasks"], is_owner)) {
      worker.reject("an ensemble knows its agents by their tasks: give it one, or `remote: true`");
    }
  }

  Json tool_request(std::string_view name, const Json& arguments) {
    return {{"id", next_id("call")},
            {"type", "function"},
            {"function", {{"name", name}, {"arguments", json_text(arguments)}}}};
  }

  std::string next_id(std::string_view prefix) { return std::format("{}-{}", prefix, ++ids_); }

  Lowering& lowering_;
  const Node& ensemble_;
  Json action_ = {{"do", "run_ensemble"}};
  std::set<std::string> descriptions_;
  std::set<std::string> called_tools_;
  std::set<std::string> busy_roles_;
  int ids_ = 0;
};

/// An assertion on spans attaches the graph's observer, but an ensemble has its own listener.
void detach_graph_observer(Lowering& lowering, const Node& ensemble) {
  const Json& otel = member(lowering.plan, "otel");
  const bool is_configured =
      lowering.source.has("otel_observer") || otel.size() > 1 || !member(otel, "observer").empty();
  if (is_configured || !member(lowering.plan, "graphs").empty()) {
    ensemble.reject("a case with an ensemble has no graph and no OpenTelemetry observer");
  }
  lowering.plan.erase("otel");
  lowering.features.erase("otel");
}

bool lower_ensemble(Lowering& lowering) {
  const Node* ensemble =
      lowering.source.find(lowering.source.has("ensemble") ? "ensemble" : "portable_ensemble");
  if (ensemble == nullptr) {
    return false;
  }
  detach_graph_observer(lowering, *ensemble);
  if (lowering.infers(Inferred::event_task_index)) {
    lowering.need("ensemble.event_task_index");
  }
  lowering.add_action(EnsembleLowering(lowering, *ensemble).lower());
  return true;
}

}  // namespace

Family ensemble_family() {
  return {.calls = lower_ensemble};
}

}  // namespace conform::plan
