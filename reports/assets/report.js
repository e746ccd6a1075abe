// The views of the page, and what the address says of them.

const { outline, runs } = JSON.parse(document.getElementById("data").textContent);
const IS_MATRIX = runs.length > 1;
// Each list is in the order in which its cases deserve attention.
const VERDICTS = ["fail", "error", "stale", "unsupported", "known", "skipped", "pass"];
const CHANGES = ["regressed", "fixed", "changed", "added", "removed"];
const FIRST_ROWS = 100;
// With more causes, the page starts without an open example, which would push them off the screen.
const FEW_CAUSES = 3;

/** A case, with its result in each run. `tags` are what the buttons choose by. */
const rows = outline.suites.flatMap((suite) => suite.rows.map((row) => {
  const results = row.cases.map((index, column) => runs[column].cases[index]);
  const verdicts = results.filter(Boolean).map((result) => result.verdict);
  const urgency = Math.min(...verdicts.map((verdict) => VERDICTS.indexOf(verdict)));
  return {
    ...row, results, causes: [], tags: [row.change, ...verdicts],
    rank: row.change ? CHANGES.indexOf(row.change) : CHANGES.length + urgency,
  };
})).sort((left, right) => left.rank - right.rank);

// The causes are those of the last run.
const rowOfResult = new Map(rows.map((row) => [row.results.at(-1), row]));
const causes = (runs.at(-1).causes ?? []).map(({ title, cases }) => {
  const members = cases.map((index) => rowOfResult.get(runs.at(-1).cases[index]));
  for (const row of members) row.causes.push(title);
  return { title, members };
});

const TAGS = [...CHANGES, ...VERDICTS].filter((tag) => rows.some((row) => row.tags.includes(tag)));
const VIEWS = [
  causes.length > 0 && { name: "causes", title: "Causes", draw: causesView },
  { name: "cases", title: IS_MATRIX ? "Matrix" : "Cases", draw: casesView },
  { name: "sections", title: "Suites and sections", draw: sectionsView },
].filter(Boolean);
if (IS_MATRIX) VIEWS.sort((left, right) => (right.name === "cases") - (left.name === "cases"));

// The address holds all of the page's state: view, only, section, q and case.
const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (wanted) =>
  `#${new URLSearchParams(Object.entries(wanted).filter(([, value]) => value))}`;

function go(changes, how = "pushState") {
  history[how](null, "", address({ ...state(), case: "", ...changes }));
  draw();
}

// These only steer the drawing, and "missing" or "same" must not find every tree.
const UNSEARCHED = new Set(["steps", "kind", "of", "mark", "only", "digest"]);

function textsIn(value, texts) {
  if (typeof value === "string") texts.push(value);
  else if (value && typeof value === "object") {
    for (const key in value) if (!UNSEARCHED.has(key)) textsIn(value[key], texts);
  }
  return texts;
}

const sectionsOf = (row) => row.results.findLast(Boolean).sections ?? [];
const suiteOf = (row) => row.results.findLast(Boolean).suite;

function searched({ q = "", section }) {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (row, word) => {
    row.text ??= textsIn([row.id, row.change, row.causes, row.results], []).join("\n").toLowerCase();
    return row.text.includes(word);
  };
  return rows.filter((row) => words.every((word) => has(row, word)) &&
    (!section || suiteOf(row) === section || sectionsOf(row).includes(section)));
}

function shares(counts) {
  return element("div", "shares", VERDICTS.filter((verdict) => counts[verdict] > 0)
    .map((verdict) => styled(element("span", verdict), { flex: counts[verdict] })));
}

const tally = (counts) => VERDICTS.filter((verdict) => counts[verdict] > 0)
  .map((verdict) => `${counts[verdict].toLocaleString("en")} ${verdict}`).join(", ");

function runCard(run, column) {
  const { title, gate, assertions } = outline.columns[column];
  return element("section", "run",
    element("h1", "", title, run.shard && `, shard ${run.shard}`),
    element("p", run.passed ? "gate pass" : "gate fail", gate),
    shares(run.counts),
    element("p", "quiet", `${tally(run.counts)} in ${run.seconds.toFixed(2)} s. ${assertions}`),
    (run.notes ?? []).map((note) => element("p", "quiet", note)),
    run.adapter && foldable("quiet", "Adapter", () => copyable(run.adapter)),
    run.missing_features && foldable("quiet", counted(run.missing_features.length, "missing feature"),
      () => table(["Feature", "Cases it unlocks", "Cases that need it"], run.missing_features.map(
        (feature) => [feature.name, `${feature.unlocks}`, `${feature.needed_by}`]))));
}

function caseRow(row, open) {
  const cells = row.results.map((result) =>
    element("span", `cell ${result?.verdict ?? ""}`, result?.verdict ?? "–"));
  const notes = [row.change, row.rewritten && "its text changed"].filter(Boolean);
  const name = element("span", "name", element("span", "id", row.id),
    notes.map((note) => element("span", `badge ${note === row.change ? note : ""}`, note)));
  const details = () => row.results.flatMap((result, column) => !result ? [] : caseDetail(
    result, IS_MATRIX && `${outline.columns[column].title}: ${result.verdict}`,
    address({ view: "cases", case: row.id })));
  const view = foldable("case", [name, cells], details, open);
  view.classList.toggle("linked", row.id === state().case);
  view.firstChild.addEventListener("click", () =>
    history.replaceState(null, "", address({ ...state(), case: view.open ? "" : row.id })));
  return view;
}

