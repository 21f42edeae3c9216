// Makes elements. Text only ever enters the page as text nodes, so no name can become markup.
import { withPrefix } from "./words.js";

/** @typedef {Node | string | false | null | undefined} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Content[]} content
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...content) {
    return fill(Object.assign(document.createElement(tag), properties), content);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Content[]} content
 */
export function fill(parent, content) {
    parent.replaceChildren();
    for (const part of content) if (part) parent.append(part);
    return parent;
}

/** @param {string} className @param {Content[]} content */
export function div(className, ...content) {
    return fill(element("div", { className }), content);
}

/** @param {string} className @param {Content[]} content */
export function span(className, ...content) {
    return fill(element("span", { className }), content);
}

/** A figure for a narrow cell: "6,800,000,000" shows as "6.80 G", and whole under the pointer. @param {string} text */
export function briefFigure(text) {
    const brief = text.replace(/\d+(,\d{3}){2,}(\.\d+)?/, (digits) => withPrefix(+digits.replaceAll(",", "")));
    return element("span", brief === text ? {} : { title: text }, brief);
}

/** @param {string} text @param {() => void} action */
export function button(text, action, title = "") {
    return element("button", { type: "button", title, onclick: () => action() }, text);
}

/** @param {string} background A CSS colour or gradient. */
export function swatch(background, className = "swatch") {
    const box = span(className);
    box.style.background = background;
    return box;
}

/** A cell's bar. @param {HTMLElement} cell @param {number} to @param {number} from Shares of the cell's width. */
export function withBar(cell, to, from = 0) {
    const bar = span("bar");
    bar.style.left = `${100 * from}%`;
    bar.style.width = `${100 * (Math.min(to, 1) - from)}%`;
    if (to > from) cell.prepend(bar);
    return cell;
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Shows a floating box beside a point, inside the window.
 * @param {HTMLElement} box
 * @param {number} x
 * @param {number} y
 */
export function placeNear(box, x, y, distance = 0) {
    box.hidden = false;
    const { offsetWidth: width, offsetHeight: height } = box;
    const left = Math.min(x + distance, innerWidth - width - 8);
    const top = y + distance + height < innerHeight ? y + distance : y - distance - height;
    box.style.translate = `${Math.round(Math.max(left, 0))}px ${Math.round(Math.max(top, 0))}px`;
}
