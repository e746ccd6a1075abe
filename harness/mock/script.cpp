#include "harness/mock/script.hpp"

namespace conform {
namespace {

Json match_view(const RequestMatch& when) {
  Json view = Json::object();
  if (when.method != RequestMatch{}.method) {
    view["method"] = when.method;
  }
  if (!when.path_suffix.empty()) {
    view["path_suffix"] = when.path_suffix;
  }
  if (!when.members.empty()) {
    view["members"] = when.members;
  }
  if (!when.mentions.empty()) {
    view["mentions"] = when.mentions;
  }
  return view;
}

Json neutral_view(const NeutralReply& reply) {
  Json view = Json::object();
  if (reply.text) {
    view["text"] = *reply.text;
  }
  for (const ToolCall& call : reply.tool_calls) {
    view["tool_calls"].push_back({{"name", call.name}, {"arguments", call.arguments}});
  }
  if (reply.error) {
    view["error"] = {{"status", reply.error->status}, {"mid_stream", reply.error->mid_stream}};
  }
  return view;
}

Json reply_view(const MockReply& reply) {
  Json view = {{"status", reply.status}};
  if (Json when = match_view(reply.when); !when.empty()) {
    view["when"] = std::move(when);
  }
  if (reply.reusable) {
    view["reusable"] = true;
  }
  for (const auto& [name, value] : reply.headers) {
    view["headers"][name] = value;
  }
  if (reply.delay.count() > 0) {
    view["delay_ms"] = std::chrono::duration<double, std::milli>(reply.delay).count();
  }
  if (reply.neutral) {
    view["neutral"] = neutral_view(*reply.neutral);
  } else if (reply.stream) {
    Json& events = view["stream"] = Json::array();
    for (const auto& [name, data] : *reply.stream) {
      events.push_back(name.empty() ? Json{{"data", data}} : Json{{"event", name}, {"data", data}});
    }
  } else if (reply.text) {
    view["text"] = *reply.text;
  } else if (reply.body) {
    view["body"] = *reply.body;
  }
  if (reply.fault != Fault::none) {
    view["fault"] = reply.fault == Fault::drop_connection ? "drop_connection" : "cut_short";
  }
  return view;
}

}  // namespace

Json script_view(const MockScript& script) {
  Json view = Json::object();
  for (const MockProvider& provider : script) {
    Json& shown =
        view[provider.name] = {{"base_url", provider.base_url}, {"replies", Json::array()}};
    for (const MockReply& reply : provider.replies) {
      shown["replies"].push_back(reply_view(reply));
    }
    for (const Echo& echo : provider.echoes) {
      shown["echoes"][echo.token] = echo.pointers;
    }
  }
  return view;
}

}  // namespace conform
