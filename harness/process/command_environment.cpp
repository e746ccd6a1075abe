#include "harness/process/command_environment.hpp"

#include <format>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

namespace conform {
namespace {

/// Whatever chooses a destination, holds a key for one, or turns telemetry off.
bool diverts_telemetry(const std::string& name) {
  static const RE2 diverting(
      "OTEL_(.*EXPORTER.*|.*CONFIG_FILE|SDK_DISABLED|TRACES_SAMPLER.*)|"
      "LANGFUSE_(.*(URL|HOST|PATH|KEY|HEADERS)|SAMPLE_RATE|(TRACING_)?ENABLED)");
  return RE2::FullMatch(name, diverting);
}

bool is_on_this_machine(const std::string& url) {
  static const RE2 loopback(R"(https?://(localhost|127\.\d+\.\d+\.\d+|\[::1\])(:\d+)?(/.*)?)");
  return RE2::FullMatch(url, loopback);
}

// Each spelling is set, not just removed, since a program may fill what is unset from a .env file.

void route_telemetry(Variables& variables, const std::string& url) {
  std::erase_if(variables, [](const auto& variable) { return diverts_telemetry(variable.first); });
  const std::string otlp = url + "/otlp/private";
  variables["OTEL_EXPORTER_OTLP_ENDPOINT"] = otlp;
  variables["OTEL_EXPORTER_OTLP_PROTOCOL"] = "http/protobuf";
  for (const std::string_view signal : {"TRACES", "LOGS", "METRICS"}) {
    variables[std::format("OTEL_{}_EXPORTER", signal)] = "otlp";
    variables[std::format("OTEL_EXPORTER_OTLP_{}_PROTOCOL", signal)] = "http/protobuf";
    variables[std::format("OTEL_EXPORTER_OTLP_{}_ENDPOINT", signal)] =
        otlp + "/v1/" + absl::AsciiStrToLower(signal);
  }
  // The SDKs' queue of 2,048 drops the spans of a program that makes them faster than it sends.
  variables.try_emplace("OTEL_BSP_MAX_QUEUE_SIZE", "262144");
  for (const char* name : {"LANGFUSE_BASE_URL", "LANGFUSE_BASEURL", "LANGFUSE_HOST"}) {
    variables[name] = url + "/langfuse";
  }
  variables["LANGFUSE_PUBLIC_KEY"] = "pk-lf-conform";
  variables["LANGFUSE_SECRET_KEY"] = "sk-lf-conform";
}

void route_llm(Variables& variables, const std::string& url, LlmRoute route) {
  const auto own = variables.find("OPENAI_BASE_URL");
  const bool keeps_own =
      route == LlmRoute::this_machine && own != variables.end() && is_on_this_machine(own->second);
  if (!keeps_own) {
    variables["OPENAI_BASE_URL"] = url + "/providers/llm/v1";
    variables["OPENAI_API_KEY"] = "conform";
  }
  variables["OPENAI_API_BASE"] = variables["OPENAI_BASE_URL"];
  variables.erase("OPENAI_PROXY");
}

/// A proxy would carry loopback requests off the machine.
void bypass_proxies(Variables& variables) {
  std::string hosts = variables["no_proxy"].empty() ? variables["NO_PROXY"] : variables["no_proxy"];
  if (hosts != "*") {
    hosts += hosts.empty() ? "127.0.0.1,localhost" : ",127.0.0.1,localhost";
  }
  variables["no_proxy"] = hosts;
  variables["NO_PROXY"] = hosts;
}

}  // namespace

Variables loopback_environment(Variables variables, const std::string& url, LlmRoute route) {
  route_telemetry(variables, url);
  if (route != LlmRoute::inherited) {
    route_llm(variables, url, route);
  }
  bypass_proxies(variables);
  return variables;
}

}  // namespace conform
