// The controls, and the polling. The shop holds all state, so a reload or a second tab shows the same flood.

import { drawChart } from "./chart.js";
import { duration, rounded } from "./format.js";
import { fillTables, setText } from "./tables.js";

const POLL_MILLIS = 500;
const PATIENCE_MILLIS = 5000;
const GONE =
  "The shop does not answer. If it has stopped, start it again with ./duppy web, and this page will carry on.";

const STATUS = {
  STARTING: () => "Step 1 of 4: starting a copy of the shop…",
  WARMING_UP: () => "Step 2 of 4: warming up both shops…",
  WITH_DUPPY: () => "Step 3 of 4: flooding the shop with Duppy…",
  WITHOUT_DUPPY: () => "Step 4 of 4: the same flood without Duppy…",
  STOPPING: () => "Stopping, once the work that has begun is done…",
  STOPPED: () => "Stopped.",
  FAILED: () => "The flood could not finish.",
  DONE: ({ runs: { WITH_DUPPY: ranked, WITHOUT_DUPPY: plain } }) =>
    `In the flood, 99% of urgent requests were answered within ${duration(ranked.p99Millis)} with Duppy, ` +
    `and ${duration(plain.p99Millis)} without. The shop served ${rounded(ranked.reportsPerSecond)} ` +
    `reports a second with Duppy, and ${rounded(plain.reportsPerSecond)} without.`,
};

const element = (id) => document.getElementById(id);
const form = element("controls");

/** What is on the page, as the shop sent it, or null while the shop does not answer. */
let shown = null;
/** Why the shop turned down the last press of a button. */
let refusal = "";
/** Calls go one at a time, so that an older answer never replaces a newer one. */
let calls = Promise.resolve();

function call(method, query = "") {
  calls = calls.then(() => exchange(method, query)).catch(reportError);
  return calls;
}

async function exchange(method, query) {
  let response, text;
  try {
    response = await fetch(`/demo/flood${query}`, { method, signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    text = await response.text();
  } catch {
    return showLost(GONE);
  }
  if (response.ok) return show(text);
  const isProblem = response.headers.get("Content-Type")?.includes("problem+json");
  const reason = (isProblem && JSON.parse(text).detail) || `The shop answered with status ${response.status}.`;
  if (method === "GET") return showLost(reason);
  refusal = reason;
  setText(element("problem"), reason);
}

function showLost(reason) {
  shown = null;
  refusal = "";
  setText(element("problem"), reason);
  setText(element("status"), "Waiting for the shop…");
  enable("start", false);
  enable("stop", false);
}

function show(text) {
  if (text === shown) return;
  const { floodsItself, comparison } = JSON.parse(text);
  const isRunning = comparison != null && !comparison.isOver;
  if (comparison && shown == null) {
    form.elements.kind.value = comparison.flood.kind;
    form.elements.size.value = comparison.flood.size;
  }
  shown = text;
  if (!isRunning && isEnabled("stop")) refusal = "";

  enable("start", !isRunning);
  enable("stop", isRunning && comparison.phase !== "STOPPING");
  setText(element("problem"), comparison?.problem ?? refusal);
  setText(element("status"), comparison ? STATUS[comparison.phase](comparison) : "Choose a flood, and start it.");
  element("status").classList.toggle("result", comparison?.phase === "DONE");
  setText(element("flood"), comparison ? describe(comparison.flood) : "Flood");
  setText(
    element("method"),
    floodsItself
      ? "The run with Duppy floods this shop. The other floods a copy of it, started with --threads virtual."
      : "This shop was started with options of its own, so it is left alone: the runs flood two copies with " +
          "the default options and a database in memory, one with Duppy and one with --threads virtual.",
  );
  drawChart(comparison);
  fillTables(comparison);
}

function describe({ kind, clients }) {
  return `Flood: ${clients} clients ask for ${kind === "ALL" ? "all three reports" : `the ${kind.toLowerCase()}`}`;
}

// Not the attribute "disabled", which would take the keyboard's focus from the button just pressed.
const enable = (id, isEnabled) => element(id).setAttribute("aria-disabled", !isEnabled);
const isEnabled = (id) => element(id).getAttribute("aria-disabled") === "false";

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!isEnabled("start")) return;
  enable("start", false);
  shown = "";
  refusal = "";
  call("POST", `?${new URLSearchParams(new FormData(form))}`);
  // In a narrow window the chart is below the controls.
  element("results").querySelector("section").scrollIntoView({ block: "nearest" });
});

element("stop").addEventListener("click", () => {
  if (isEnabled("stop")) call("DELETE");
});

drawChart(null);
fillTables(null);
for (;;) {
  await call("GET");
  await new Promise((resolve) => setTimeout(resolve, POLL_MILLIS));
}
