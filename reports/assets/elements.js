// The pieces that every part of the page is made from.

/** The only way that elements are made. A child that is a string becomes a text node. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children.flat(3)) {
    if (child) made.append(child);
  }
  return made;
}

function styled(made, properties) {
  for (const [name, value] of Object.entries(properties)) made.style.setProperty(name, value);
  return made;
}

function button(className, act, ...children) {
  const made = element("button", className, ...children);
  made.type = "button";
  made.addEventListener("click", act);
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const indent = (depth) => styled(element("span", "indent"), { "--depth": Math.min(depth, 24) });

function table(headings, rows) {
  const row = (tag, cells) => element("tr", "", cells.map((cell) => element(tag, "", cell)));
  return element("table", "",
    element("thead", "", row("th", headings)),
    element("tbody", "", rows.map((cells) => row("td", cells))));
}

/** Its body is made when it first opens, which keeps a long list cheap. */
function foldable(className, heading, body, open = false) {
  const made = element("details", className, element("summary", "", heading));
  const fill = () => made.children.length === 1 && made.append(...[body()].flat());
  made.addEventListener("toggle", fill);
  made.firstChild.addEventListener("click", fill);
  if (open) {
    fill();
    made.open = true;
  }
  return made;
}

/** The first items, and a button that adds the next hundreds. */
function paged(items, draw, first) {
  const list = element("div", "list");
  let drawn = 0;
  const more = button("more", () => add(200)[0].querySelector("summary")?.focus());
  function add(count) {
    const added = items.slice(drawn, drawn + count).map((item, index) => draw(item, drawn + index));
    drawn += added.length;
    more.before(...added);
    more.textContent = `Show more (${(items.length - drawn).toLocaleString("en")} left)`;
    if (drawn === items.length) more.remove();
    return added;
  }
  list.append(more);
  add(first);
  return list;
}

/** Text with a button that copies it. A browser may refuse that, and the text is then selected. */
function copyable(text) {
  const shown = element("pre", "", text);
  const copy = button("copy", async () => {
    getSelection().selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected";
    }
  }, "Copy");
  copy.setAttribute("aria-live", "polite");
  copy.addEventListener("blur", () => { copy.textContent = "Copy"; });
  return element("div", "command", shown, copy);
}
