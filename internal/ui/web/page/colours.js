// Colours for canvases, which cannot use the style sheet's. No two meanings differ by red against green alone.

/** @typedef {[number, number, number][]} Ramp */

/** @type {Record<"light" | "dark", {amount: Ramp, change: Ramp}>} */
const ramps = {
  light: {
    amount: [[238, 243, 249], [168, 202, 232], [74, 140, 200], [28, 78, 142], [14, 36, 82]],
    change: [[38, 104, 176], [150, 190, 226], [236, 237, 239], [246, 186, 118], [196, 78, 10]],
  },
  dark: {
    amount: [[30, 38, 50], [36, 74, 120], [58, 124, 190], [134, 188, 236], [226, 241, 255]],
    change: [[104, 172, 240], [50, 92, 140], [46, 51, 60], [150, 96, 44], [255, 164, 70]],
  },
};

export const systemDark = matchMedia("(prefers-color-scheme: dark)");

export function theme() {
  const chosen = document.documentElement.dataset.theme;
  return chosen === "dark" || (!chosen && systemDark.matches) ? "dark" : "light";
}

/** Returns the colour for a place from 0 to 1: on "amount" from nothing to the most, on "change" from less to more.
 * @param {"amount" | "change"} name */
export function ramp(name) {
  const stops = ramps[theme()][name];
  return (/** @type {number} */ place) => {
    const at = Math.min(Math.max(place || 0, 0), 1) * (stops.length - 1), below = Math.min(Math.floor(at), stops.length - 2);
    return `rgb(${stops[below].map((low, i) => Math.round(low + (stops[below + 1][i] - low) * (at - below))).join(" ")})`;
  };
}

/** The colour of the nth line of a plot.
 * @param {number} n */
export function lineColour(n) {
  return `var(--line-${n % 7})`;
}

/** @type {Record<Activity, string>} */
export const activities = { computation: "computation", communication: "communication", waiting: "waiting", io: "I/O", startup: "MPI start/end" };
