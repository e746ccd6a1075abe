"use strict";

const { outline, runs } = JSON.parse(document.getElementById("data").textContent);
const GATE_FAILS = ["fail", "error", "unsupported", "stale"];
// More would bury the list, and each open case costs a few hundred elements.
const MOST_OPENED = 5;

/** The only way that elements are made. A child that is a string becomes a text node. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children.flat(2)) {
    if (child) made.append(child);
  }
  return made;
}

function styled(made, properties) {
  for (const [name, value] of Object.entries(properties)) made.style.setProperty(name, value);
  return made;
}

const indent = (depth) => styled(element("span", "indent"), { "--depth": depth });
const occurring = (counts) => Object.entries(counts).filter(([, count]) => count > 0);

function featureRanking(features) {
  const row = (tag, cells) => element("tr", "", cells.map((cell) => element(tag, "", `${cell}`)));
  return element("details", "",
    element("summary", "", `Missing features: ${features.length}`),
    element("table", "",
      row("th", ["Feature", "Cases it unlocks", "Cases that need it"]),
      features.map((feature) => row("td", [feature.name, feature.unlocks, feature.needed_by]))));
}

function runCard(run, column) {
  const { title, gate, assertions } = outline.columns[column];
  const counts = occurring(run.counts);
  const tally = counts.map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  return element("section", "run",
    element("h1", "", title, run.shard && `, shard ${run.shard}`),
    element("p", run.passed ? "gate pass" : "gate fail", gate),
    element("div", "shares",
      counts.map(([verdict, count]) => styled(element("span", verdict), { flex: count }))),
    element("p", "quiet", `${tally} in ${run.seconds.toFixed(2)} s. ${assertions}`),
    run.adapter && element("p", "quiet", "Adapter: ", element("code", "", run.adapter)),
    (run.notes ?? []).map((note) => element("p", "quiet", note)),
    run.missing_features && featureRanking(run.missing_features));
}

function mismatchView(mismatch) {
  const fields = ["path", "expected", "observed", "excused"].filter((name) => name in mismatch);
  return element("div", mismatch.excused ? "mismatch known" : "mismatch fail",
    element("p", "", element("span", "quiet", `line ${mismatch.line} `), mismatch.message),
    element("dl", "",
      fields.map((name) => [element("dt", "", name), element("dd", "", mismatch[name])])));
}

/** For each side, the marks that it shows, with the sign and the remark that each gets there. */
const SIDES = {
  expected: {
    same: [" ", ""], changed: ["~", "differs"],
    missing: ["-", "missing"], expected: ["-", "expected here"],
  },
  observed: {
    same: [" ", ""], changed: ["~", "differs"],
    extra: ["+", "not expected"], moved: ["+", "observed here"],
  },
};

/** Both sides have a row for every line, so that what they share stays level. */
function treeSide(tree, side) {
  const rows = tree.lines.map(({ depth, label, mark, only = side, written = label }) => {
    if (only !== side || !(mark in SIDES[side])) return element("div", "gap");
    const [sign, remark] = SIDES[side][mark];
    const name = side === "expected" ? written : label;
    return element("div", mark, `${sign} `, indent(depth), name, remark && `  ← ${remark}`);
  });
  return element("div", "", element("h3", "", `${tree.title}, ${side}`), element("div", "tree", rows));
}

function waterfall(title, { bars, left_out: leftOut }) {
  const first = Math.min(...bars.map((bar) => bar.start_ms));
  const length = Math.max(...bars.map((bar) => bar.end_ms)) - first || 1;
  const share = (milliseconds) => `${(100 * Math.max(milliseconds, 0)) / length}%`;
  const rows = bars.map((bar) => {
    const duration = bar.end_ms - bar.start_ms;
    const figure = `${bar.detail} ${duration.toFixed(2).padStart(7)} ms`;
    const drawn = element("span", bar.detail === "ERROR" ? "error" : "");
    const row = element("div", "",
      element("span", "name", indent(bar.depth), bar.name),
      element("span", "track",
        styled(drawn, { left: share(bar.start_ms - first), width: share(duration) })),
      element("span", "figure", figure));
    row.title = `${bar.name}: ${figure}`;
    return row;
  });
  return [
    element("h3", "", title, leftOut > 0 && ` (and ${leftOut} more, not drawn)`),
    element("div", "waterfall", rows),
  ];
}

