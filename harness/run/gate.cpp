#include "harness/run/gate.hpp"

#include <algorithm>
#include <atomic>
#include <format>
#include <iostream>
#include <map>
#include <mutex>

#include "harness/base/hash.hpp"
#include "harness/base/out_of_memory.hpp"
#include "harness/base/parallel.hpp"
#include "harness/base/text.hpp"
#include "harness/baseline/revision.hpp"
#include "harness/judge/claims/batches.hpp"
#include "harness/process/interruption.hpp"
#include "harness/results/citations.hpp"
#include "harness/run/caveats.hpp"
#include "harness/run/evidence_folder.hpp"
#include "harness/run/selection.hpp"
#include "harness/run/served_case.hpp"

namespace conform::run {
namespace {

/// A case with more generated text than this is queued alone, since a full queue of such cases
/// would exhaust memory.
constexpr std::size_t most_queued_bytes_a_case = std::size_t{1} << 20U;

/// In a run of more cases, the spans of those that pass lose their attributes, to keep the HTML
/// report small.
constexpr std::size_t most_cases_in_detail = 2000;

void drop_attributes_if_passed(CaseResult& result) {
  for (Timeline* timeline : {&result.spans, &result.observations}) {
    for (Bar& bar : timeline->bars) {
      if (result.verdict == Verdict::pass) {
        bar.attributes = std::vector<ShownAttribute>();
        bar.events = std::vector<ShownEvent>();
      }
    }
  }
}

std::vector<std::filesystem::path> baselines_and_claims(const Baseline& baseline,
                                                        const GateSettings& settings) {
  std::vector<std::filesystem::path> files = settings.claim_files;
  for (const BaselineFile& file : baseline.files()) {
    files.emplace_back(file.path);
  }
  return files;
}

/// One run of the gate, from the files to the results.
class Gate {
 public:
  explicit Gate(const GateSettings& settings)
      : settings_(settings),
        filter_(settings.filter),
        baseline_(settings.baselines, settings.update_baseline),
        inventory_(settings.paths, baselines_and_claims(baseline_, settings)) {
    baseline_.require_unambiguous(inventory_);
    results_.adapter = settings.workers.adapter.text;
    results_.shard = settings.shard;
    command_keys_.add_command(settings.workers.adapter.arguments);
  }

  void run_on_workers() {
    Workers workers(settings_.workers, settings_.filter.empty() ? inventory_.files.size() : 1);
    load([&](judge::PreparedCase prepared, const CaseResult& named) {
      const double sleep_ms = prepared.lowered.sleep_ms;
      if (prepared.lowered.generated_bytes > most_queued_bytes_a_case) {
        workers.wait();
      }
      return workers.submit(
          [this, &workers, named, prepared = std::move(prepared)](Worker& worker) {
            if (gives_up()) {
              return;
            }
            run_case(prepared, named, workers.engine(),
                     [&](const judge::PreparedCase& same) { return worker.execute(same); });
          },
          sleep_ms);
    });
    judge::compile_announced_queries();
    workers.wait();
    adapter_ = workers.engine();
  }

  void serve() {
    std::optional<judge::PreparedCase> selected;
    CaseResult selected_name;
    load([&](judge::PreparedCase prepared, const CaseResult& named) {
      const std::scoped_lock lock(mutex_);
      selected_name = named;
      selected = std::move(prepared);
      return true;
    });
    if (found_ > 1) {
      throw std::runtime_error(std::format(
          "--serve takes one case, and {} are selected; choose one with --filter", found_.load()));
    }
    if (selected) {
      ServedCase served(selected->lowered, settings_.evidence_folder, std::cerr);
      Loopback loopback;
      run_case(*selected, selected_name, adapter_, [&](const judge::PreparedCase& same) {
        Execution execution = execute(same, served, loopback, settings_.workers.rules);
        adapter_ = served.describe();
        return execution;
      });
    }
    results_.adapter.clear();
  }

