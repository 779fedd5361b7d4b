// The results of `uopscope cores`, in the JSON that it prints.

const mostCpusWithNumbers = 24;

function heatTable(cpus, matrix, colourOf) {
  return html(
    "table",
    { class: "heat" },
    html(
      "tr",
      {},
      html("th", {}, "CPU"),
      cpus.map((cpu) => html("th", {}, cpu)),
    ),
    matrix.map((row, from) =>
      html(
        "tr",
        {},
        html("th", {}, cpus[from]),
        row.map((ns) =>
          ns === null
            ? html("td")
            : html("td", { style: `background:${colourOf(ns)}` }, fixed(ns, 0)),
        ),
      ),
    ),
  );
}

// A pixel for each pair, since a server has tens of thousands.
function heatPicture(cpus, matrix, colourOf) {
  const readout = note("Point at a pair for its figure.");
  const pointermove = ({ target, offsetX, offsetY }) => {
    const [from, to] = [offsetY, offsetX].map((offset) =>
      Math.floor((offset / target.clientWidth) * cpus.length),
    );
    readout.textContent = `CPU ${cpus[from]} to CPU ${cpus[to]}: ${fixed(matrix[from]?.[to], 1)} ns`;
  };
  const canvas = html("canvas", {
    width: cpus.length,
    height: cpus.length,
    role: "img",
    "aria-label": "Latency between each pair of CPUs",
    pointermove,
  });
  const pen = canvas.getContext("2d");
  matrix.forEach((row, from) =>
    row.forEach((ns, to) => {
      if (ns === null) return;
      pen.fillStyle = colourOf(ns);
      pen.fillRect(to, from, 1, 1);
    }),
  );
  return [canvas, readout];
}

function heatMap({ cpus, latency_ns: matrix }) {
  const known = matrix
    .flat()
    .filter((ns) => ns !== null)
    .sort((a, b) => a - b);
  if (known.length === 0) return note("No pair of CPUs was measured.");
  const [least, most] = [known[0], known.at(-1)];
  // The scale spans at least half the least figure, so that noise does not look like structure.
  const share = (ns) => (ns - least) / (Math.max(most - least, least / 2) || 1);
  const colourOf = (ns) => `hsl(${55 - 50 * share(ns)} 90% ${82 - 24 * share(ns)}%)`;
  return [
    (cpus.length <= mostCpusWithNumbers ? heatTable : heatPicture)(cpus, matrix, colourOf),
    note(
      `One way, from ${fixed(least, 1)} to ${fixed(most, 1)} ns; redder is slower. Blank pairs were not measured.`,
    ),
  ];
}

function coresSection(stored) {
  const { results } = stored;
  const spread = (item, key) => `${fixed(item[key])} ±${fixed(item[`${key}_spread`])}`;
  return [
    card(stored.title, sourceNote(stored), heatMap(results)),
    html(
      "div",
      { class: "cards halves" },
      card(
        "By distance, in ns",
        grid(
          ["CPUs", "#pairs", "#measured", "#typical", "#least", "#most"],
          results.groups.map((group) => [
            group.relation,
            group.pairs,
            group.measured_pairs,
            ...[group.typical_ns, group.min_ns, group.max_ns].map((ns) => fixed(ns, 1)),
          ]),
        ),
      ),
      card(
        "Contention",
        grid(
          ["cache lines", "#senders", "#receiver", "#messages per µs", "#fairness"],
          results.contention.map((each) => [
            each.lines,
            each.senders.length,
            each.receiver === null ? "none" : `CPU ${each.receiver}`,
            spread(each, "messages_per_us"),
            spread(each, "fairness"),
          ]),
        ),
        results.not_run.map((sentence) => note(sentence)),
      ),
    ),
  ];
}

const coresView = () => [
  html("h1", {}, "Core to core"),
  data.cores.length > 0 ? data.cores.map(coresSection) : howToMeasure("uopscope cores --save"),
];
