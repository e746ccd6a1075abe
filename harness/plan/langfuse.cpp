#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

Json langfuse_client(const Node& written) {
  const bool supplied = written.text("mode") == "supplied";
  for (const Node& option : written.children) {
    const bool for_supplied = option.key == "provider";
    if (option.key != "mode" && option.scalar != false && for_supplied != supplied) {
      option.reject("`" + option.key +
                    "` applies only with `mode: " + (for_supplied ? "supplied`" : "credentials`"));
    }
  }
  if (written.flag("unknown_binding") && !written.flag("preexisting_same_key_client")) {
    written.at("unknown_binding").reject("`unknown_binding` needs `preexisting_same_key_client`");
  }
  return written.json();
}

void lower_langfuse_observer(Lowering& lowering) {
  const Node& source = lowering.source;
  const Node* const options = source.find(
      source.has("langfuse_observer_config") ? "langfuse_observer_config" : "langfuse_observer");
  const Node* const client = source.find("langfuse_client");
  if (options == nullptr && client == nullptr && !lowering.infers(Inferred::langfuse)) {
    return;
  }
  Json observer = Json::object();
  if (options != nullptr) {
    for (const Node& option : options->items()) {
      observer[option.key] =
          option.key.ends_with("_from_state") ? meaning_of(option) : option.json();
    }
  } else if (const Node* const shared_flag = source.find("disable_provider_payload")) {
    // Before `otel_observer` existed, the bare flag stood for whichever observer the case read.
    observer["disable_provider_payload"] = shared_flag->flag();
  }
  if (client != nullptr) {
    if (member(observer, "in_memory") == true) {
      client->reject("an observer with `in_memory` has a client already; leave one of them out");
    }
    observer["client"] = langfuse_client(*client);
  }
  lowering.plan["langfuse"] = std::move(observer);
  lowering.need("langfuse");
  lowering.needs_loopback = true;
}

}  // namespace

Family langfuse_family() {
  return {.begin = lower_langfuse_observer};
}

}  // namespace conform::plan
