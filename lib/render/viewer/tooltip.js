// The card that follows the pointer.
import { byId, div, fill, placeNear } from "./dom.js";
import { boxFacts, factsGrid, fullNameOf, whereText } from "./facts.js";

export class Tooltip {
    #element = byId("tooltip");

    /** @param {import("./surface.js").Target | null} target @param {MouseEvent | null} event */
    show(target, event) {
        if (!event || !(target?.box || target?.title)) return void (this.#element.hidden = true);
        const { box, facts, title } = target;
        if (box) {
            const { profile } = box.graph.selection;
            const [name, fullName] = [profile.names[box.name], fullNameOf(profile, box.frame)];
            fill(this.#element, [
                div("name", name),
                div("where", whereText(profile, box.frame)),
                factsGrid(facts ?? boxFacts(box)),
                fullName !== name && div("full-name", fullName),
            ]);
        } else {
            fill(this.#element, [div("name", title), factsGrid(facts ?? [])]);
        }
        placeNear(this.#element, event.clientX, event.clientY, 14);
    }
}
