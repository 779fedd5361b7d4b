function sourceFacts(table) {
  const { kind, name, ...details } = table.source;
  const size =
    counted(table.forms, "form") +
    (table.skipped.length ? `, ${table.skipped.length} skipped` : "");
  return [
    html("h3", {}, table.label, " ", badge(kind)),
    facts([["holds", size], ...Object.entries(details)]),
  ];
}

function columnCard(column) {
  return card(
    html("a", { href: link("forms", { cpus: column.name }) }, column.title),
    column.tables.map((index) => sourceFacts(data.tables[index])),
  );
}

function minorColumnsCard(columns) {
  return card(
    "Other tables",
    grid(
      ["table", "kind", "#forms", "source"],
      columns.flatMap((column) =>
        column.tables
          .map((index) => data.tables[index])
          .map((table) => [
            html("a", { href: link("forms", { cpus: column.name }) }, table.label),
            badge(table.kind),
            table.forms.toLocaleString("en"),
            table.description,
          ]),
      ),
    ),
  );
}

function summaryView() {
  const search = html("input", {
    type: "search",
    "aria-label": "Search forms",
    placeholder: "Find an instruction: vpsadbw zmm, add r64 m64, vfmadd*pd",
  });
  const submit = (event) => {
    event.preventDefault();
    location.hash = link("forms", { q: search.value });
  };
  const others = data.columns.slice(data.columns_shown);
  return [
    html(
      "h1",
      {},
      `${counted(data.forms.length, "instruction form")} from ${counted(data.tables.length, "table")}`,
    ),
    note(`Written by uopscope ${data.version}`, data.host && ` on ${data.host}`, "."),
    html("form", { class: "controls", submit }, search, html("button", {}, "Search")),
    html("div", { class: "cards" }, data.columns.slice(0, data.columns_shown).map(columnCard)),
    others.length > 0 && minorColumnsCard(others),
    html(
      "div",
      { class: "cards halves" },
      card(
        "Kinds of figure",
        facts([
          [badge("measured"), "Timed by uopscope on a real core."],
          [badge("published"), "Taken from someone else's measurements or manual."],
          [
            badge("model"),
            "What a scheduling model predicts. It is not a measurement, and can be wrong.",
          ],
        ]),
      ),
      card(
        "Keys",
        facts([
          [html("kbd", {}, "/"), "Search for a form."],
          [
            [html("kbd", {}, "↓"), " ", html("kbd", {}, "↑"), " ", html("kbd", {}, "Enter")],
            "Move through the results, and open one.",
          ],
          [
            [html("kbd", {}, "1"), " to ", html("kbd", {}, "7")],
            "Switch views. The address always links to what you see.",
          ],
        ]),
      ),
    ),
  ];
}
