// The choices that carry from view to view. The bar is made once, so that typing in it is never interrupted.

import { ask, mayHave, offline, Refusal } from "./ask.js";
import { h, refill } from "./dom.js";
import { menu } from "./parts.js";
import { amend, current, go } from "./state.js";
import { capital, metricName } from "./words.js";

const menus = h("div", { class: "controls" }), chips = h("div", { class: "controls" });
const threadsName = h("span");
const threads = h("input", { id: "threads", placeholder: "all", size: 12, spellcheck: "false", title: "Such as 3, 0-63,128 or 2.0.1", onchange: () => go({ threads: threads.value.trim(), page: "" }) });
const threadsField = h("label", { class: "field" }, threadsName, threads);
const find = h("input", { id: "find", type: "search", placeholder: "Search  /", "aria-label": "Search, by text or regular expression", spellcheck: "false", oninput: () => amend({ find: find.value, page: "" }) });

const expression = h("input", { id: "formula", "aria-label": "CubePL expression", placeholder: "metric::time(i) / metric::visits(e)", spellcheck: "false", autocomplete: "off" });
const kind = h("select", { "aria-label": "How the values are added up" },
  h("option", { value: "=" }, "of sums"), h("option", { value: "exclusive=" }, "exclusive, then added up"), h("option", { value: "inclusive=" }, "inclusive, then added up"));
const fault = h("pre", { class: "fault", role: "alert" });
const formula = h("form", { class: "formula", hidden: true, onsubmit: derive },
  h("label", { class: "field" }, h("span", {}, "CubePL"), expression), kind, h("button", { class: "primary" }, "Show"), fault);
const formulaButton = h("button", { id: "derive", onclick: () => showFormula(Boolean(formula.hidden)) }, "ƒ  Formula");

const bar = h("div", { class: "bar" }, menus, formulaButton, threadsField, chips, find);
export const toolbar = h("div", { class: "toolbar" }, bar, formula);

/** @param {boolean} shown */
export function showFormula(shown) {
  formula.hidden = !shown || Boolean(formulaButton.hidden);
  formulaButton.setAttribute("aria-expanded", String(!formula.hidden));
  expression.focus();
}

/** Tries a formula before the page turns to it.
 * @param {SubmitEvent} event */
async function derive(event) {
  event.preventDefault();
  const metric = expression.value.trim() && kind.value + expression.value;
  try {
    await ask("regions", { run: current().run, metric, top: 1 });
    fault.textContent = "";
    go({ metric });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    fault.textContent = error.message;
    const column = Number(/:1:(\d+):/.exec(error.message)?.[1]);
    expression.focus();
    if (column) expression.setSelectionRange(column - 1, column);
  }
}

/** @param {Scene} scene
 * @param {string[]} heeds */
export function updateToolbar(scene, heeds) {
  const { state, overview } = scene;
  /** @type {[string, string][]} */
  const metrics = overview.metrics.map((name) => [name === overview.metric ? "" : name, name]);
  if (!metrics.some(([value]) => value === state.metric)) metrics.push([state.metric, metricName(scene)]);
  refill(menus, [
    overview.runs.length > 1 && !heeds.includes("several") &&
      menu("Run", state.run, overview.runs.map((name, i) => [i ? String(i) : "", name]), (run) => go({ run, zoom: "", span: "", page: "" })),
    heeds.includes("metric") && menu("Metric", state.metric, metrics.filter(([metric]) => mayHave("regions", { run: state.run, metric }) || metric === state.metric), (metric) => go({ metric })),
  ]);
  refill(chips, [state.region && h("button", { class: "chip", title: "Let go of this region", onclick: () => go({ region: "" }) }, h("span", {}, state.region), "×")]);
  formulaButton.hidden = offline || !heeds.includes("metric");
  formula.hidden ||= formulaButton.hidden;
  threadsField.hidden = !heeds.includes("threads") || (overview.threads === 1 && !state.threads && !overview.running);
  threadsName.textContent = `${capital(overview.noun)}s`;
  find.hidden = !heeds.includes("find");
  if (document.activeElement !== threads) threads.value = state.threads;
  if (document.activeElement !== find) find.value = state.find;
  const typed = /^((?:exclusive|inclusive)?=)(.*)$/s.exec(state.metric);
  if (typed && !expression.value) [, kind.value, expression.value] = typed;
  toolbar.hidden = !menus.firstChild && Boolean(threadsField.hidden && find.hidden);
}
