#include "reports/json.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "harness/base/text.hpp"
#include "harness/fixture/yaml.hpp"
#include "reports/cause_list.hpp"
#include "reports/stored_mismatch.hpp"

namespace conform::reports {
namespace {

/// 10,000 cases that all fail take about a tenth of this.
constexpr std::size_t max_results_bytes = std::size_t{512} << 20U;

constexpr std::size_t longest_bar_text = 200;
constexpr std::size_t longest_attribute = 8000;

/// In the order of `TreeLine::Mark`.
constexpr std::array<std::string_view, 6> mark_names{"same",  "changed",  "missing",
                                                     "extra", "expected", "moved"};

/// In the order of `TreeLine::Sides`.
constexpr std::array<std::string_view, 3> side_names{"", "expected", "observed"};

double to_thousandths(double value) {
  return std::round(value * 1000) / 1000;
}

/// Leaves out what is empty, which keeps a passing case to one short line.
void put_unless_empty(Json& object, const char* key, Json value) {
  if (value.is_string() ? !value.get_ref<const std::string&>().empty() : !value.empty()) {
    object[key] = std::move(value);
  }
}

Json tree_json(const TreeDrawing& tree) {
  Json lines = Json::array();
  for (const TreeLine& line : tree.lines) {
    lines.push_back({{"depth", line.depth},
                     {"label", line.label},
                     {"mark", mark_names.at(static_cast<std::size_t>(line.mark))},
                     {"line", line.line}});
    put_unless_empty(lines.back(), "only", side_names.at(static_cast<std::size_t>(line.sides)));
    put_unless_empty(lines.back(), "written", line.written);
  }
  return {{"title", tree.title}, {"lines", std::move(lines)}};
}

Json attributes_json(const std::vector<ShownAttribute>& attributes) {
  Json pairs;
  for (const auto& [key, text] : attributes) {
    pairs.push_back(Json::array({key, abridged(text, longest_attribute)}));
  }
  return pairs;
}

Json bar_json(const Bar& bar) {
  Json written = {{"depth", bar.depth},
                  {"name", abridged(bar.name, longest_bar_text)},
                  {"detail", bar.detail},
                  {"start_ms", to_thousandths(bar.start_ms)},
                  {"end_ms", to_thousandths(bar.end_ms)}};
  put_unless_empty(written, "failed", bar.failed ? Json(true) : Json());
  put_unless_empty(written, "unended", bar.unended ? Json(true) : Json());
  put_unless_empty(written, "trace", bar.trace);
  put_unless_empty(written, "summary", abridged(bar.summary, longest_bar_text));
  put_unless_empty(written, "attributes", attributes_json(bar.attributes));
  for (const ShownEvent& event : bar.events) {
    written["events"].push_back({{"name", event.name}, {"time_ms", to_thousandths(event.time_ms)}});
    put_unless_empty(written["events"].back(), "attributes", attributes_json(event.attributes));
  }
  return written;
}

Json timeline_json(const Timeline& timeline) {
  Json bars;
  for (const Bar& bar : timeline.bars) {
    bars.push_back(bar_json(bar));
  }
  return bars.empty() ? Json() : Json{{"bars", std::move(bars)}, {"left_out", timeline.left_out}};
}

Json case_json(const CaseResult& result) {
  Json written = {{"suite", result.suite},
                  {"stem", result.stem},
                  {"name", result.name},
                  {"verdict", name_of(result.verdict)},
                  {"file", result.file},
                  {"line", result.position.line},
                  {"column", result.position.column},
                  {"seconds", to_thousandths(result.seconds)},
                  {"assertions", result.assertions},
                  {"claims",
                   {{"queried", result.claims.queried},
                    {"implied", result.claims.implied},
                    {"unobservable", result.claims.unobservable}}}};
  put_unless_empty(written, "category", result.category);
  put_unless_empty(written, "message", result.message);
  put_unless_empty(written, "flaky", result.flaky);
  put_unless_empty(written, "baseline", result.baseline_notes);
  put_unless_empty(written, "missing_features", result.missing_features);
  for (const Finding& finding : result.findings) {
    written["mismatches"].push_back(finding_json(finding));
  }
  for (const TreeDrawing& tree : result.trees) {
    written["trees"].push_back(tree_json(tree));
  }
  put_unless_empty(written, "spans", timeline_json(result.spans));
  put_unless_empty(written, "observations", timeline_json(result.observations));
  put_unless_empty(written, "standard_error", result.standard_error);
  put_unless_empty(written, "rerun", result.rerun);
  put_unless_empty(written, "stack", result.stack);
  put_unless_empty(written, "companion", result.companion);
  put_unless_empty(written, "sections", result.sections);
  put_unless_empty(written, "digest", result.digest);
  if (const auto& found = result.discovery) {
    written["discovery"] = {{"cause", found->cause},
                            {"clause", found->clause},
                            {"seed", found->seed},
                            {"fixture", found->fixture}};
  }
  return written;
}

int index_among(std::span<const std::string_view> names, const Json& written) {
  const auto found = std::ranges::find(names, written.get<std::string>());
  if (found == names.end()) {
    throw std::runtime_error(json_text(written) + " is no verdict or mark that is known");
  }
  return static_cast<int>(found - names.begin());
}

std::vector<std::string> read_texts(const Json& object, const char* key) {
  return object.value(key, std::vector<std::string>());
}

TreeDrawing read_tree(const Json& written) {
  TreeDrawing tree{written.at("title")};
  for (const Json& line : written.at("lines")) {
    tree.lines.push_back(
        {.depth = std::clamp<int>(line.at("depth"), 0, static_cast<int>(tree.lines.size())),
         .label = line.at("label"),
         .mark = static_cast<TreeLine::Mark>(index_among(mark_names, line.at("mark"))),
         .line = line.at("line"),
         .sides = static_cast<TreeLine::Sides>(index_among(side_names, text_member(line, "only"))),
         .written = text_member(line, "written")});
  }
  return tree;
}

std::vector<ShownAttribute> read_attributes(const Json& holder) {
  std::vector<ShownAttribute> attributes;
  for (const Json& pair : member(holder, "attributes")) {
    attributes.push_back({pair.at(0), pair.at(1)});
  }
  return attributes;
}

Timeline read_timeline(const Json& written) {
  Timeline timeline{.left_out = written.is_null() ? 0 : written.at("left_out").get<std::size_t>()};
  for (const Json& bar : member(written, "bars")) {
    timeline.bars.push_back({.depth = bar.at("depth"),
                             .name = bar.at("name"),
                             .detail = bar.at("detail"),
                             .start_ms = bar.at("start_ms"),
                             .end_ms = bar.at("end_ms"),
                             .failed = bar.value("failed", bar.at("detail") == "ERROR"),
                             .unended = bar.value("unended", false),
                             .trace = text_member(bar, "trace"),
                             .summary = text_member(bar, "summary"),
                             .attributes = read_attributes(bar)});
    for (const Json& event : member(bar, "events")) {
      timeline.bars.back().events.push_back(
          {event.at("name"), event.at("time_ms"), read_attributes(event)});
    }
  }
  return timeline;
}

CaseResult read_case(const Json& written) {
  const Json& claims = written.at("claims");
  CaseResult result{
      .suite = written.at("suite"),
      .stem = written.at("stem"),
      .name = written.at("name"),
      .file = written.at("file"),
      .position = {written.at("line"), written.at("column")},
      .verdict = static_cast<Verdict>(index_among(verdict_names, written.at("verdict"))),
      .category = text_member(written, "category"),
      .message = text_member(written, "message"),
      .baseline_notes = read_texts(written, "baseline"),
      .flaky = text_member(written, "flaky"),
      .missing_features = read_texts(written, "missing_features"),
      .assertions = written.at("assertions"),
      .claims = {claims.at("queried"), claims.at("implied"), claims.at("unobservable")},
      .spans = read_timeline(member(written, "spans")),
      .observations = read_timeline(member(written, "observations")),
      .standard_error = text_member(written, "standard_error"),
      .seconds = written.at("seconds"),
      .rerun = text_member(written, "rerun"),
      .stack = text_member(written, "stack"),
      .companion = text_member(written, "companion"),
      .sections = read_texts(written, "sections"),
      .digest = text_member(written, "digest")};
  if (const Json& found = member(written, "discovery"); !found.is_null()) {
    result.discovery = {found.at("cause"), found.at("clause"), found.at("seed"),
                        found.at("fixture")};
  }
  for (const Json& found : member(written, "mismatches")) {
    result.findings.push_back(read_finding(found));
  }
  for (const Json& tree : member(written, "trees")) {
    result.trees.push_back(read_tree(tree));
  }
  return result;
}

RunResults read_run(const Json& written) {
  if (member(written, "format") != results_format) {
    throw std::runtime_error(std::format("its `format` is {}, and this conform reads {}",
                                         json_text(member(written, "format")), results_format));
  }
  RunResults results{.engine_name = written.at("engine").at("name"),
                     .engine_version = written.at("engine").at("version"),
                     .adapter = text_member(written, "adapter"),
                     .shard = parse_shard(text_member(written, "shard")),
                     .options = text_member(written, "options"),
                     .selection = text_member(written, "selection"),
                     .interrupted = written.at("interrupted"),
                     .seconds = written.at("seconds"),
                     .notes = read_texts(written, "notes"),
                     .label = text_member(written, "label")};
  for (const Json& result : written.at("cases")) {
    results.cases.push_back(read_case(result));
  }
  return results;
}

}  // namespace

std::string json_report(const RunResults& results) {
  Json head = {{"format", results_format},
               {"conform", CONFORM_VERSION},
               {"engine", {{"name", results.engine_name}, {"version", results.engine_version}}},
               {"passed", results.passes_gate()},
               {"interrupted", results.interrupted},
               {"seconds", to_thousandths(results.seconds)}};
  put_unless_empty(head, "label", results.label);
  put_unless_empty(head, "adapter", results.adapter);
  put_unless_empty(head, "shard", results.shard ? results.shard->text() : "");
  put_unless_empty(head, "options", results.options);
  put_unless_empty(head, "selection", results.selection);
  put_unless_empty(head, "notes", results.notes);
  const VerdictCounts counts = count_verdicts(results.cases);
  for (std::size_t index = 0; index < verdict_names.size(); ++index) {
    head["counts"][std::string(verdict_names.at(index))] = counts.counts.at(index);
  }
  for (const MissingFeature& feature : rank_missing_features(results.cases)) {
    head["missing_features"].push_back(
        {{"name", feature.name}, {"unlocks", feature.unlocks}, {"needed_by", feature.needed_by}});
  }
  for (const SharedCause& cause : causes_of(results.cases)) {
    Json& written = head["causes"].emplace_back(Json{{"title", title_of(cause)}});
    for (const CaseResult* result : cause.cases) {
      written["cases"].push_back(result - results.cases.data());
    }
  }
  // Case by case, so that the whole document is never in memory as a tree.
  std::string text = json_text(head);
  text.back() = ',';
  text += R"("cases":[)";
  for (const CaseResult& result : results.cases) {
    text += (&result == results.cases.data() ? "\n" : ",\n") + json_text(case_json(result));
  }
  return text + "\n]}\n";
}

RunResults read_json_report(const std::filesystem::path& file) {
  try {
    return read_run(parse_json(fixture::read_text(file, max_results_bytes)));
  } catch (const fixture::Error& error) {
    throw std::runtime_error(std::format("{}: {}", file.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw std::runtime_error(
        std::format("{} is not what `--json` writes: {}", file.string(), error.what()));
  }
}

}  // namespace conform::reports
