#include "adapter/reference/checkpoint/checkpoint_journal.hpp"

#include <algorithm>
#include <format>

#include "adapter/reference/observability/telemetry.hpp"
#include "adapter/reference/runtime/engine.hpp"

namespace conform::reference {
namespace {

std::vector<std::string> path_to_depth(const Lineage& lineage, std::size_t depth) {
  std::vector<std::string> path;
  for (const Boundary& boundary : std::span(lineage.boundaries).first(depth)) {
    path.push_back(boundary.node);
  }
  return path;
}

Json enclosing_link(Json path, Json node, std::size_t index) {
  return {{"namespace", std::move(path)},
          {"fan_out_node_name", std::move(node)},
          {"fan_out_index", index}};
}

Json place_at(const Lineage& lineage, std::size_t depth) {
  Json enclosing = Json::array();
  for (std::size_t outer = 0; outer < depth; ++outer) {
    const Boundary& boundary = lineage.boundaries[outer];
    if (boundary.fan_out_index) {
      enclosing.push_back(enclosing_link(path_to_depth(lineage, outer), boundary.node,
                                         static_cast<std::size_t>(*boundary.fan_out_index)));
    }
  }
  const bool is_boundary = depth < lineage.boundaries.size();
  return fan_out_place(path_to_depth(lineage, depth),
                       is_boundary ? lineage.boundaries[depth].node : lineage.node,
                       std::move(enclosing));
}

/// The depth of the innermost fan-out instance, in a lineage that has one.
std::size_t innermost_instance(const Lineage& lineage) {
  std::size_t depth = lineage.boundaries.size() - 1;
  while (!lineage.boundaries[depth].fan_out_index) {
    --depth;
  }
  return depth;
}

int last_step(const CheckpointRecord& record) {
  const auto& positions = record.completed_positions;
  return positions.empty() ? -1 : positions.back()->value("step", 0);
}

std::vector<Snapshot> states_in(const Context& context) {
  std::vector<Snapshot> states = context.parent_states;
  states.push_back(context.state);
  return states;
}

}  // namespace

CheckpointJournal::CheckpointJournal(Checkpointer& checkpointer, CheckpointRecord start,
                                     const Json& crash, int first_step)
    : checkpointer_(checkpointer),
      record_(std::move(start)),
      crash_(crash),
      resumable_states_(record_.states),
      step_offset_(last_step(record_) + 1 - first_step) {
  const ResumePoint last = record_.resume_point();
  const auto merged =
      record_.fan_outs.find(json_text(fan_out_place(last.path, last.node, Json::array())));
  if (merged != record_.fan_outs.end() &&
      std::ranges::all_of(merged->second.instances, [](const InstanceProgress& instance) {
        return instance.contribution != nullptr;
      })) {
    record_.fan_outs.erase(merged);  // A loop that enters it again must run it afresh.
  }
  for (const auto& [key, progress] : record_.fan_outs) {
    restored_.insert(key);
  }
}

void CheckpointJournal::node_merged(const Context& context, int step, bool is_last) {
  const Lineage& lineage = context.lineage;
  const std::size_t depth = lineage.boundaries.size();
  const std::optional<int> index = lineage.fan_out_index();
  // A subgraph node has no step of its own, and completes after the nodes inside it.
  const int position_step = std::max(step + step_offset_, index ? 0 : last_step(record_));
  const Snapshot position = node_position(path_to_depth(lineage, depth), lineage.node,
                                          position_step, lineage.attempt_index, index);
  if (!lineage.branch_name()) {
    if (!index) {
      record_.completed_positions.push_back(position);
      resumable_states_ = states_in(context);
    } else if (FanOutProgress* progress = fan_out_at(lineage, innermost_instance(lineage))) {
      progress->instances.at(static_cast<std::size_t>(*index)).inner_positions.push_back(position);
    }
  }
  // The last node of an instance shares its save with the instance's contribution.
  const bool ends_instance = is_last && depth > 0 && lineage.boundaries.back().fan_out_index;
  if (!ends_instance) {
    save(context, index.has_value());
  }
  if (!lineage.branch_name()) {
    // A fan-out's own save is the last that shows it, with every instance completed.
    record_.fan_outs.erase(json_text(place_at(lineage, depth)));
  }
  if (member(crash_, "node") == lineage.node && !crash_.contains("index")) {
    crash();
  }
}

void CheckpointJournal::attempt_failed(const Context& context, NodeEvent::Kind kind) {
  if (kind != NodeEvent::Kind::subgraph) {
    // A failed fan-out has nothing to save but the progress of its instances.
    save(context, kind == NodeEvent::Kind::fan_out || context.lineage.fan_out_index());
  }
}

std::vector<std::optional<Contribution>> CheckpointJournal::fan_out_started(const Context& context,
                                                                            std::size_t count) {
  std::vector<std::optional<Contribution>> contributions(count);
  if (context.lineage.branch_name()) {
    return contributions;
  }
  const Json place = place_at(context.lineage, context.lineage.boundaries.size());
  FanOutProgress& progress = record_.fan_outs[json_text(place)];
  if (restored_.erase(json_text(place)) == 0) {
    progress = {.place = place, .instances = std::vector<InstanceProgress>(count)};
  }
  if (progress.instances.size() != count) {
    throw Abort{std::make_shared<const Error>(
        invalid_record(std::format("fan-out '{}' was saved with {} instances and now has {}",
                                   context.lineage.node, progress.instances.size(), count)))};
  }
  for (std::size_t index = 0; index < count; ++index) {
    if (const auto& saved = progress.instances[index].contribution) {
      contributions[index] = *saved;
    }
  }
  return contributions;
}

void CheckpointJournal::instance_started(const Context& context, std::size_t index) {
  if (FanOutProgress* progress = fan_out_at(context.lineage, context.lineage.boundaries.size())) {
    progress->instances.at(index) = {.started = true};
  }
}

void CheckpointJournal::instance_completed(const Context& context, std::size_t index,
                                           const Contribution& contribution) {
  if (FanOutProgress* progress = fan_out_at(context.lineage, context.lineage.boundaries.size())) {
    progress->instances.at(index) = {
        .started = true, .contribution = std::make_shared<const Contribution>(contribution)};
    forget_nested_in(progress->place, index);
  }
  save(context, true);
  if (member(crash_, "node") == context.lineage.node && member(crash_, "index") == index) {
    crash();
  }
}

void CheckpointJournal::crash() {
  crashed_ = true;
  if (member(crash_, "raises") == true) {
    throw Error("RuntimeError", "", "the fan-out was aborted");
  }
  throw Abort{};
}

FanOutProgress* CheckpointJournal::fan_out_at(const Lineage& lineage, std::size_t depth) {
  if (lineage.branch_name()) {
    return nullptr;
  }
  const auto found = record_.fan_outs.find(json_text(place_at(lineage, depth)));
  return found == record_.fan_outs.end() ? nullptr : &found->second;
}

void CheckpointJournal::forget_nested_in(const Json& place, std::size_t index) {
  Json lineage = place.at("enclosing_fan_out_lineage");
  lineage.push_back(enclosing_link(place.at("namespace"), place.at("fan_out_node_name"), index));
  std::erase_if(record_.fan_outs, [&](const auto& entry) {
    const Json& enclosing = entry.second.place.at("enclosing_fan_out_lineage");
    return enclosing.size() >= lineage.size() &&
           std::equal(lineage.begin(), lineage.end(), enclosing.begin());
  });
}

void CheckpointJournal::save(const Context& context, bool may_batch) {
  if (crashed_) {
    return;
  }
  // Whatever lies deeper than the last position is run again, so its states only inform a reader.
  record_.states = states_in(context);
  record_.states.resize(std::max(record_.states.size(), resumable_states_.size()));
  std::ranges::copy(resumable_states_, record_.states.begin());
  record_.last_saved_at = context.scheduler().timestamp();
  const Json& config = member(context.engine->plan(), "checkpointer");
  if (member(config, "saves_fail") == true) {
    throw Error("CheckpointSaveFailed", "checkpoint_save_failed", "the store is full, as planned");
  }
  checkpointer_.save(record_, may_batch);
  if (member(config, "log_saves") == true) {
    context.record("checkpoint_saves", describe(record_));
  }
  if (member(member(context.engine->plan(), "otel"), "observer").contains("checkpoint_spans")) {
    context.dispatch(TypedEvent{.type = std::string(observability::checkpoint_saved),
                                .fields = Json::object(),
                                .internal = true});
  }
}

Error invalid_record(const std::string& problem, ErrorPtr cause) {
  return {"CheckpointRecordInvalid", "checkpoint_record_invalid",
          "the checkpoint does not fit the graph: " + problem, Json::object(), std::move(cause)};
}

}  // namespace conform::reference