/** The list reaches as far as the case that the address names, or else starts with it. */
function caseList(listed, first, opensFirst) {
  const place = listed.findIndex((row) => row.id === state().case);
  const ordered = place < 2 * FIRST_ROWS ? listed : [listed[place], ...listed.toSpliced(place, 1)];
  const drawRow = (row, index) =>
    caseRow(row, place < 0 ? opensFirst && index === 0 : row === listed[place]);
  return paged(ordered, drawRow, place < 2 * FIRST_ROWS ? Math.max(first, place + 1) : first);
}

function causesView(shown) {
  const isShown = new Set(shown);
  const found = causes
    .map(({ title, members }) => ({ title, members: members.filter((row) => isShown.has(row)) }))
    .filter(({ members }) => members.length > 0)
    .sort((left, right) => right.members.length - left.members.length);
  const linked = found.findIndex(({ members }) => members.some((row) => row.id === state().case));
  const drawCause = ({ title, members }, index) => foldable("cause", [
    element("span", "count", counted(members.length, "case")),
    element("span", "name", title),
    styled(element("span", "size"), { "--share": members.length / found[0].members.length }),
  ], () => caseList(members, 5, index > 0 || found.length <= FEW_CAUSES), index === Math.max(linked, 0));
  return found.length > 0 && paged(found, drawCause, Math.max(FIRST_ROWS, linked + 1));
}

function casesView(shown) {
  const titles = outline.columns.map(({ title }) => element("span", "cell", title));
  return shown.length > 0 && element("section", "cases",
    element("div", "heading",
      element("span", "name", counted(shown.length, "case")), IS_MATRIX && titles),
    caseList(shown, FIRST_ROWS, shown.length === 1));
}

function countsBy(heading, shown, namesOf) {
  const groups = new Map();
  for (const row of shown) {
    for (const name of namesOf(row)) {
      if (!groups.has(name)) groups.set(name, runs.map(() => ({})));
      row.results.forEach((result, column) => {
        const counts = groups.get(name)[column];
        if (result) counts[result.verdict] = (counts[result.verdict] ?? 0) + 1;
      });
    }
  }
  const names = [...groups.keys()].sort(new Intl.Collator("en", { numeric: true }).compare);
  return names.length > 0 && table([heading, ...outline.columns.map(({ title }) => title)],
    names.map((name) => [
      button("link", () => go({ view: "cases", section: name }), name),
      ...groups.get(name).map((counts) => [shares(counts), element("span", "quiet", tally(counts))]),
    ]));
}

function sectionsView(shown) {
  return shown.length > 0 && element("div", "counts",
    countsBy("Suite", shown, (row) => [suiteOf(row)]),
    countsBy("Section of the spec", shown, sectionsOf));
}

/** The buttons stay from one drawing to the next, so that the keyboard keeps its place. */
const viewButtons = VIEWS.map(({ name, title }) => button("", () => go({ view: name }), title));
const tagButtons = TAGS.map((tag) => button(tag, () =>
  go(state().only === tag ? { only: "" } : { only: tag, view: "cases" })));
const sectionButton = button("section", () => go({ section: "" }));
const search = document.getElementById("search");

function draw() {
  const now = state();
  const view = VIEWS.find(({ name }) => name === now.view) ?? VIEWS[0];
  const found = searched(now);
  search.value = now.q ?? "";
  VIEWS.forEach((one, index) => viewButtons[index].setAttribute("aria-pressed", one === view));
  TAGS.forEach((tag, index) => {
    const count = found.filter((row) => row.tags.includes(tag)).length;
    tagButtons[index].textContent = `${tag} ${count}`;
    tagButtons[index].setAttribute("aria-pressed", tag === now.only);
  });
  sectionButton.hidden = !now.section;
  sectionButton.textContent = `${now.section} ✕`;
  const shown = found.filter((row) => !now.only || row.tags.includes(now.only));
  document.getElementById("view").replaceChildren(
    view.draw(shown) || element("p", "nothing", "No case matches in this view."));
  document.querySelector(".linked")?.scrollIntoView();
}

document.title = `conform: ${outline.columns.map((column) => column.title).join(", ")}`;
styled(document.body, { "--runs": runs.length }).classList.toggle("matrix", IS_MATRIX);
document.getElementById("runs").append(...runs.map(runCard));
if (IS_MATRIX) document.getElementById("runs").append(element("p", "changes", outline.changes));
document.getElementById("views").append(...viewButtons);
document.getElementById("verdicts").append(sectionButton, ...tagButtons);
document.getElementById("filters").addEventListener("submit", (event) => event.preventDefault());
// A search is one step back, however many keys it took.
search.addEventListener("input", () =>
  go({ q: search.value }, state().q ? "replaceState" : "pushState"));
addEventListener("popstate", draw);
draw();