function caseDetail(result, column) {
  const block = (title, text) => text && [element("h3", "", title), element("pre", "", text)];
  return element("div", "detail",
    runs.length > 1 && element("h2", "", `${outline.columns[column].title}: ${result.verdict}`),
    element("p", "quiet",
      `${result.file}:${result.line} · ${result.assertions} assertions · ${result.seconds} s`),
    block("Flaky: the verdict varied between runs", result.flaky),
    block(result.category ?? "Why", result.message),
    (result.mismatches ?? []).map(mismatchView),
    block("Baseline", result.baseline?.join("\n")),
    (result.trees ?? []).map((tree) =>
      element("div", "sides", treeSide(tree, "expected"), treeSide(tree, "observed"))),
    result.spans && waterfall("Spans", result.spans),
    result.observations && waterfall("Langfuse observations", result.observations),
    block("The adapter's standard error", result.standard_error),
    block("Rerun", result.rerun));
}

function caseRow(row) {
  const results = row.cases.map((index, column) => runs[column].cases[index]);
  const view = element("details", "case",
    element("summary", "",
      element("span", "name", row.id),
      results.map((result) =>
        element("span", `cell ${result?.verdict ?? ""}`, result?.verdict ?? "–"))));
  const fill = () => {
    if (view.children.length > 1) return;
    results.forEach((result, column) => result && view.append(caseDetail(result, column)));
  };
  view.addEventListener("toggle", fill);
  const present = results.filter(Boolean);
  const words = present.flatMap((result) => [
    result.file, result.message,
    (result.mismatches ?? []).map((mismatch) => `${mismatch.path} ${mismatch.message}`),
  ]);
  const verdicts = present.map((result) => result.verdict);
  return {
    view, fill, verdicts,
    failing: verdicts.some((verdict) => GATE_FAILS.includes(verdict)),
    text: `${row.id} ${words.join(" ")}`.toLowerCase(),
  };
}

const failingFirst = (left, right) => right.failing - left.failing;

function suiteSection(suite) {
  const rows = suite.rows.map(caseRow).sort(failingFirst);
  const scores = suite.scores.map((score, column) =>
    element("span", "cell",
      runs.length > 1 && element("div", "", outline.columns[column].title), `${score} pass`));
  const view = element("section", "suite",
    element("div", "heading", element("h2", "", suite.name), scores), rows.map((row) => row.view));
  return { view, rows, failing: rows.some((row) => row.failing) };
}

function applyFilters(suites, shown) {
  const words = document.getElementById("search").value.toLowerCase().split(/\s+/);
  for (const suite of suites) {
    for (const { view, verdicts, text } of suite.rows) {
      view.hidden = !verdicts.some((verdict) => shown.has(verdict)) ||
        !words.every((word) => text.includes(word));
    }
    suite.view.hidden = suite.rows.every((row) => row.view.hidden);
  }
  document.getElementById("nothing").hidden = suites.some((suite) => !suite.view.hidden);
}

function addFilters(suites) {
  const rows = suites.flatMap((suite) => suite.rows);
  const counts = occurring(Object.fromEntries(Object.keys(runs[0].counts).map((verdict) =>
    [verdict, rows.filter((row) => row.verdicts.includes(verdict)).length])));
  const shown = new Set(counts.map(([verdict]) => verdict));
  for (const [verdict, count] of counts) {
    const button = element("button", verdict, `${verdict} ${count}`);
    button.type = "button";
    button.setAttribute("aria-pressed", true);
    button.addEventListener("click", () => {
      if (!shown.delete(verdict)) shown.add(verdict);
      button.setAttribute("aria-pressed", shown.has(verdict));
      applyFilters(suites, shown);
    });
    document.getElementById("verdicts").append(button);
  }
  document.getElementById("search").addEventListener("input", () => applyFilters(suites, shown));
  document.getElementById("filters").addEventListener("submit", (event) => event.preventDefault());
}

function drawReport() {
  document.title = `conform: ${outline.columns.map((column) => column.title).join(", ")}`;
  document.getElementById("runs").append(...runs.map(runCard));
  const suites = outline.suites.map(suiteSection).sort(failingFirst);
  document.getElementById("suites").append(...suites.map((suite) => suite.view));
  addFilters(suites);
  const rows = suites.flatMap((suite) => suite.rows);
  const worthOpening = rows.length === 1 ? rows : rows.filter((row) => row.failing);
  // A matrix is read across its rows, so there every case starts closed.
  for (const row of runs.length === 1 ? worthOpening.slice(0, MOST_OPENED) : []) {
    row.fill();
    row.view.open = true;
  }
}

drawReport();
