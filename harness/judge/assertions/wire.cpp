#include "harness/judge/assertions/wire.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "harness/judge/assertions/assertions.hpp"

namespace conform::judge {
namespace {

/// The `{model}` segment of a Gemini request's path, or empty for any other request.
std::string model_in_path(const Json& request) {
  static const RE2 gemini_path(R"(/models/([^/:?]+):(?:streamG|g)enerateContent)");
  std::string model;
  RE2::PartialMatch(text_member(request, "path"), gemini_path, &model);
  return model;
}

Json body_as_asserted(const Json& request) {
  Json body = member(request, "body");
  if (const std::string model = model_in_path(request); !model.empty() && body.is_object()) {
    body["model"] = body.contains("model")
                        ? Json{{"in the URL", model}, {"and in the body", body["model"]}}
                        : Json(model);
  }
  return body;
}

Json wire_bodies(const Reading& reading) {
  Json bodies = Json::array();
  for (const Json& request : sent_requests(reading.block)) {
    bodies.push_back(body_as_asserted(request));
  }
  return bodies;
}

/// Every body for a written list, and the only one for a written mapping.
Json wire_request(const Reading& reading) {
  Json sent = wire_bodies(reading);
  if (reading.written.is_list()) {
    return sent;
  }
  if (sent.size() != 1) {
    throw std::runtime_error(std::format("{} requests were sent, not one", sent.size()));
  }
  return sent.front();
}

/// For assertions on every request, which would otherwise hold when nothing was sent.
std::vector<Json> at_least_one_request(const Json& block) {
  std::vector<Json> requests = sent_requests(block);
  if (requests.empty()) {
    throw std::runtime_error("no request was sent");
  }
  return requests;
}

/// Every top-level member of any body.
Json wire_members(const Reading& reading) {
  Json members = Json::object();
  for (const Json& request : at_least_one_request(reading.block)) {
    for (const auto& [name, value] : member(request, "body").items()) {
      members[name] = value;
    }
  }
  return members;
}

Json wire_member_is_absent(const Reading& reading) {
  const std::string& key = reading.written.key;
  return !wire_members(reading).contains(key.substr(0, key.rfind("_absent")));
}

/// For each request, its headers under the names as written.
Json wire_headers(const Reading& reading) {
  Json all = Json::array();
  for (const Json& request : at_least_one_request(reading.block)) {
    Json& headers = all.emplace_back(Json::object());
    for (const fixture::Node& written : reading.written.children) {
      headers[written.key] = member(member(request, "headers"), absl::AsciiStrToLower(written.key));
    }
  }
  return all;
}

Json wire_urls(const Reading& reading) {
  static const RE2 key_parameter(R"(([?&])key=[^&]*&|[?&]key=[^&]*$)");
  Json urls = Json::array();
  for (const Json& request : at_least_one_request(reading.block)) {
    std::string path = text_member(request, "path");
    RE2::Replace(&path, key_parameter, R"(\1)");
    urls.push_back(model_in_path(request).empty() ? text_member(request, "url") : path);
  }
  return urls;
}

std::optional<std::string> same_wire_bytes(const Reading& reading) {
  const Json calls = reading.written.peek_json();
  if (calls.size() < 2 || std::ranges::adjacent_find(calls) != calls.end()) {
    return "fewer than two calls to compare";
  }
  const std::span<const Json> actions = actions_of(reading.block);
  Json first;
  for (const Json& call : calls) {
    if (call < 0 || call >= actions.size()) {
      return std::format("there is no call {}", call.dump());
    }
    Json bytes;
    for (const Json& request : sent_requests(actions[call.get<std::size_t>()])) {
      bytes.push_back(member(request, "bytes"));
    }
    if (bytes.is_null()) {
      return std::format("call {} sent no request", call.dump());
    }
    if (first.is_null()) {
      first = bytes;
    } else if (bytes != first) {
      return std::format("calls {} and {} sent different bytes", calls.front().dump(), call.dump());
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Json> sent_requests(const Json& block) {
  const Json& arrived = member(block, "requests");
  std::vector<Json> requests(arrived.begin(), arrived.end());
  for (const Json& request : requests) {
    if (const Json& name = member(request, "repeated_member"); !name.is_null()) {
      throw std::runtime_error(std::format("a request has the member {} twice", name.dump()));
    }
  }
  // A mock's script is in call and chunk order. Requests to several mocks stay as they arrived.
  const auto scripted_by_first_mock = [&requests](const Json& request) {
    return member(request, "provider") == member(requests.front(), "provider") &&
           member(request, "reply_index").is_number();
  };
  if (std::ranges::all_of(requests, scripted_by_first_mock)) {
    std::ranges::stable_sort(requests, {},
                             [](const Json& request) { return request.value("reply_index", 0); });
  }
  return requests;
}

void check_wire_assertions(const fixture::Node& holder) {
  const fixture::Node* includes = holder.peek("expected_wire_request_includes");
  if (includes != nullptr && includes->has("absent_keys")) {
    includes->peek("absent_keys")->reject("write these as `expected_wire_request_absent_keys`");
  }
  const fixture::Node* bodies =
      includes != nullptr ? includes : holder.peek("expected_wire_request");
  const fixture::Node* count = holder.peek("expected_wire_request_count");
  if (bodies != nullptr && count != nullptr) {
    const std::size_t written = bodies->is_list() ? bodies->children.size() : 1;
    if (count->scalar != written) {
      count->reject(std::format("the count must be {}, as `{}` says", written, bodies->key));
    }
  }
  for (const fixture::Node& child : holder.children) {
    if (child.key == "calls" || child.key == "invocations") {
      std::ranges::for_each(child.children, check_wire_assertions);
    } else if (child.key == "resume" || child.key == "sequential_invocations") {
      check_wire_assertions(child);
    }
  }
}

AssertionFamily wire_assertions() {
  return {.readers = {{"wire_bodies", wire_bodies},
                      {"wire_request", wire_request},
                      {"wire_members", wire_members},
                      {"wire_member_is_absent", wire_member_is_absent},
                      {"wire_headers", wire_headers},
                      {"wire_urls", wire_urls}},
          .comparisons = {{"same_wire_bytes", same_wire_bytes}}};
}

}  // namespace conform::judge
