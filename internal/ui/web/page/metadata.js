import { ask } from "./ask.js";
import { h } from "./dom.js";
import { card, empty, heading, notes } from "./parts.js";
import { rangeText } from "./threads.js";
import { capital, counted, matcher } from "./words.js";

/** @param {Scene} scene */
export async function metadataView({ state, overview: { noun, format } }) {
  const { shared, own, omitted } = await ask("metadata", { run: state.run, threads: state.threads });
  const matches = matcher(state.find);
  const list = (/** @type {string} */ title, /** @type {Fact[]} */ facts) => {
    const wanted = facts.filter(({ key, values }) => matches(key) || values.some(({ text }) => matches(text)));
    return wanted.length > 0 && card(title, h("dl", { class: "facts" }, wanted.flatMap(({ key, values, others }) => [
      h("dt", {}, key),
      h("dd", {}, values.map(({ text, threads }) => h("div", {}, text, threads && h("small", {}, threads))),
        others > 0 && h("div", { class: "quiet" }, `and other values on ${counted(others, noun)}`)),
    ])));
  };
  const cards = [list("The whole run", shared), list(state.threads ? capital(rangeText(noun, state.threads)) : `By ${noun}`, own)];
  return [
    heading("Metadata", `Read from the format ${format}`),
    ...(cards.some(Boolean) ? cards : [card("", empty(state.find ? "Nothing matches." : "This profile has no metadata."))]),
    notes([omitted > 0 && `Left out: ${counted(omitted, "further key")}.`]),
  ];
}
