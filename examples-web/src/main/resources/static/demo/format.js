// Figures as text.

const NO_FIGURE = "–";

export function count(value) {
  return value == null ? NO_FIGURE : value.toLocaleString("en");
}

export function rounded(value) {
  return value == null ? NO_FIGURE : value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function duration(millis) {
  if (millis == null) return NO_FIGURE;
  return millis < 999.5 ? `${rounded(millis)}\u00a0ms` : `${rounded(millis / 1000)}\u00a0s`;
}
