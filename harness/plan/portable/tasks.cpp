#include "harness/plan/portable/tasks.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

namespace conform::plan {
namespace {

class TaskUnfolder {
 public:
  TaskUnfolder(const fixture::Node& ensemble, const MockProvider& mock)
      : ensemble_(ensemble), mock_(mock) {}

  Outline run() && {
    const bool parallel = ensemble_.text("workflow") == "parallel";
    int number = 0;
    for (const fixture::Node& task : ensemble_.items("tasks")) {
      if (outline_.activities.front().fails && !parallel) {
        break;
      }
      if (!work(task, Activity::Kind::task, std::format("task_{}", ++number), 0)) {
        outline_.activities.front().fails = true;
      }
    }
    return std::move(outline_);
  }

 private:
  /// Says whether the work succeeds.
  bool work(const fixture::Node& written, Activity::Kind kind, const std::string& path,
            std::size_t parent) {
    const std::span<const fixture::Node> turns = written.items("turns");
    const bool fails = turns.back().has("fails");
    const std::size_t self = outline_.add({.kind = kind,
                                           .name = written.at("agent").text(),
                                           .path = path,
                                           .position = written.position,
                                           .parent = parent,
                                           .fails = fails});
    const std::vector<std::size_t> replies = replies_to(written.at("description").text());
    std::optional<std::size_t> call;
    for (std::size_t index = 0; index < turns.size(); ++index) {
      const fixture::Node& turn = turns[index];
      if (const fixture::Node* usage = turn.peek("usage")) {
        usage->reject("in a portable case each reply has token counts of its own; leave this out");
      }
      const std::string here = std::format("{}/turn_{}", path, index + 1);
      call = outline_.add({.kind = Activity::Kind::call,
                           .path = here,
                           .position = turn.position,
                           .parent = self,
                           .fails = turn.has("fails"),
                           .reply = replies.at(index),
                           .previous_call = call});
      for (const fixture::Node& name : turn.items("calls")) {
        add_tool(name, *call);
      }
      if (const fixture::Node* handed = turn.find("delegates")) {
        work(*handed, Activity::Kind::delegation, here + "/" + handed->at("agent").text(), self);
      }
    }
    if (fails && std::exchange(has_failed_call_, true) &&
        ensemble_.text("workflow") == "parallel") {
      turns.back().reject(
          "only its time ties a failed call to its span, so in a parallel ensemble "
          "only one may fail");
    }
    return !fails;
  }

  void add_tool(const fixture::Node& name, std::size_t call) {
    if (!called_.insert(name.text()).second) {
      name.reject("only its name ties a tool to its span, so call each tool once");
    }
    const fixture::Node& tool = ensemble_.at("tools").at(name.text());
    outline_.add({.kind = Activity::Kind::tool,
                  .name = name.text(),
                  .path = outline_.activities[call].path + "/" + name.text(),
                  .position = name.position,
                  .parent = outline_.activities[call].parent,
                  .fails = tool.text("outcome") == "ERROR",
                  .previous_call = call,
                  .duration_ms = static_cast<double>(tool.integer("duration_ms", 1))});
  }

  /// The mock picks the replies of a piece of work by a text that ends with its description's line.
  [[nodiscard]] std::vector<std::size_t> replies_to(const std::string& description) const {
    std::vector<std::size_t> replies;
    for (std::size_t index = 0; index < mock_.replies.size(); ++index) {
      if (mock_.replies[index].when.mentions.at(0).ends_with("\n" + description + "\n")) {
        replies.push_back(index);
      }
    }
    return replies;
  }

  const fixture::Node& ensemble_;
  const MockProvider& mock_;
  Outline outline_;
  std::set<std::string> called_;
  bool has_failed_call_ = false;
};

}  // namespace

Outline unfold_tasks(const fixture::Node& ensemble, const MockProvider& mock) {
  return TaskUnfolder(ensemble, mock).run();
}

}  // namespace conform::plan
