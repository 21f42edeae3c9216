// Boxes a pixel or two wide come by the ten thousand, and a canvas fills them slowly one by one. Here each row of them
// is one line of pixels, which is then stretched to the row's height.

export class Slivers {
    #sheet = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
    #image = new ImageData(1, 1);
    #pixels = new Uint32Array(1);
    /** The line of the image for each row's top. @type {Map<number, number>} */
    #lines = new Map();

    /** All sizes are in device pixels. @param {number} width @param {number} rows */
    resize(width, rows) {
        if (this.#image.width === width && this.#image.height === rows) return;
        this.#image = new ImageData(width, rows);
        this.#pixels = new Uint32Array(this.#image.data.buffer);
        Object.assign(this.#sheet.canvas, { width, height: rows });
    }

    /** @param {import("./theme.js").Paint} paint @param {number} left @param {number} right @param {number} top */
    add(paint, left, right, top) {
        let line = this.#lines.get(top);
        if (line === undefined) this.#lines.set(top, (line = this.#lines.size));
        const { width } = this.#image;
        for (let x = left; x < right && x < width; x++) this.#pixels[line * width + x] = paint.pixel;
    }

    /** @param {CanvasRenderingContext2D} context @param {number} height Of a row. */
    flush(context, height) {
        if (this.#lines.size === 0) return;
        const { width } = this.#image;
        this.#sheet.putImageData(this.#image, 0, 0);
        context.save();
        context.resetTransform();
        context.imageSmoothingEnabled = false;
        for (const [top, line] of this.#lines) {
            context.drawImage(this.#sheet.canvas, 0, line, width, 1, 0, top, width, height);
        }
        context.restore();
        this.#pixels.fill(0);
        this.#lines.clear();
    }
}
