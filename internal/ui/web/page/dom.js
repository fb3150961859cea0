// Elements are made here, and a string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined | 0} Child */
/** @typedef {Record<string, string | number | boolean | undefined | Record<string, string | number> | ((event: any) => void)>} Attributes */

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes `on…` is a listener, and `style` an object of properties
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (typeof value === "object") Object.entries(value).forEach(([key, each]) => element.style.setProperty(key, String(each)));
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const tip = h("div", { class: "tip", role: "tooltip", hidden: true });

/** Shows a title and some facts beside a point of the window.
 * @param {{clientX: number, clientY: number}} at
 * @param {string} title
 * @param {[Child, string][]} facts */
export function showTip(at, title, facts) {
  const gap = 14;
  tip.replaceChildren(h("strong", {}, title), h("dl", {}, facts.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])));
  tip.hidden = false;
  document.body.append(tip);
  const below = at.clientY + gap + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(0, Math.min(at.clientX + gap, innerWidth - tip.offsetWidth - gap))}px`;
  tip.style.top = `${below ? at.clientY + gap : at.clientY - gap - tip.offsetHeight}px`;
}

export function hideTip() {
  tip.hidden = true;
}

/** Replaces an element's content, and keeps the focus on what has the same data-key.
 * @param {HTMLElement} element
 * @param {Child[]} children */
export function refill(element, children) {
  const focused = document.activeElement;
  const key = element.contains(focused) && focused?.getAttribute("data-key");
  element.replaceChildren();
  fill(element, {}, children);
  const heir = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}
