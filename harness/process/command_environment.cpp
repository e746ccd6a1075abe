#include "harness/process/command_environment.hpp"

#include <algorithm>
#include <filesystem>
#include <format>
#include <fstream>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "adapter/protocol/json.hpp"
#include "harness/base/url.hpp"
#include "schema/embedded.hpp"

namespace conform {
namespace {

constexpr const char* log_queue_variable = "OTEL_BLRP_MAX_QUEUE_SIZE";

/// Lists of vendors, by their kind.
const Json& vendor_table() {
  static const Json table = parse_json(schema::embedded_files("schema/vendors.yaml").at(0).text);
  return table;
}

std::vector<std::string> list_of(const Json& vendor, std::string_view key) {
  const Json& list = member(vendor, key);
  return {list.begin(), list.end()};
}

void remove_matching(Variables& variables, const std::vector<std::string>& patterns) {
  std::erase_if(variables, [&](const auto& entry) { return matches_any(patterns, entry.first); });
}

/// It is like no other text, so that `never_exported` can look for it.
std::string made_up_key(const std::string& name) {
  return "conform-made-up-" + name;
}

void withhold(Variables& variables, const Json& vendor) {
  remove_matching(variables, list_of(vendor, "remove"));
  for (const std::string& prefix : list_of(vendor, "keys")) {
    const std::string start = prefix + "_";
    for (auto entry = variables.lower_bound(start);
         entry != variables.end() && entry->first.starts_with(start); ++entry) {
      if (!entry->second.empty() &&
          matches_any({"*KEY", "*KEY_ID", "*TOKEN", "*SECRET"}, entry->first)) {
        entry->second = made_up_key(entry->first);
      }
    }
  }
}

void point_at(Variables& variables, const Json& vendor, const std::string& url, const Url& parts) {
  for (const auto& [name, value] : member(vendor, "set").items()) {
    variables[name] =
        absl::StrReplaceAll(value.get<std::string>(),
                            {{"{url}", url}, {"{port}", parts.port}, {"{key}", made_up_key(name)}});
  }
  for (const auto& [name, value] : member(vendor, "default").items()) {
    variables.try_emplace(name, value.get<std::string>());
  }
}

/// If the vendor's base URL is on this machine, gives its other spellings that URL too.
bool keep_local_server(Variables& variables, const Json& vendor) {
  const std::string base_name = text_member(vendor, "base_url");
  const std::string own = value_of(variables, base_name);
  if (own.empty() || !is_loopback(parse_url(own).value_or(Url{}).host)) {
    return false;
  }
  const Json& pointed = vendor.at("set");
  for (const auto& [name, value] : pointed.items()) {
    if (value == pointed.at(base_name)) {
      variables[name] = own;
    }
  }
  return true;
}

/// Whether the user has let the command reach a vendor for which nothing here stands in.
bool is_allowed_vendor(const Json& vendor, const std::vector<std::string>& allowed) {
  const std::vector<std::string> hosts = list_of(vendor, "hosts");
  const auto any_among = [](const auto& names, const auto& patterns) {
    return std::ranges::any_of(names,
                               [&](const auto& name) { return matches_any(patterns, name); });
  };
  return !vendor.contains("base_url") && (any_among(allowed, hosts) || any_among(hosts, allowed));
}

void set_both_cases(Variables& variables, const std::string& name, const std::string& value) {
  variables[name] = value;
  variables[absl::AsciiStrToUpper(name)] = value;
}

void use_as_proxy(Variables& variables, const Url& server) {
  for (const char* name : {"http_proxy", "https_proxy", "all_proxy"}) {
    set_both_cases(variables, name, std::format("http://{}:{}", server.host, server.port));
  }
  set_both_cases(variables, "no_proxy", "");
  remove_matching(variables, {"grpc_proxy", "no_grpc_proxy"});
  // Node and Java pay no heed to those unless they are told to.
  variables["NODE_USE_ENV_PROXY"] = "1";
  variables["JAVA_TOOL_OPTIONS"] += std::format(
      " -Dhttp.proxyHost={0} -Dhttp.proxyPort={1} -Dhttps.proxyHost={0} -Dhttps.proxyPort={1}",
      server.host, server.port);
}

/// The user's own proxy would carry loopback requests off the machine.
void bypass_proxies(Variables& variables) {
  std::string hosts = proxy_setting(variables, "no_proxy");
  if (hosts != "*") {
    hosts += hosts.empty() ? "127.0.0.1,localhost" : ",127.0.0.1,localhost";
  }
  set_both_cases(variables, "no_proxy", hosts);
}

/// Whether the Python environment of a launcher has that exporter. Unknown if it has neither.
std::optional<bool> has_http_exporter(const std::string& launcher, const Variables& inherited) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const std::vector<std::string> folders =
      absl::StrSplit(value_of(inherited, "PATH") + ":.venv/bin", ':');
  for (const fs::path folder : folders) {
    const fs::path file = fs::canonical(
        launcher.find('/') == std::string::npos ? folder / launcher : fs::path(launcher), ignored);
    if (file.empty()) {
      continue;
    }
    for (const auto& python : fs::directory_iterator(file.parent_path() / "../lib", ignored)) {
      const fs::path exporters = python.path() / "site-packages/opentelemetry/exporter/otlp/proto";
      if (fs::exists(exporters, ignored)) {
        return fs::exists(exporters / "http", ignored);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Variables command_environment(Variables variables, const std::string& url, const Reach& reach) {
  const Url server = parse_url(url).value();
  for (const auto& [kind, vendors] : vendor_table().items()) {
    for (const Json& vendor : vendors) {
      const bool kept =
          (reach.route == LlmRoute::inherited && kind != "tracing") ||
          (reach.route == LlmRoute::this_machine && keep_local_server(variables, vendor)) ||
          is_allowed_vendor(vendor, reach.hosts);
      if (!kept) {
        withhold(variables, vendor);
        point_at(variables, vendor, url, server);
      }
    }
  }
  const std::size_t queue_size = log_queue_size(variables);
  variables[log_queue_variable] = std::to_string(queue_size);
  if (std::ranges::find(reach.hosts, "*") == reach.hosts.end()) {
    use_as_proxy(variables, server);
  }
  bypass_proxies(variables);
  return variables;
}

void fit_protocol(Variables& variables, const Variables& inherited,
                  const std::vector<std::string>& command) {
  const auto launcher = std::ranges::find_if(command, [](const std::string& word) {
    return std::filesystem::path(word).filename() == "opentelemetry-instrument";
  });
  const auto is_protocol = [](const auto& entry) {
    return matches_any({"OTEL_EXPORTER_OTLP_*PROTOCOL"}, entry.first);
  };
  const bool asks_for_http = std::ranges::any_of(inherited, [&](const auto& entry) {
    return is_protocol(entry) && entry.second.starts_with("http");
  });
  if (launcher != command.end() &&
      !has_http_exporter(*launcher, inherited).value_or(asks_for_http)) {
    std::erase_if(variables, is_protocol);
  }
}

Variables with_dotenv_keys(Variables environment, const Variables& inherited,
                           const std::string& url, const Reach& reach) {
  static const RE2 assignment(R"(^\W*(?:export\s+)?(\w+)\s*[=:]\s*["']?[^\s"'#])", RE2::Latin1);
  Variables named = inherited;
  for (const char* file : {".env", ".env.local"}) {
    std::ifstream lines;
    if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) {
      lines.open(file);
    }
    for (std::string line, name; std::getline(lines, line);) {
      if (!absl::StripLeadingAsciiWhitespace(line).starts_with('#') &&
          RE2::PartialMatch(line, assignment, &name)) {
        named.try_emplace(name, "in a file");
      }
    }
  }
  for (const auto& [name, value] : command_environment(std::move(named), url, reach)) {
    if (value == made_up_key(name)) {
      environment.try_emplace(name, value);
    }
  }
  return environment;
}

Variables adapter_environment(Variables variables) {
  for (const Json& vendors : vendor_table()) {
    for (const Json& vendor : vendors) {
      withhold(variables, vendor);
      remove_matching(variables, list_of(vendor, "remove_for_adapters"));
    }
  }
  return variables;
}

std::vector<std::string> allowed_hosts(const Variables& inherited, const Reach& reach) {
  std::vector<std::string> hosts = reach.hosts;
  if (reach.route != LlmRoute::inherited) {
    return hosts;
  }
  for (const Json& vendor : vendor_table().at("models")) {
    std::ranges::copy(list_of(vendor, "hosts"), std::back_inserter(hosts));
    for (const auto& variable : member(vendor, "set").items()) {
      if (const auto url = parse_url(value_of(inherited, variable.key()));
          url && !url->scheme.empty()) {
        hosts.push_back(url->host);
      }
    }
  }
  return hosts;
}

std::size_t log_queue_size(const Variables& inherited) {
  constexpr std::size_t least = 262144;
  std::size_t own = 0;
  return absl::SimpleAtoi(value_of(inherited, log_queue_variable), &own) ? std::max(own, least)
                                                                         : least;
}

}  // namespace conform
