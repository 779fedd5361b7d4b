// Plots on logarithmic axes.

const seriesColour = (index) => `color:var(--series${index % 5})`;

// From the power of two below the least value to the one above the greatest.
function logAxis(title, values, label = (value) => String(Number(value.toPrecision(4)))) {
  const low = Math.floor(Math.log2(values.reduce((a, b) => Math.min(a, b))));
  const high = Math.max(low + 1, Math.ceil(Math.log2(values.reduce((a, b) => Math.max(a, b)))));
  const stride = Math.ceil((high - low) / 10);
  const ticks = [];
  for (let power = Math.ceil(low / stride) * stride; power <= high; power += stride)
    ticks.push(2 ** power);
  return {
    title,
    label,
    ticks,
    low: 2 ** low,
    high: 2 ** high,
    share: (value) => (Math.log2(value) - low) / (high - low),
  };
}

// `draw` gets the functions that place a value on each axis, and returns the marks.
function plot(xAxis, yAxis, height, draw) {
  const [width, left, right, top, bottom] = [640, 64, 612, 16, height - 46];
  const x = (value) => left + xAxis.share(value) * (right - left);
  const y = (value) => bottom - yAxis.share(value) * (bottom - top);
  return svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${yAxis.title} against ${xAxis.title}`,
    },
    xAxis.ticks.map((tick) => [
      svg("line", { class: "rule", x1: x(tick), x2: x(tick), y1: top, y2: bottom }),
      svg("text", { x: x(tick), y: bottom + 18, "text-anchor": "middle" }, xAxis.label(tick)),
    ]),
    yAxis.ticks.map((tick) => [
      svg("line", { class: "rule", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, yAxis.label(tick)),
    ]),
    svg("text", { x: (left + right) / 2, y: height - 6, "text-anchor": "middle" }, xAxis.title),
    svg(
      "text",
      { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" },
      yAxis.title,
    ),
    draw(x, y),
  );
}

// Each series has a name and points of {x, y, unstable}; each guide is [x, text].
function lineChart({ xTitle, yTitle, xLabel, series, guides = [] }) {
  const lines = series
    .map(({ name, points }) => ({
      name,
      points: points.filter((point) => point.x > 0 && point.y > 0),
    }))
    .filter(({ points }) => points.length > 0);
  const all = lines.flatMap(({ points }) => points);
  if (all.length === 0) return note("Not measured.");
  const xAxis = logAxis(
    xTitle,
    all.map((point) => point.x),
    xLabel,
  );
  const yAxis = logAxis(
    yTitle,
    all.map((point) => point.y),
  );
  const chart = plot(xAxis, yAxis, 360, (x, y) => [
    guides
      .filter(([at]) => at >= xAxis.low && at <= xAxis.high)
      .map(([at, text]) => [
        svg("line", { class: "guide", x1: x(at), x2: x(at), y1: y(yAxis.low), y2: y(yAxis.high) }),
        svg("text", { x: x(at) - 5, y: y(yAxis.high) + 14, "text-anchor": "end" }, text),
      ]),
    lines
      .map(({ name, points }, index) =>
        svg(
          "g",
          { style: seriesColour(index) },
          svg("polyline", {
            points: points.map((point) => `${x(point.x)},${y(point.y)}`).join(" "),
          }),
          points.map((point) =>
            svg(
              "circle",
              { cx: x(point.x), cy: y(point.y), r: 3, class: point.unstable ? "unstable" : null },
              svg("title", {}, `${name}, ${xAxis.label(point.x)}: ${fixed(point.y)} cycles`),
            ),
          ),
        ),
      )
      .reverse(),
  ]);
  return [
    chart,
    html(
      "p",
      { class: "legend" },
      lines.map(({ name }, index) => html("span", { style: seriesColour(index) }, `● ${name}`)),
      all.some((point) => point.unstable) && html("span", { class: "faint" }, "○ did not settle"),
    ),
  ];
}
