// Everything known of one form.

function aboutFacts(table, form) {
  return Object.entries(data.about[table.about[form]] ?? {}).map(([key, text]) => [
    key.replace("llvm_opcode", "LLVM opcode"),
    key === "url" && text.startsWith("https://")
      ? html("a", { href: text, rel: "noreferrer" }, text)
      : text,
  ]);
}

function latencyBars(figures, longest) {
  const rows = figures.latencies.map((index) => data.latencies[index]);
  return [...new Set(rows.map(([variant]) => variant))].map((variant) => [
    html("h3", {}, variant ? `Latency in cycles: ${variant}` : "Latency in cycles"),
    bars(
      rows
        .filter((row) => row[0] === variant)
        .map(([, pair, words, cycles]) => [
          pair.replace("->", "→") || "slowest pair",
          cycles,
          words,
        ]),
      longest,
    ),
  ]);
}

function portBars({ loads }) {
  const longest = Math.max(1, ...loads.map(([, load]) => load));
  return (
    loads.length > 0 && [
      html("h3", {}, "Uops on each port, if spread as evenly as they can be"),
      bars(
        loads.map(([port, load]) => [port, load, fixed(load)]),
        longest,
      ),
    ]
  );
}

function figuresCard(figures, form, longestLatency) {
  const { table } = figures;
  // Only the catalogue's forms have an ISA set, and their names are safe between quotes.
  const canExplain = table.kind === "measured" && isaOf(form);
  return html(
    "section",
    { class: `card ${table.kind}` },
    html(
      "h2",
      {},
      table.title,
      " ",
      badge(table.kind),
      " ",
      html("span", { class: "faint mono" }, table.label),
    ),
    facts([...figures.others.map((index) => data.facts[index]), ...aboutFacts(table, form)]),
    latencyBars(figures, longestLatency),
    figures.ports && portBars(figures.ports),
    canExplain && [
      html("h3", {}, "Its kernels, samples and arithmetic, on that CPU"),
      command(`uopscope measure --explain '${data.forms[form]}'`),
    ],
    html("p", { class: "credit" }, table.description),
  );
}

function formView({ name }) {
  const form = data.forms.indexOf(name);
  if (form < 0)
    return [
      html("h1", {}, "No such form"),
      note("This report has nothing on ", name ?? "that", "."),
    ];
  const all = data.tables.map((table) => figuresOf(table, form)).filter(Boolean);
  const longest = Math.max(
    1,
    ...all.flatMap((figures) => figures.latencies.map((index) => data.latencies[index][3])),
  );
  const skipped = data.tables.flatMap((table) =>
    table.skipped
      .filter(([which]) => which === form)
      .map(([, reason]) => [table.label, data.texts[reason]]),
  );
  const mnemonic = name.replace(/^(\{\w+\}|lock|rep\w*) /, "").split(" ")[0];
  return [
    html("h1", { class: "mono" }, name),
    html(
      "div",
      { class: "controls" },
      isaOf(form) &&
        html("a", { href: link("forms", { isa: isaOf(form) }) }, `ISA set ${isaOf(form)}`),
      isaOf(form) && "·",
      isaOf(form) &&
        html(
          "a",
          { href: link("forms", { category: categoryOf(form) }) },
          `category ${categoryOf(form)}`,
        ),
      isaOf(form) && "·",
      html("a", { href: link("forms", { q: mnemonic }) }, `other forms of ${mnemonic}`),
    ),
    note(
      "op1, op2 and so on are the operands in order. Throughput is in cycles per instruction. " +
        "± is a measured figure's spread, shown where it reaches 0.005 cycles.",
    ),
    html(
      "div",
      { class: "cards" },
      all.map((figures) => figuresCard(figures, form, longest)),
    ),
    skipped.length > 0 && card("Skipped", facts(skipped)),
  ];
}
