// The table of forms, with microarchitectures side by side.

const rowsAtOnce = 60;
const figureColumns = [
  {
    key: "latency",
    title: "latency",
    style: "number first",
    text: (figures) => marked(figures.latencyText),
  },
  {
    key: "throughput",
    title: "throughput",
    style: "number",
    text: (figures) => marked(figures.throughputText),
  },
  { key: "uops", title: "uops", style: "number", text: (figures) => figures.uops },
  {
    key: "ports",
    title: "ports",
    style: "small",
    text: (figures) => figures.ports?.text.replaceAll("+", " + "),
  },
];
const kindMarks = { measured: "●", published: "◆", model: "○" };

function shownColumns(state) {
  const named = data.columns.filter((column) => state.cpus?.split("|").includes(column.name));
  return named.length > 0 ? named : data.columns.slice(0, data.columns_shown);
}

// A sort is "form", "isa" or "<figure>.<column's name>".
function sortValueOf(sort) {
  if (sort === "form") return (form) => data.forms[form];
  if (sort === "isa") return isaOf;
  const [, key, name] = sort.match(/^(latency|throughput|uops|ports)\.(.*)$/s) ?? [];
  const column = data.columns.find((each) => each.name === name);
  if (!column) return () => null;
  return key === "ports"
    ? (form) => bestFigures(column, form)?.ports?.text
    : (form) => bestFigures(column, form)?.[key];
}

// Unknown values come last in both directions.
function sortedForms(forms, { sort, descending }) {
  if (!sort) return forms;
  const valueOf = sortValueOf(sort);
  const [known, unknown] = [[], []];
  for (const form of forms) {
    const value = valueOf(form) ?? null;
    if (value === null) unknown.push(form);
    else known.push({ form, value });
  }
  const sign = descending ? -1 : 1;
  known.sort((a, b) => sign * ((a.value > b.value) - (a.value < b.value)));
  return known.map(({ form }) => form).concat(unknown);
}

function selectedForms(state) {
  const columns = shownColumns(state);
  const forms = everyForm.filter(
    (form) =>
      (!state.isa || isaOf(form) === state.isa) &&
      (!state.category || categoryOf(form) === state.category) &&
      columns.some((column) => column.best[form] >= 0),
  );
  return sortedForms(searchForms(forms, state.q ?? ""), state);
}

function figureCells(column, form) {
  const figures = bestFigures(column, form);
  // A column's heading names its usual kind of source, so only the exceptions need a mark.
  const kind = figures && figures.table.kind !== column.kind && figures.table.kind;
  return figureColumns.map(({ key, style, text }) =>
    html(
      "td",
      { class: style, title: figures?.table.label },
      kind &&
        key === "latency" &&
        html("span", { class: `mark ${kind}`, "aria-label": kind }, `${kindMarks[kind]} `),
      figures && text(figures),
    ),
  );
}

const formRow = (form, columns) =>
  html(
    "tr",
    {},
    html("td", {}, formLink(form)),
    html("td", { class: "small" }, isaOf(form)),
    columns.map((column) => figureCells(column, form)),
  );

function formsHead(state, update) {
  const sortable = (sort, title, style) => {
    const active = state.sort === sort;
    const click = () => {
      update({ sort, descending: active && !state.descending ? "1" : "" });
      document.querySelector("th[aria-sort] button").focus();
    };
    return html(
      "th",
      {
        class: style,
        "aria-sort": active ? (state.descending ? "descending" : "ascending") : null,
      },
      html("button", { click }, title),
    );
  };
  const columns = shownColumns(state);
  return [
    html(
      "tr",
      {},
      html("th", { colspan: 2 }),
      columns.map((column) =>
        html(
          "th",
          { class: "first", colspan: figureColumns.length },
          column.title,
          " ",
          badge(column.kind),
        ),
      ),
    ),
    html(
      "tr",
      {},
      sortable("form", "form"),
      sortable("isa", "ISA set"),
      columns.map((column) =>
        figureColumns.map(({ key, title, style }) =>
          sortable(`${key}.${column.name}`, title, style),
        ),
      ),
    ),
  ];
}

function columnChips(state, update) {
  const names = new Set(shownColumns(state).map((column) => column.name));
  return data.columns.map(({ name, title }) => {
    const click = ({ target }) => {
      if (!names.has(name)) names.add(name);
      else if (names.size > 1) names.delete(name);
      target.setAttribute("aria-pressed", names.has(name));
      update({ cpus: [...names].join("|") });
    };
    return html("button", { class: "chip", "aria-pressed": names.has(name), click }, title);
  });
}

function moveThroughRows(event, search, body) {
  const row = event.target.closest("tbody tr");
  if (!row && event.target !== search) return;
  const first = body.firstElementChild;
  if (event.key === "Enter" && !row) first?.querySelector("a").click();
  else if (event.key === "ArrowDown")
    (row ? row.nextElementSibling : first)?.querySelector("a").focus();
  else if (event.key === "ArrowUp" && row)
    (row.previousElementSibling?.querySelector("a") ?? search).focus();
  else return;
  event.preventDefault();
}

function formsView(state) {
  const [head, body, count] = [html("thead"), html("tbody"), html("span", { role: "status" })];
  let forms = [];
  const addRows = () => {
    const columns = shownColumns(state);
    const shown = body.childElementCount;
    body.append(...forms.slice(shown, shown + rowsAtOnce).map((form) => formRow(form, columns)));
  };
  // Rows are made as the end of the table comes near. Observing afresh reports again if it still is.
  const end = html("div");
  const watcher = new IntersectionObserver(
    (changes) => {
      if (!changes.at(-1).isIntersecting || body.childElementCount >= forms.length) return;
      addRows();
      watchAfresh();
    },
    { rootMargin: "600px" },
  );
  const watchAfresh = () => {
    watcher.unobserve(end);
    watcher.observe(end);
  };
  const update = (changes) => {
    remember("forms", Object.assign(state, changes));
    forms = selectedForms(state);
    count.textContent =
      forms.length > 0 ? `${counted(forms.length, "form")}.` : "No form matches on these CPUs.";
    setChildren(head, formsHead(state, update));
    body.replaceChildren();
    addRows();
    watchAfresh();
  };
  const search = html("input", {
    type: "search",
    "aria-label": "Search forms",
    placeholder: "Search: vpsadbw zmm, add r64 m64, vfmadd*pd",
    value: state.q,
    spellcheck: "false",
    input: () => update({ q: search.value }),
  });
  update({});
  return html(
    "div",
    { keydown: (event) => moveThroughRows(event, search, body) },
    html(
      "div",
      { class: "controls" },
      search,
      menuOfValues("ISA set", "All ISA sets", isaOf, state.isa, (isa) => update({ isa })),
      menuOfValues("Category", "All categories", categoryOf, state.category, (category) =>
        update({ category }),
      ),
    ),
    html(
      "div",
      { class: "controls", role: "group", "aria-label": "CPUs shown" },
      columnChips(state, update),
    ),
    note(
      count,
      " In cycles: a–b spans the operand pairs, ≤ is an upper bound, and ? did not settle. A mark means another kind of source than its column's: ",
      Object.entries(kindMarks).map(([kind, mark]) => [
        html("span", { class: `mark ${kind}` }, mark),
        ` ${kind} `,
      ]),
    ),
    html("table", { class: "forms" }, head, body),
    end,
  );
}
