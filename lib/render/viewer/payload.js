// The profile as html_payload.cpp embeds it, and the unpacking of its columns.

/**
 * @typedef {object} Packed A column of numbers: `length` times `fill`, or a typed array, deflated and in base64.
 * @property {number} length
 * @property {number} [fill]
 * @property {"u8" | "u16" | "u32" | "f64"} [type]
 * @property {string} [data]
 *
 * @typedef {object} PackedTree A call tree in preorder, with children sorted by name.
 * @property {Packed} depth
 * @property {Packed} frame
 * @property {Packed} nodeOfStack
 * @property {Packed} [siteOfStack]
 * @property {Record<"ofNode" | "ofName", Packed>} [changes] Indexes into `Texts.changes`.
 *
 * @typedef {object} Change A diff's verdict on a box or a function, in words.
 * @property {string} before
 * @property {string} after
 * @property {string} delta
 * @property {string} relative
 * @property {string} description
 * @property {boolean} noise
 * @property {string} color
 *
 * @typedef {object} RatioScale
 * @property {string} name
 * @property {number} numerator
 * @property {number} denominator
 * @property {number} low
 * @property {number} high
 * @property {number} factor
 * @property {number} enoughHits
 *
 * @typedef {{name: string, unit: string, period: number, factor: number, asShare?: boolean}} Metric
 * @typedef {{name: string, color: string}} Key An entry of a legend.
 * @typedef {"stack" | "thread" | "context" | "state" | "hits" | "pause" | "duration"} SampleColumn
 *
 * @typedef {object} Head
 * @property {string} title
 * @property {string} subtitle
 * @property {string} fileName What exports are called.
 * @property {string[]} trust
 * @property {Record<string, string>} defaults
 * @property {Metric[]} metrics
 * @property {RatioScale} [ratio]
 * @property {boolean} diff
 * @property {boolean} timed
 * @property {boolean} imported It has no sampling statistics.
 * @property {boolean} traced Each weight is the exact stretch of time that ends at its sample.
 * @property {number} duration
 * @property {number} timeOrigin What the first sample's `pause` is relative to, in nanoseconds.
 * @property {string[]} names Sorted. The first is the root's.
 * @property {{name: string, label: string}[]} threads
 * @property {{steps: string[], labels: string[], row?: number}[]} contexts
 * @property {{name: string, parent: number | null}[]} stepRows
 * @property {Record<"owners" | "states" | "packages" | "code", Key[]>} keys `code` explains the functions' own colours.
 * @property {boolean} byName Those colours go by name, for want of owners or at the user's wish.
 * @property {Record<"value" | "ratio" | "diff", string[]> & {unsure: string}} scales
 * @property {Record<"function" | "line" | "inlined", Packed>} frames
 * @property {Record<SampleColumn, Packed> & {values: Packed[]}} samples
 * @property {Record<"context" | "thread" | "start" | "duration" | "self" | "count" | "idleTime", Packed>} steps
 * @property {Record<"back" | "frame", Packed>} [sites] Stacks with their lines; a site's caller is `back` before it.
 * @property {PackedTree[]} trees
 * @property {Record<string, Record<string, number>>} treeOf By the choice of frames, then of recursion.
 * @property {string} texts `Texts` as JSON, deflated and in base64.
 *
 * @typedef {object} FunctionInfo
 * @property {number} name
 * @property {string} [fullName]
 * @property {string} [file]
 * @property {number} [line]
 * @property {string} [module]
 * @property {number} owner
 * @property {number} package
 * @property {string} color
 *
 * @typedef {object} Texts
 * @property {FunctionInfo[]} functions
 * @property {string[][]} labels For each name, ever shorter forms of it.
 * @property {Change[]} changes
 * @property {Record<string, Record<number, string>>} sources By file, then by line.
 */

/** @param {string} base64 */
function inflate(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate")));
}

/**
 * Columns widen to one of two types, which keeps the loops over them fast.
 * @template {Uint32Array | Float64Array} Column
 * @param {Packed} packed
 * @param {new (length: number) => Column} Type
 */
export async function unpack({ length, fill, type, data }, Type) {
    const column = new Type(length);
    if (type && data) {
        const Stored = { u8: Uint8Array, u16: Uint16Array, u32: Uint32Array, f64: Float64Array }[type];
        column.set(new Stored(await inflate(data).arrayBuffer()));
    } else if (fill) {
        column.fill(fill);
    }
    return column;
}

/**
 * @template {string} Name
 * @template {Uint32Array | Float64Array} Column
 * @param {Record<Name, Packed>} table
 * @param {new (length: number) => Column} Type
 * @returns {Promise<Record<Name, Column>>}
 */
export async function unpackTable(table, Type) {
    const columns = Object.entries(table).map(async ([name, packed]) => [name, await unpack(packed, Type)]);
    return Object.fromEntries(await Promise.all(columns));
}

/** @param {Head} head */
export async function unpackHead(head) {
    const { stack, thread, context, state, hits, pause, duration, values } = head.samples;
    const [texts, frames, ids, measures, columns, steps] = await Promise.all([
        /** @type {Promise<Texts>} */ (inflate(head.texts).json()),
        unpackTable(head.frames, Uint32Array),
        unpackTable({ stack, thread, context, state }, Uint32Array),
        unpackTable({ hits, pause, duration }, Float64Array),
        Promise.all(values.map((packed) => unpack(packed, Float64Array))),
        unpackTable(head.steps, Float64Array),
    ]);
    return { texts, frames, samples: { ...ids, ...measures, values: columns }, steps };
}
