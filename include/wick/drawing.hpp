#pragma once

#include <optional>
#include <string>

#include <wick/export.hpp>

namespace wick {

/// How a picture is drawn. The data formats ignore it. Options that flamegraph.pl has too keep its spelling.
struct Drawing {
    std::string title = {};     ///< The heading. Empty means the recording's own title.
    std::string subtitle = {};  ///< A line under the heading.
    std::string notes = {};     ///< Text that is kept in the file and not drawn.

    std::optional<int> width = {};  ///< In pixels, 100 to 100,000. Without it 1,200, or a wider window's whole width.
    int height = 18;                ///< Of each row, in pixels, 2 to 1,000.
    std::string minwidth = "0.1";   ///< Narrower boxes are left out: pixels, or a share of the total such as "0.5%".

    std::string fonttype = {};  ///< A CSS font family. Empty means Helvetica or its like.
    double fontsize = 12;       ///< In pixels, 1 to 200.
    double fontwidth = 0;       ///< A character's mean width over `fontsize`, up to 5. 0 leaves it to wick.

    std::string countname = {};  ///< The unit of plain counts, such as "ms". Empty means the recording's own.
    std::string nametype = {};   ///< What stands before the name of the box under the pointer, such as "Function:".

    /// A palette that goes by name: hot, mem, io, wakeup, chain, java, js, perl, red, green, blue, aqua, yellow, purple
    /// or orange. Empty colours by thread state or by whose code it is. A diff and a ratio keep their own scales.
    std::string colors = {};
    std::string bgcolors = {};  ///< The background: yellow, blue, green, grey or "#rrggbb". Empty means white.
    bool hash = false;  ///< Gives names that start alike a like shade. A name's shade never varies between runs.

    double total = 0;   ///< The count that the full width stands for, where that is above the recording's own.
    double factor = 1;  ///< Multiplies the counts that are shown.

    bool reverse = false;     ///< Merges stacks from their innermost function outwards.
    bool inverted = false;    ///< Hangs the graph from the top, as icicles.
    bool flamechart = false;  ///< Keeps samples in their order, and merges only neighbours.
    bool negate = false;      ///< Swaps a diff's red and blue.

    bool all_frames = false;    ///< Shows start-up and call plumbing, and each level of a recursion.
    bool embed_source = false;  ///< Puts the text of the sampled source lines in the HTML viewer.

    /// Throws `Error`, with the option's name and its valid range, if one is bad. Drawing a picture checks this too.
    WICK_API void check() const;
};

}  // namespace wick