  std::vector<CaseResult> list() {
    load([&](const judge::PreparedCase&, const CaseResult& named) {
      record(named);
      return true;
    });
    require_selection();
    sort_cases(results_.cases);
    return std::move(results_.cases);
  }

  RunResults finish() {
    results_.interrupted = interrupted() || gave_up_;
    if (gave_up_) {
      results_.notes.emplace_back("--fail-fast stopped the run at its first failure.");
    }
    if (!results_.interrupted) {
      require_selection();
    }
    if (found_ > most_cases_in_detail) {
      std::ranges::for_each(results_.cases, drop_attributes_if_passed);
    }
    for (const auto& [list, secrets] : secrets_in_command_) {
      results_.adapter = secrets.hidden_in(results_.adapter);
      for (CaseResult& result : results_.cases) {
        result.rerun = secrets.hidden_in(result.rerun);
      }
    }
    results_.engine_name = adapter_.engine_name.empty() ? "unknown engine" : adapter_.engine_name;
    results_.engine_version = adapter_.engine_version;
    results_.selection = std::format("{:016x}", selection_digest_.load());
    sort_cases(results_.cases);
    if (!results_.interrupted) {
      try {
        revise_baseline();
      } catch (const std::runtime_error& error) {
        results_.notes.push_back(
            std::format("The baseline could not be revised: {}.", error.what()));
        settings_.on_unwritten_baseline(error.what());
      }
      report_on_baseline();
    }
    std::ranges::move(caveats_.notes(), std::back_inserter(results_.notes));
    return std::move(results_);
  }

 private:
  /// Takes a case that is ready to run, with a result that names it, and says whether to go on.
  using Receiver = std::function<bool(judge::PreparedCase, const CaseResult&)>;

  void require_selection() const {
    if (!any_selected_) {
      throw std::runtime_error(
          settings_.ids
              ? "no case selected: none of these failed when it last ran on this adapter"
              : std::format("no case selected: --filter `{}` is in no <suite>.<file stem>/<case>",
                            settings_.filter));
    }
  }

  /// Whether to leave out the case in hand, because an earlier one failed.
  bool gives_up() {
    const bool stops = settings_.fail_fast && any_failed_;
    if (stops) {
      gave_up_ = true;
    }
    return stops;
  }

  void load(const Receiver& receive) {
    vocabulary_.emplace(settings_.claim_files);
    parallel_while(inventory_.files.size(), [&](std::size_t index) {
      return !interrupted() && load_file(inventory_.files[index], receive);
    });
  }

  bool load_file(fixture::Inventory::File& file, const Receiver& receive) {
    std::vector<fixture::Case> cases = fixture::load_cases(file.path);
    std::vector<CaseResult> named;
    std::ranges::transform(cases, std::back_inserter(named), result_for);
    add_citations(named);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      fixture::Case& loaded = cases[index];
      CaseResult& result = named[index];
      // A file that cannot be read may hold any case, so no filter passes it over.
      const bool unreadable = loaded.error.has_value();
      if (!unreadable) {
        file.cases.insert(loaded.name);
      }
      note_secrets_in_command(loaded.source);
      if (!select(result, unreadable)) {
        continue;
      }
      if (gives_up()) {
        return false;
      }
      result.digest = unreadable ? "" : case_digest(loaded);
      std::optional<judge::PreparedCase> prepared;
      try {
        prepared = judge::prepare(std::move(loaded), *vocabulary_);
      } catch (const fixture::Error& error) {
        result.conclude(error);
      } catch (const std::exception& error) {
        result.conclude(Verdict::error, "not_judged", reason_of(error));
      }
      if (!prepared) {
        baseline_.apply(result);
        record(std::move(result));
      } else if (!receive(std::move(*prepared), result)) {
        return false;
      }
    }
    return true;
  }

