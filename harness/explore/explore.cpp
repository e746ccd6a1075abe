#include "harness/explore/explore.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <mutex>
#include <ranges>
#include <stdexcept>

#include "harness/base/hash.hpp"
#include "harness/base/replace_file.hpp"
#include "harness/base/text.hpp"
#include "harness/explore/causes.hpp"
#include "harness/explore/generator.hpp"
#include "harness/explore/model/shapes.hpp"
#include "harness/fixture/yaml.hpp"
#include "harness/process/interruption.hpp"

namespace conform::explore {
namespace {

/// Cases run in batches, and failures are looked into between them in a fixed order, so that the
/// number of workers changes nothing. Batches grow, so that an adapter which hangs costs little.
constexpr std::size_t first_batch = 4;
constexpr std::size_t largest_batch = 1024;
constexpr std::size_t most_timeouts = 4;
/// How often a fixture must fail in a row before it is believed.
constexpr int confirmations = 3;

/// One line, whatever an adapter calls its engine.
std::string comment_line(const std::string& text) {
  std::string line = "# " + abridged(text, 200);
  std::ranges::replace_if(line, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  return line + "\n";
}

/// The shapes that are not just the start of another.
std::string shape_comments(const Scenario& scenario) {
  const std::vector<std::string> shapes = shapes_of(scenario);
  std::string text;
  for (auto shape = shapes.begin(); shape != shapes.end(); ++shape) {
    if (shape + 1 == shapes.end() || !(shape + 1)->starts_with(*shape + "/")) {
      text += "# Shape: " + *shape + "\n";
    }
  }
  return text;
}

class Explorer {
 public:
  explicit Explorer(const Settings& settings)
      : settings_(settings),
        trials_(settings.workers, settings.baselines, settings.count),
        repertoire_(trials_.engine(), settings.portable),
        causes_(trials_, repertoire_) {
    found_.engine = trials_.engine();
    found_.lacking = repertoire_.lacking;
    for (const BaselineFile& file : trials_.baseline().files()) {
      for (const BaselineEntry& entry : file.entries) {
        found_.unchecked_shapes += entry.unchecked.empty() ? 0 : 1;
      }
    }
  }

  Exploration run() && {
    unless_interrupted([this] { search(); });
    for (const Cause& cause : causes_.sorted()) {
      write(cause);
    }
    if (judged_ == 0 && found_.discoveries.empty() && !found_.interrupted) {
      throw std::runtime_error(
          "no generated case was judged, since each needs a feature that the adapter does not "
          "declare; run it without --baseline to see which");
    }
    found_.shrinking_runs = trials_.remembered();
    return std::move(found_);
  }

 private:
  void unless_interrupted(const std::function<void()>& work) {
    try {
      work();
    } catch (const Interrupted&) {
      found_.interrupted = true;
    }
  }

  void search() {
    std::size_t first = 0;
    for (std::size_t size = first_batch; first < settings_.count && timeouts_ < most_timeouts;
         size = timeouts_ > 0 ? first_batch : std::min(size * 4, largest_batch)) {
      const std::size_t end = std::min(first + size, settings_.count);
      run_batch(first, end);
      first = end;
    }
    found_.gave_up = first < settings_.count;
  }

  void run_batch(std::size_t first, std::size_t end) {
    std::vector<Scenario> scenarios;
    for (std::size_t index = first; index < end; ++index) {
      scenarios.push_back(generate(repertoire_, trials_.baseline(), settings_.seed, index));
    }
    std::vector<Trial> failures(scenarios.size());
    std::mutex mutex;
    trials_.run_all(scenarios, [&](std::size_t index, Trial trial) {
      const std::scoped_lock lock(mutex);
      found_.verdicts.add(trial.result.verdict);
      const Verdict earned = trial.result.verdict_without_baseline;
      judged_ += earned == Verdict::pass || earned == Verdict::fail ? 1 : 0;
      found_.assertions += trial.result.assertions;
      timeouts_ +=
          static_cast<std::size_t>(std::ranges::count_if(trial.symptoms, &Symptom::is_timeout));
      if (!trial.symptoms.empty()) {
        failures[index] = std::move(trial);
      }
      if (settings_.on_progress) {
        settings_.on_progress(found_.verdicts, settings_.count);
      }
    });
    // Small scenarios are the quickest to shrink, and what they show explains the large ones.
    std::vector<std::pair<std::size_t, std::size_t>> failing;
    for (std::size_t index = 0; index < scenarios.size(); ++index) {
      if (!failures[index].symptoms.empty()) {
        failing.emplace_back(size_of(scenarios[index]), index);
      }
    }
    std::ranges::sort(failing);
    for (const auto& [size, index] : failing) {
      causes_.add(scenarios[index], failures[index], first + index);
    }
  }

  struct File {
    std::filesystem::path path;
    std::string text;
  };

  [[nodiscard]] std::string clause_of(const Symptom& symptom) const {
    return settings_.portable ? "the lineage rules in conform's docs/portable.md"
                              : symptom.clause();
  }

  /// The name depends on the fixture alone, so that a baseline can name it whatever the seed.
  [[nodiscard]] File file_for(const Failure& failure) const {
    const std::string body = fixture::yaml_text(write_document(failure.scenario).fixture);
    const std::string name =
        std::format("{}-{:06x}.yaml", failure.symptom.slug(), stable_hash(body) & 0xFFFFFFU);
    const std::string header =
        comment_line(std::format("Found by `conform explore{} --seed {}` on {} {}:",
                                 settings_.portable ? " --portable" : "", settings_.seed,
                                 found_.engine.engine_name, found_.engine.engine_version)) +
        comment_line(failure.symptom.sentence() + ".") +
        comment_line("See " + clause_of(failure.symptom) + ".");
    return {settings_.folder / name, header + shape_comments(failure.scenario) + "\n" + body};
  }

  /// Whether the file shows the symptom, or is excused for it, each time. Keeps the last result.
  bool confirm(const Failure& failure, CaseResult& result) {
    const File file = file_for(failure);
    const auto shows = [&](const std::vector<Symptom>& symptoms) {
      return std::ranges::count(symptoms, failure.symptom.sentence(), &Symptom::sentence) > 0;
    };
    for (int round = failure.symptom.is_timeout() ? 1 : confirmations; round > 0; --round) {
      Trial trial = trials_.run_as_file(failure.scenario, file.path, file.text);
      result = std::move(trial.result);
      const bool listed =
          result.verdict == Verdict::known && shows(trials_.symptoms(failure.scenario));
      if (!listed && !shows(trial.symptoms)) {
        return false;
      }
    }
    return true;
  }

  /// Writes the smallest fixture that fails reliably, or else the generated case itself.
  void write(const Cause& cause) {
    Discovery discovery{.cases = cause.cases.size()};
    const Failure* chosen = &cause.minimal();
    unless_interrupted([&] {
      for (const Failure& failure : std::views::reverse(cause.trail)) {
        chosen = &failure;
        discovery.recurs = confirm(failure, discovery.result);
        if (discovery.recurs) {
          return;
        }
      }
    });
    const File file = file_for(*chosen);
    if (!discovery.recurs) {
      discovery.result = trials_.as_in_file(found_.interrupted ? CaseResult() : cause.first_result,
                                            chosen->scenario, file.path, file.text);
      std::string& message = discovery.result.message;
      message = (found_.interrupted ? "the file was written without being run"
                                    : "this did not happen again in every run") +
                (message.empty() ? "" : "\n" + message);
    }
    if (discovery.result.verdict == Verdict::known) {
      ++found_.known_causes;
      return;
    }
    if (std::ranges::count(written_, file.path) > 0) {
      return;
    }
    written_.push_back(file.path);
    replace_file(file.path, file.text);
    discovery.sentence = chosen->symptom.sentence();
    discovery.result.discovery = {discovery.sentence, clause_of(chosen->symptom),
                                  std::to_string(settings_.seed), file.text};
    for (const Symptom& symptom : cause.symptoms) {
      if (symptom != chosen->symptom) {
        discovery.other_symptoms.push_back(symptom.sentence());
      }
    }
    discovery.nodes = node_count(chosen->scenario);
    found_.discoveries.push_back(std::move(discovery));
  }

  const Settings& settings_;
  Trials trials_;
  const Repertoire repertoire_;
  Causes causes_;
  std::size_t timeouts_ = 0;
  std::size_t judged_ = 0;
  std::vector<std::filesystem::path> written_;
  Exploration found_;
};

}  // namespace

Exploration explore(const Settings& settings) {
  try {
    return Explorer(settings).run();
  } catch (const Interrupted&) {
    return {.interrupted = true};
  }
}

}  // namespace conform::explore
