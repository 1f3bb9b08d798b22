// The two panels of the chart. Both runs share the time axis, each from its own start.

import { duration, rounded } from "./format.js";

const SIDES = [
  { key: "WITH_DUPPY", label: "With Duppy", colour: "--with" },
  { key: "WITHOUT_DUPPY", label: "Without Duppy", colour: "--without", dash: [7, 4] },
];

const style = getComputedStyle(document.documentElement);
const colour = (name) => style.getPropertyValue(name);
const seconds = (_, ticks) => ticks.map((second) => `${second} s`);

function axis(options) {
  return {
    stroke: colour("--muted"),
    font: `12px ${style.fontFamily}`,
    grid: { stroke: colour("--line"), width: 1 },
    ticks: { show: false },
    ...options,
  };
}

/** Draws one figure of each point in the element, and returns the function that updates it. */
function panel(id, { name, figure, text, scale, yAxis }) {
  const element = document.getElementById(id);
  const size = () => ({ width: element.clientWidth, height: element.clientHeight });
  let flood = null;

  function shadeFlood(plot) {
    if (!flood) return;
    const [left, right] = flood.map((second) => plot.valToPos(second, "x", true));
    plot.ctx.save();
    plot.ctx.fillStyle = colour("--flood");
    plot.ctx.fillRect(left, plot.bbox.top, right - left, plot.bbox.height);
    plot.ctx.restore();
  }

  const plot = new uPlot(
    {
      ...size(),
      padding: [12, 16, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false, range: ({ data }) => [0, Math.max(14, data[0].at(-1))] }, y: scale },
      axes: [axis({ size: 26, incrs: [2, 5, 10, 20, 50], values: seconds }), axis({ size: 58, ...yAxis })],
      series: [
        {},
        ...SIDES.map((side) => ({
          stroke: colour(side.colour),
          width: 2.5,
          dash: side.dash?.map((length) => length * devicePixelRatio),
          points: { show: false },
        })),
      ],
      hooks: { drawClear: [shadeFlood] },
    },
    [[0], [null], [null]],
    element,
  );
  new ResizeObserver(() => plot.setSize(size())).observe(element);

  return (comparison) => {
    const runs = SIDES.map((side) => comparison?.runs[side.key]?.points ?? []);
    const longest = runs.reduce((a, b) => (a.length >= b.length ? a : b));
    const lines = runs.map((points) => longest.map((_, step) => points[step]?.[figure] ?? null));
    flood = comparison && [comparison.quietSeconds, comparison.quietSeconds + comparison.floodSeconds];
    plot.setData([[0, ...longest.map((point) => point.second)], ...lines.map((line) => [null, ...line])]);

    const ranges = lines.map((line, index) => {
      const values = line.filter((value) => value != null);
      const range = values.length ? `from ${text(Math.min(...values))} to ${text(Math.max(...values))}` : "no figures yet";
      return `${SIDES[index].label}: ${range}.`;
    });
    element.setAttribute("aria-label", `Chart of ${name}. ${ranges.join(" ")}`);
  };
}

const POWERS_OF_TEN = [0.1, 1, 10, 100, 1e3, 1e4, 1e5];

const panels = [
  panel("latency", {
    name: "urgent latency",
    figure: "slowestPriceMillis",
    text: duration,
    // Logarithmic, since the two runs can differ a thousandfold.
    scale: { distr: 3, range: (_, min, max) => [min > 0 && min < 1 ? 0.1 : 1, Math.max(1e4, 1.5 * (max ?? 0))] },
    yAxis: {
      splits: (_, index, min, max) => POWERS_OF_TEN.filter((tick) => tick >= min && tick <= max),
      filter: (_, ticks) => ticks,
      values: (_, ticks) => ticks.map(duration),
    },
  }),
  panel("rate", {
    name: "reports served a second",
    figure: "reportsPerSecond",
    text: rounded,
    scale: { range: (_, min, max) => [0, Math.max(10, 1.15 * (max ?? 0))] },
  }),
];

export function drawChart(comparison) {
  panels.forEach((update) => update(comparison));
}
