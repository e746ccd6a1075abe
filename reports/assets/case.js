// What a case opens to.

function pairs(entries) {
  return element("dl", "",
    entries.map(([name, text]) => [element("dt", "", name), element("dd", "", text)]));
}

function mismatchView(mismatch) {
  const fields = ["path", "expected", "observed", "excused"].filter((name) => name in mismatch);
  const entries = fields.map((name) => [name, mismatch[name]]);
  const saysMore = mismatch.message !== `expected ${mismatch.expected}, observed ${mismatch.observed}`;
  return element("div", mismatch.excused ? "mismatch known" : "mismatch fail",
    element("p", "",
      saysMore ? mismatch.message : `${mismatch.path.split("/").at(-1)} differs`,
      element("span", "quiet", ` · line ${mismatch.line}`)),
    pairs([...entries, ...(mismatch.found ?? []).map((sentence) => ["found", sentence])]));
}

/** What is not excused comes first. The orphans of one parent have one message between them. */
function inReadingOrder(mismatches) {
  const key = (one) => one.kind === "rule" ? `${one.message} ${one.excused}` : one;
  return [...new Map(mismatches.map((one) => [key(one), one])).values()]
    .sort((left, right) => ("excused" in left) - ("excused" in right));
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
  const rows = tree.lines.map(({ depth, label, mark, line, only = side, written = label }) => {
    if (only !== side || !(mark in SIDES[side])) return element("div", "gap");
    const [sign, remark] = SIDES[side][mark];
    return element("div", mark,
      side === "expected" && element("span", "line", `${line}`), `${sign} `, indent(depth),
      element("span", "label", side === "expected" ? written : label),
      remark && element("span", "remark", `  ← ${remark}`));
  });
  const heading = `${tree.title}, ${side}${side === "expected" ? ", with the fixture's lines" : ""}`;
  return element("div", "", element("h3", "", heading), element("div", "tree", rows));
}

function duration(milliseconds) {
  return Math.abs(milliseconds) < 1000
    ? `${milliseconds.toFixed(2)} ms` : `${(milliseconds / 1000).toFixed(2)} s`;
}

function barDetail(bar, first) {
  const times = [["starts at", duration(bar.start_ms - first)], ["state", bar.detail]];
  return element("div", "facts",
    pairs([["name", bar.name], ...times, ...(bar.attributes ?? [])]),
    (bar.events ?? []).map((event) => [
      element("h4", "", `Event ${event.name}, at ${duration(event.time_ms - first)}`),
      pairs(event.attributes ?? []),
    ]));
}

/** One trace, on an axis from its own first start to its own last end. */
function waterfall(noun, bars) {
  const first = Math.min(...bars.map((bar) => bar.start_ms));
  const length = Math.max(...bars.map((bar) => bar.end_ms)) - first;
  const share = (milliseconds) => `${(100 * Math.max(milliseconds, 0)) / (length || 1)}%`;
  const rows = bars.map((bar) => {
    const end = bar.unended ? first + length : bar.end_ms;
    const state = bar.failed && bar.detail !== "ERROR" ? `${bar.detail} ERROR` : bar.detail;
    const drawn = styled(element("span", ""),
      { left: share(bar.start_ms - first), width: share(end - bar.start_ms) });
    return foldable(["bar", bar.failed && "error", bar.unended && "unended"].filter(Boolean).join(" "), [
      element("span", "name", indent(bar.depth), element("span", "label", bar.name),
        bar.summary && element("span", "quiet", `  ${bar.summary}`)),
      element("span", "track", drawn),
      element("span", "figure", element("span", "state", `${state} `),
        bar.unended ? "never ended" : duration(end - bar.start_ms)),
    ], () => barDetail(bar, first));
  });
  const ticks = [0, 0.5, 1].map((part) => element("span", "", part ? duration(length * part) : "0"));
  return [
    element("h3", "", `${noun} `, element("code", "", bars[0].trace ?? "")),
    element("div", "waterfall", element("div", "axis", element("span", "ticks", ticks)), rows),
  ];
}

function waterfalls(noun, timeline) {
  if (!timeline) return [];
  const traces = [];
  for (const bar of timeline.bars) {
    if (bar.trace || traces.length === 0) traces.push([]);
    traces.at(-1).push(bar);
  }
  return [
    traces.map((bars) => waterfall(noun, bars)),
    timeline.left_out > 0 &&
      element("p", "quiet", `${timeline.left_out} more are not drawn; conform show prints all.`),
  ];
}

function discoveryView({ cause, clause, seed, fixture }) {
  return [
    element("h3", "", "Found by conform explore"),
    pairs([["cause", cause], ["clause", clause], ["seed", seed]]),
    foldable("fixture", "The fixture", () => copyable(fixture)),
  ];
}

function caseDetail(result, heading, link) {
  const block = (title, text, draw = (whole) => element("pre", "", whole)) =>
    text && [element("h3", "", title), draw(text)];
  const anchor = element("a", "", "Link to this case");
  anchor.href = link;
  const sources = [result.companion, result.sections?.join(", ")].filter(Boolean).join("; ");
  return element("div", "detail",
    heading && element("h2", "", heading),
    element("p", "quiet",
      `${result.file}:${result.line} · ${counted(result.assertions, "assertion")} · `, anchor),
    sources && element("p", "quiet sources", `See ${sources}`),
    result.discovery && discoveryView(result.discovery),
    block("Flaky: the verdict varied between runs", result.flaky),
    block(result.category ?? "Why", result.message),
    result.mismatches && paged(inReadingOrder(result.mismatches), mismatchView, 5),
    block("Baseline", result.baseline?.join("\n")),
    (result.trees ?? []).map((tree) =>
      element("div", "sides", treeSide(tree, "expected"), treeSide(tree, "observed"))),
    block("The engine's stack", result.stack),
    waterfalls("Trace", result.spans),
    waterfalls("Langfuse trace", result.observations),
    block("The adapter's standard error", result.standard_error),
    block("Rerun", result.rerun, copyable));
}