  /// Says whether this run is to judge the case. The digest also counts other shards' cases.
  bool select(const CaseResult& named, bool whatever_the_filter) {
    const std::string id = named.id();
    if (!whatever_the_filter &&
        (!filter_.takes(id, named.name) || (settings_.ids && !settings_.ids->contains(id)))) {
      return false;
    }
    any_selected_ = true;
    selection_digest_ += stable_hash(id);
    const bool ours = !settings_.shard || settings_.shard->holds(id);
    found_ += ours ? 1 : 0;
    return ours;
  }

  /// Runs the case `--repeat` times, and returns the first of the runs with the worst outcome.
  Execution repeat_case(const judge::PreparedCase& prepared, const protocol::Description& adapter,
                        const Executor& execute_once, const judge::Secrets& secrets) {
    const auto gravity = [](const CaseResult& result) {
      return (result.verdict == Verdict::error ? 2 : 0) + (passes_gate(result.verdict) ? 0 : 2) +
             (result.findings.empty() ? 0 : 1);
    };
    VerdictCounts verdicts;
    Execution worst;
    double seconds = 0;
    for (int round = 0; round < settings_.repeat; ++round) {
      Execution execution = settings_.around_execution
                                ? settings_.around_execution(prepared, adapter, execute_once)
                                : execute_once(prepared);
      secrets.hide_in_result(execution.result);
      baseline_.apply(execution.result, adapter);
      verdicts.add(execution.result.verdict);
      seconds += execution.result.seconds;
      if (round == 0 || gravity(execution.result) > gravity(worst.result)) {
        worst = std::move(execution);
      }
    }
    worst.result.seconds = seconds;
    if (verdicts.of(worst.result.verdict) < verdicts.total()) {
      worst.result.flaky = verdicts.text();
      worst.result.verdict =
          worst.result.verdict == Verdict::error ? Verdict::error : Verdict::fail;
    }
    return worst;
  }

  void run_case(const judge::PreparedCase& prepared, const CaseResult& named,
                const protocol::Description& adapter, const Executor& execute_once) {
    judge::Secrets secrets;
    secrets.add_lists_below(prepared.source->source);
    if (secrets.size() > 0) {
      secrets.add_command(settings_.workers.adapter.arguments);
    } else {
      secrets = command_keys_;
    }
    Execution execution = repeat_case(prepared, adapter, execute_once, secrets);
    caveats_.add(prepared, execution, adapter);
    execution.result.companion = named.companion;
    execution.result.sections = named.sections;
    execution.result.digest = named.digest;
    if (settings_.all_timelines || !passes_gate(execution.result.verdict)) {
      execution.draw_timelines(settings_.scope);
      if (found_ > most_cases_in_detail) {
        drop_attributes_if_passed(execution.result);
      }
      secrets.hide_in_result(execution.result);
    }
    if (!settings_.evidence_folder.empty()) {
      keep_evidence(settings_.evidence_folder, prepared, execution, secrets,
                    inventory_.has_twins(execution.result.fixture_name()));
    }
    if (settings_.on_execution) {
      settings_.on_execution(prepared, execution);
    }
    record(std::move(execution.result));
  }

  /// A `never_exported` may show that a part of the adapter's command is a secret, even if its case
  /// is left to another shard.
  void note_secrets_in_command(const fixture::Node& node) {
    const auto& adapter = settings_.workers.adapter;
    if (adapter.text.empty()) {
      return;
    }
    for (const fixture::Node& child : node.children) {
      if (child.key != "never_exported") {
        note_secrets_in_command(child);
        continue;
      }
      const std::string list = json_text(child.peek_json());
      const std::scoped_lock lock(mutex_);
      if (!secrets_in_command_.contains(list)) {
        secrets_in_command_[list] = judge::Secrets::to_hide(child, adapter.arguments);
      }
    }
  }

