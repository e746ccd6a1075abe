#include "adapter/protocol/serve.hpp"

#include <istream>
#include <ostream>

namespace conform::protocol {
namespace {

Json handshake(const Description& description) {
  const auto& [node, agent, tool] = description.span_names;
  return {
      {"protocol", version},
      {"engine", {{"name", description.engine_name}, {"version", description.engine_version}}},
      {"features", description.features},
      {"capabilities", description.capabilities},
      {"span_names", {{"node", node ? Json(*node) : Json()}, {"agent", agent}, {"tool", tool}}}};
}

Json answer(Adapter& adapter, const std::string& line) {
  Json id;
  Json reply;
  try {
    const Json request = parse_json(line);
    id = member(request, "id");
    reply =
        request.contains("hello") ? handshake(adapter.describe()) : adapter.run(request.at("plan"));
  } catch (const Unsupported& missing) {
    reply = {{"unsupported", missing.feature()}, {"reason", missing.what()}};
  } catch (const std::exception& fault) {
    reply = {{"error", fault.what()}};
  }
  reply["id"] = id;
  return reply;
}

}  // namespace

void serve(Adapter& adapter, std::istream& requests, std::ostream& replies) {
  for (std::string line; std::getline(requests, line);) {
    replies << json_text(answer(adapter, line)) << '\n' << std::flush;
  }
}

}  // namespace conform::protocol
