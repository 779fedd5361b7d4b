// Building blocks of every view. Strings only ever become text nodes and attribute values, so
// nothing in a table can turn into markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// An attribute whose value is a function listens to the event of that name.
const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const setChildren = (node, ...children) => {
  node.replaceChildren();
  filled(node, {}, children);
};

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const fixed = (value, decimals = 2) => value?.toFixed(decimals) ?? "–";
const marked = (text) => text.replaceAll("<=", "≤").replaceAll(">=", "≥").replaceAll("..", "–");

const note = (...children) => html("p", { class: "faint" }, children);
const command = (text) => html("code", { class: "command" }, text);
const badge = (kind) => html("span", { class: `badge ${kind}` }, kind);
const card = (title, ...children) =>
  html("section", { class: "card" }, html("h2", {}, title), children);
const facts = (pairs) =>
  html(
    "dl",
    {},
    pairs.map(([key, value]) => [html("dt", {}, key), html("dd", {}, value)]),
  );

// A title that starts with "#" heads a column of numbers.
function grid(titles, rows) {
  const style = (index) => ({ class: titles[index].startsWith("#") ? "number" : null });
  const head = titles.map((title, index) => html("th", style(index), title.replace(/^#/, "")));
  const line = (row) =>
    html(
      "tr",
      {},
      row.map((cell, index) => html("td", style(index), cell)),
    );
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, head)),
    html("tbody", {}, rows.map(line)),
  );
}

// Rows of [label, length, text].
function bars(rows, longest) {
  return html(
    "div",
    { class: "bars" },
    rows.map(([label, length, text]) => [
      html("span", { class: "mono" }, label),
      html(
        "div",
        {},
        length > 0 && html("div", { class: "bar", style: `width:${(100 * length) / longest}%` }),
      ),
      html("span", {}, text),
    ]),
  );
}

// `options` are pairs of a value and its text.
function menu(label, options, chosen, onChoice) {
  const select = html(
    "select",
    { "aria-label": label, change: () => onChoice(select.value) },
    options.map(([value, text]) => html("option", { value }, text)),
  );
  select.selectedIndex = Math.max(
    0,
    options.findIndex(([value]) => value === chosen),
  );
  return select;
}

// Shows `render` of the first few items, and of more each time that its button is pressed.
function paged(items, step, render) {
  const box = html("div");
  const show = (count) =>
    setChildren(
      box,
      render(items.slice(0, count)),
      count < items.length &&
        html(
          "button",
          {
            class: "more",
            click: () => {
              show(count * 4);
              box.querySelector(":scope > .more")?.focus({ preventScroll: true });
            },
          },
          `Show more (${(items.length - count).toLocaleString("en")} left)`,
        ),
    );
  show(step);
  return box;
}