  void record(CaseResult result) {
    if (result.verdict != Verdict::pass) {
      const std::string filter =
          result.name == result.stem
              ? ""
              : " --filter " + shell_word("^" + literal_pattern(result.name) + "$");
      result.rerun = std::format("{} {}{}{}", settings_.rerun_command, shell_word(result.file),
                                 filter, settings_.rerun_options);
    }
    const std::scoped_lock lock(mutex_);
    finished_.add(result.verdict);
    any_failed_ = finished_.failing() > 0;
    results_.cases.push_back(std::move(result));
    if (settings_.on_progress) {
      settings_.on_progress(finished_, found_);
    }
  }

  /// Whether the run was wide enough to say that an entry excuses nothing, or is for every case.
  [[nodiscard]] bool ran_whole_folders() const {
    return settings_.filter.empty() && !settings_.ids && !settings_.shard &&
           std::ranges::all_of(settings_.paths, [](const std::filesystem::path& path) {
             return std::filesystem::is_directory(path);
           });
  }

  void revise_baseline() {
    if (!settings_.update_baseline && !settings_.prune_baseline) {
      return;
    }
    // Read anew, so that what was written there during a long run is kept.
    baseline_ = Baseline(settings_.baselines, settings_.update_baseline);
    BaselineRevision revision(baseline_, inventory_, adapter_);
    // A part of the cases cannot show that a fault is in all of them.
    if (settings_.update_baseline && ran_whole_folders()) {
      revision.generalise(results_.cases);
    }
    for (const CaseResult& result : results_.cases) {
      settings_.update_baseline ? revision.update(result) : revision.prune(result);
    }
    for (const Misdirection& misdirection : baseline_.misdirected(inventory_)) {
      revision.remove(*misdirection.entry);
    }
    std::filesystem::path destination = settings_.baselines.back();
    if (std::filesystem::is_directory(destination)) {
      destination /= "unexplained.yaml";
    }
    results_.notes = revision.write(settings_.update_baseline ? destination.string() : "");
    baseline_ = Baseline(settings_.baselines);
    for (CaseResult& result : results_.cases) {
      baseline_.apply(result, adapter_);
    }
  }

  void report_on_baseline() {
    std::ranges::move(baseline_.notes(results_.cases, ran_whole_folders()),
                      std::back_inserter(results_.notes));
    for (const auto& [entry, message] : baseline_.misdirected(inventory_)) {
      CaseResult result{.suite = "baseline",
                        .stem = std::filesystem::path(entry->baseline_file).stem(),
                        .name = case_id(entry->subject, entry->case_name),
                        .file = entry->baseline_file,
                        .position = entry->position};
      result.conclude(Verdict::error, "baseline_invalid", message);
      if (filter_.takes(result.name, entry->case_name) &&
          (!settings_.shard || settings_.shard->holds(result.id()))) {
        results_.cases.push_back(std::move(result));
      }
    }
  }

  const GateSettings& settings_;
  const CaseFilter filter_;
  Baseline baseline_;
  fixture::Inventory inventory_;
  /// Built once the adapters are starting, so that the two overlap.
  std::optional<spec::Vocabulary> vocabulary_;
  protocol::Description adapter_;
  judge::Secrets command_keys_;
  Caveats caveats_;

  std::atomic<bool> any_selected_ = false;
  std::atomic<bool> any_failed_ = false;
  std::atomic<bool> gave_up_ = false;
  std::atomic<std::uint64_t> selection_digest_ = 0;
  std::atomic<std::size_t> found_ = 0;

  std::mutex mutex_;
  /// By the text of their list, so that all shards hide them in one order.
  std::map<std::string, judge::Secrets> secrets_in_command_;
  VerdictCounts finished_;
  RunResults results_;
};

}  // namespace

RunResults run_gate(const GateSettings& settings) {
  const Clock::time_point began = Clock::now();
  Gate gate(settings);
  try {
    settings.serve ? gate.serve() : gate.run_on_workers();
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): `finish` notes it
  }
  RunResults results = gate.finish();
  results.seconds = std::chrono::duration<double>(Clock::now() - began).count();
  return results;
}

std::vector<CaseResult> list_cases(const GateSettings& settings) {
  return Gate(settings).list();
}

}  // namespace conform::run
