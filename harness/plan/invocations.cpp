#include <utility>

#include "harness/plan/family.hpp"

namespace conform::plan {
namespace {

void read_call_arguments(Lowering& lowering, const Node& holder, Json& action) {
  if (const Node* state = holder.find("initial_state")) {
    action["state"] = state->is_null() ? Json::object() : state->json();
  }
  copy_renamed(holder, action);
  if (const Node* drain = holder.find("drain")) {
    action.erase("drain_timeout_ms");
    if (Json timeout = timeout_ms(*drain); !timeout.is_null()) {
      action["drain_timeout_ms"] = std::move(timeout);
    }
  }
  for (const Family& family : families()) {
    if (family.invoke != nullptr) {
      family.invoke(lowering, holder, action);
    }
  }
}

std::vector<std::size_t> add_repeated_calls(Lowering& lowering, const Node* count) {
  const std::int64_t runs = count == nullptr ? 1 : count->integer();
  std::vector<std::size_t> calls;
  calls.reserve(static_cast<std::size_t>(runs));
  for (std::int64_t run = 0; run < runs; ++run) {
    calls.push_back(lowering.add_action(invoke_action(lowering, {&lowering.source})));
  }
  return calls;
}

std::vector<std::size_t> add_listed_calls(Lowering& lowering, const Node& list) {
  if (list.children.empty()) {
    list.reject("list at least one invocation");
  }
  std::vector<std::size_t> calls;
  for (const Node& entry : list.items()) {
    calls.push_back(lowering.add_action(invoke_action(lowering, {&lowering.source, &entry})));
    lowering.observe(entry, {calls.back()});
  }
  return calls;
}

std::vector<std::size_t> add_written_calls(Lowering& lowering) {
  const Node& source = lowering.source;
  if (const Node* sequence = source.find("sequential_invocations")) {
    if (!sequence->flag("observer_persists_across", true)) {
      sequence->reject("observers always persist across a case's invocations");
    }
    return add_listed_calls(lowering, sequence->at("invocations"));
  }
  const Node* invocations = source.find("invocations");
  if (invocations != nullptr && invocations->is_list()) {
    return add_listed_calls(lowering, *invocations);
  }
  return add_repeated_calls(lowering,
                            invocations != nullptr ? invocations : source.find("run_count"));
}

}  // namespace

Json timeout_ms(const Node& drain) {
  const Node* seconds = drain.find("timeout_seconds");
  if (seconds == nullptr || seconds->is_null()) {
    return nullptr;
  }
  return seconds->number() * ms_per_second;
}

Json invoke_action(Lowering& lowering, const std::vector<const Node*>& holders) {
  Json action = {{"do", "invoke"}, {"graph", root_graph}, {"state", Json::object()}};
  for (const Node* holder : holders) {
    read_call_arguments(lowering, *holder, action);
    for (const std::string_view container : {"invoke", "invoke_with"}) {
      if (const Node* arguments = holder->find(container)) {
        read_call_arguments(lowering, *arguments, action);
      }
    }
  }
  return action;
}

void add_invocations(Lowering& lowering) {
  const Node& source = lowering.source;
  Json compile = {{"do", "compile"}, {"graph", root_graph}};
  if (!source.has("invocations") && !source.has("sequential_invocations") &&
      lowering.infers(Inferred::compile) && !lowering.infers(Inferred::invoke)) {
    if (const Node* unused = source.find("initial_state")) {
      unused->ignore();
    }
    lowering.add_action(std::move(compile));
    return;
  }
  lowering.observe(source, add_written_calls(lowering), source.has("run_count"));
  if (lowering.infers(Inferred::empty_phases)) {
    compile["observers"].push_back(
        {{"name", "no phases"}, {"graph", root_graph}, {"phases", Json::array()}});
    lowering.may_raise.push_back(lowering.add_action(std::move(compile)));
  }
}

}  // namespace conform::plan
