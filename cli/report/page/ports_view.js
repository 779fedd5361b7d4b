// The port diagram: which classes of instruction each port runs.

function portDiagram(table) {
  const classes = [...new Set(table.port_map.flatMap(({ runs }) => runs))];
  const cell = (runs) =>
    html("td", { class: runs ? "runs" : null, "aria-label": runs ? "yes" : "no" }, runs && "●");
  return card(
    table.title,
    sourceNote(table),
    html(
      "table",
      { class: "diagram" },
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          html("th", {}, "runs"),
          table.port_map.map(({ port }) => html("th", {}, port)),
        ),
      ),
      html(
        "tbody",
        {},
        classes.map((name) =>
          html(
            "tr",
            {},
            html("td", {}, name),
            table.port_map.map(({ runs }) => cell(runs.includes(name))),
          ),
        ),
      ),
    ),
  );
}

// What a view shows while nothing is stored for it.
const howToMeasure = (line) => [
  note("No table in this report has these results. To measure them on your CPU:"),
  command(line),
];

function portsView() {
  const tables = data.tables.filter((table) => table.port_map.length > 0);
  return [
    html("h1", {}, "Ports"),
    tables.length > 0
      ? tables.map(portDiagram)
      : howToMeasure("uopscope measure --ports-map --save"),
  ];
}
