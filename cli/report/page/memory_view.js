// The results of `uopscope memory`, in the JSON that it prints.

function byteSize(bytes) {
  if (!bytes) return "–";
  const power = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  return `${Number((bytes / 1024 ** power).toPrecision(3))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

const doubted = (text, figure) => text + (figure?.unstable ? "?" : "");
const cycleFigure = (figure) => doubted(fixed(figure.cycles), figure);

function levelsGrid(levels) {
  const accesses = ["read", "write", "copy"];
  const bandwidth = (level, access) => {
    const rate = level.bandwidth.find((each) => each.access === access);
    return doubted(fixed(rate?.bytes_per_cycle, 1), rate);
  };
  return grid(
    [
      "level",
      "#reported",
      "#measured",
      "#shared by",
      "#latency, cycles",
      "#ns",
      "#useful chains",
      ...accesses.map((access) => `#${access}, B/cycle`),
    ],
    levels.map((level) => [
      level.name,
      byteSize(level.reported_bytes),
      byteSize(level.measured_bytes),
      level.shared_by ?? "–",
      doubted(fixed(level.latency_cycles, 1), level),
      fixed(level.latency_ns, 1),
      level.useful_chains ?? "–",
      ...accesses.map((access) => bandwidth(level, access)),
    ]),
  );
}

function latencyCurve({ curve, levels }) {
  const points = (cyclesOf) =>
    curve.map((point) => ({ x: point.bytes, y: cyclesOf(point), unstable: point.unstable }));
  const series = [{ name: "dependent load", points: points((point) => point.cycles) }];
  if (curve.some((point) => point.tlb_cycles > 0)) {
    series.push({
      name: "less address translation",
      points: points((point) => point.cycles - point.tlb_cycles),
    });
  }
  return lineChart({
    xTitle: "working set",
    yTitle: "cycles per load",
    xLabel: byteSize,
    series,
    guides: levels.map((level) => [level.reported_bytes, `${level.name} as reported`]),
  });
}

function parallelismCurves({ levels }) {
  const series = levels.map(({ name, parallelism }) => ({
    name,
    points: parallelism.map((point) => ({
      x: point.chains,
      y: point.cycles_per_load,
      unstable: point.unstable,
    })),
  }));
  const bounded = levels.flatMap((level) => level.parallelism).filter((point) => point.upper_bound);
  return [
    lineChart({ xTitle: "independent chains", yTitle: "cycles per load", series }),
    bounded.length > 0 &&
      note(
        `From ${Math.min(...bounded.map((point) => point.chains))} chains on, the figures are upper bounds.`,
      ),
  ];
}

function memorySection(stored) {
  const { results } = stored;
  return [
    card(stored.title, sourceNote(stored), levelsGrid(results.levels)),
    html(
      "div",
      { class: "cards halves" },
      card("Latency by working set", latencyCurve(results)),
      card("Loads in parallel", parallelismCurves(results)),
      results.forwarding.length > 0 &&
        card(
          "Store forwarding",
          grid(
            ["case", "access", "#cycles"],
            results.forwarding.map((each) => [each.name, each.detail, cycleFigure(each)]),
          ),
        ),
      results.crossing.length > 0 &&
        card(
          "Crossing a boundary, in cycles",
          grid(
            ["boundary", "#load latency", "#load throughput", "#store throughput"],
            results.crossing.map((each) => [
              each.boundary,
              ...[each.load_latency, each.load_throughput, each.store_throughput].map(cycleFigure),
            ]),
          ),
        ),
    ),
  ];
}

const memoryView = () => [
  html("h1", {}, "Caches and memory"),
  data.memory.length > 0 ? data.memory.map(memorySection) : howToMeasure("uopscope memory --save"),
];
