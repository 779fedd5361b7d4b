// Two columns against each other. The pairing and the figures are those of `uopscope compare`.

// A figure is [text, cycles], without the cycles unless it is exact.
function comparedRows(comparison, swapped, isa) {
  const ordered = (a, b) => (swapped ? [b, a] : [a, b]);
  return everyForm
    .filter((form) => comparison.forms[form] >= 0 && (!isa || isaOf(form) === isa))
    .map((form) => {
      const pair = comparison.forms[form];
      const [difference, ...figures] = data.pairs[pair].map((value, index) =>
        index ? data.ranges[value] : value,
      );
      return {
        form,
        pair,
        difference,
        latency: ordered(figures[0], figures[1]),
        throughput: ordered(figures[2], figures[3]),
      };
    })
    .sort((a, b) => b.difference - a.difference);
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

// Forms whose figures are within a few percent share a spot, whose area grows with their number.
function scatterPlot(rows, figure, [a, b], onSpot) {
  const cycles = (row) => row[figure].map((range) => range?.[1]);
  const exact = rows.filter((row) => cycles(row).every((value) => value > 0));
  if (exact.length === 0) return note(`No form has an exact ${figure} on both sides.`);
  const spots = groupedBy(exact, (row) =>
    cycles(row)
      .map((value) => Math.round(8 * Math.log2(value)))
      .join(),
  ).sort((one, other) => other.length - one.length);
  const values = spots.flatMap((spot) => cycles(spot[0]));
  const [xAxis, yAxis] = [a, b].map((column) =>
    logAxis(`${column.title}, ${figure} in cycles`, values),
  );
  const chart = plot(xAxis, yAxis, 560, (x, y) => [
    svg("line", {
      class: "guide",
      x1: x(xAxis.low),
      y1: y(xAxis.low),
      x2: x(xAxis.high),
      y2: y(xAxis.high),
    }),
    spots.map((spot) => {
      const [onA, onB] = cycles(spot[0]);
      const series = onB > 1.1 * onA ? 0 : onA > 1.1 * onB ? 1 : 4;
      return svg(
        "circle",
        {
          class: "spot",
          style: seriesColour(series),
          cx: x(onA),
          cy: y(onB),
          r: 2 + spot.length ** 0.3,
          click: () => onSpot(spot),
        },
        svg(
          "title",
          {},
          `${data.forms[spot[0].form]}${spot.length > 1 ? ` and ${spot.length - 1} more` : ""}: ${onA} against ${onB}`,
        ),
      );
    }),
  ]);
  return [
    chart,
    html(
      "p",
      { class: "legend" },
      html("span", { style: seriesColour(0) }, `● faster on ${a.title}`),
      html("span", { style: seriesColour(1) }, `● faster on ${b.title}`),
      html(
        "span",
        { class: "faint" },
        `${counted(exact.length, "form")} with exact figures; a click on a spot lists its forms`,
      ),
    ),
  ];
}

function differencesGrid(groups, [a, b]) {
  const both = (ranges) => ranges.map((range) => marked(range?.[0] ?? "–")).join(" / ");
  return [
    note(`Cycles on ${a.title} / ${b.title}. Latency is that of the slowest pair that both have.`),
    paged(groups, 16, (shown) =>
      grid(
        ["form", "#latency", "#throughput", "#factor"],
        shown.map(([row, ...alike]) => [
          [
            formLink(row.form),
            alike.length > 0 &&
              html(
                "span",
                { class: "faint", title: "More forms with the same figures" },
                ` +${alike.length}`,
              ),
          ],
          both(row.latency),
          both(row.throughput),
          `${fixed(row.difference, 1)}×`,
        ]),
      ),
    ),
  ];
}

function isaSummaryCard(comparison, swapped, [a, b]) {
  const ratio = (value) => fixed(value && (swapped ? 1 / value : value));
  return card(
    "By ISA set",
    note(
      `A ratio is the geometric mean of ${b.title}'s cycles over ${a.title}'s. Faster means a throughput over 10% better.`,
    ),
    grid(
      [
        "ISA set",
        "#forms",
        "#latency ratio",
        "#throughput ratio",
        `#faster on ${a.title}`,
        `#faster on ${b.title}`,
      ],
      comparison.summary.map(([isa, forms, latency, throughput, ...faster]) => [
        isa,
        forms,
        ratio(latency),
        ratio(throughput),
        swapped ? faster[1] : faster[0],
        swapped ? faster[0] : faster[1],
      ]),
    ),
  );
}

function comparisonBody(state) {
  const sides = [state.a, state.b].map((name) =>
    data.columns.find((column) => column.name === name),
  );
  const [a, b] = sides.map((column) => data.columns.indexOf(column));
  const comparison = data.comparisons.find(
    (each) => each.a === Math.min(a, b) && each.b === Math.max(a, b),
  );
  if (!comparison)
    return note(a === b ? "Choose two different CPUs." : "These two have no form in common.");
  const rows = comparedRows(comparison, a > b, state.isa);
  const tables = comparison.tables.map((index) => data.tables[index]);
  const list = html("section", { class: "card" });
  const showLargest = () =>
    setChildren(
      list,
      html("h2", {}, "Largest differences"),
      differencesGrid(
        groupedBy(rows, (row) => `${row.pair} ${data.forms[row.form].split(" ")[0]}`),
        sides,
      ),
    );
  const showSpot = (spot) =>
    setChildren(
      list,
      html("h2", {}, `${counted(spot.length, "form")} at that spot`),
      html("button", { click: showLargest }, "Back to the largest differences"),
      differencesGrid(
        spot.map((row) => [row]),
        sides,
      ),
    );
  showLargest();
  return [
    facts(tables.map((table) => [[table.label, " ", badge(table.kind)], table.description])),
    new Set(tables.map((table) => table.kind)).size > 1 &&
      html(
        "p",
        {},
        "The sources differ in kind, so a difference may lie in the sources rather than the CPUs.",
      ),
    html(
      "div",
      { class: "cards halves" },
      card(
        `${counted(rows.length, "form")} in both`,
        scatterPlot(rows, state.figure === "latency" ? "latency" : "throughput", sides, showSpot),
      ),
      list,
    ),
    isaSummaryCard(comparison, a > b, sides),
  ];
}

function compareView(state) {
  const heading = html("h1", {}, "Compare");
  if (data.comparisons.length === 0) {
    return [
      heading,
      note("This needs two tables with a form in common:"),
      command("uopscope report skx zen4 -o report.html"),
    ];
  }
  const columns = data.columns.slice(0, data.columns_compared);
  const [first] = data.comparisons;
  for (const side of ["a", "b"]) {
    if (!columns.some((column) => column.name === state[side]))
      state[side] = columns[first[side]].name;
  }
  const body = html("div", {}, comparisonBody(state));
  const update = (key) => (value) => {
    remember("compare", Object.assign(state, { [key]: value }));
    setChildren(body, comparisonBody(state));
  };
  const choices = columns.map((column) => [column.name, column.title]);
  return [
    heading,
    html(
      "div",
      { class: "controls" },
      menu("First CPU", choices, state.a, update("a")),
      "against",
      menu("Second CPU", choices, state.b, update("b")),
      menu(
        "Figure to plot",
        [
          ["throughput", "Plot throughput"],
          ["latency", "Plot latency"],
        ],
        state.figure,
        update("figure"),
      ),
      menuOfValues("ISA set", "All ISA sets", isaOf, state.isa, update("isa")),
    ),
    body,
    columns.length < data.columns.length &&
      note("To compare others, name them: ", html("code", {}, "uopscope report A B")),
  ];
}
