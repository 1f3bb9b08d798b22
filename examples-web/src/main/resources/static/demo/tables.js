// The summary of both runs, and the tiers.

import { count, duration, rounded } from "./format.js";

const SUMMARY = [
  ["Urgent median before the flood", "quietMedianMillis", duration],
  ["Urgent median in the flood", "medianMillis", duration],
  ["Urgent p99 in the flood", "p99Millis", duration],
  ["Urgent requests that failed", "pricesFailed", count],
  ["Reports a second", "reportsPerSecond", rounded],
  ["Reports refused or failed", "reportsFailed", count],
];

/** Changes only the cells that differ, so that a screen reader keeps its place in the table. */
function fill(id, rows) {
  const body = document.getElementById(id).tBodies[0];
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach(({ name, note = "", cells }, index) => {
    const row = body.rows[index] ?? addRow(body, cells.length);
    const parts = [...row.cells[0].children, ...row.querySelectorAll("td")];
    [name, note, ...cells].forEach((text, part) => setText(parts[part], text));
  });
}

function addRow(body, cells) {
  const row = body.insertRow();
  const heading = row.appendChild(document.createElement("th"));
  heading.scope = "row";
  heading.append(document.createElement("span"), document.createElement("small"));
  for (let cell = 0; cell < cells; cell++) row.insertCell();
  return row;
}

/** Leaves equal text alone, which a live region would otherwise read out again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function limits({ maxWaitMillis, maxPending }) {
  const stated = [];
  if (maxWaitMillis != null) stated.push(`waits up to ${duration(maxWaitMillis)}`);
  if (maxPending != null) stated.push(`${count(maxPending)} at most`);
  return stated.join(", ") || "never refused";
}

export function fillTables(comparison) {
  const runs = [comparison?.runs.WITH_DUPPY, comparison?.runs.WITHOUT_DUPPY];
  fill(
    "summary",
    SUMMARY.map(([name, figure, text]) => ({ name, cells: runs.map((run) => text(run?.[figure])) })),
  );
  fill(
    "tiers",
    (comparison?.tiers ?? []).map((tier) => ({
      name: tier.name,
      note: limits(tier),
      cells: [count(tier.waiting), duration(tier.meanWaitMillis), count(tier.admitted), count(tier.refused)],
    })),
  );
}
