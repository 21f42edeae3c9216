#pragma once

#include <cstddef>
#include <string>

#include <wick/export.hpp>
#include <wick/recording.hpp>
#include <wick/terminal.hpp>

namespace wick {

/// The tables that `top` gives. With none asked for, it gives the functions, and the steps if there are any.
struct Top {
    std::size_t rows = 25;     ///< The most for each table. 0 gives all.
    bool by_total = false;     ///< Ranks functions and lines by total, not by self.
    std::string callers = {};  ///< As for `Recording::callers`.
    std::string callees = {};  ///< As for `Recording::callees`.
    std::string lines = {};    ///< As for `Recording::lines`.
    bool threads = false;      ///< The threads.
    bool steps = false;        ///< The steps.

    /// Whether no table is asked for.
    [[nodiscard]] bool is_default() const { return (callers + callees + lines).empty() && !threads && !steps; }
};

/// The text that `wick top` prints: the total, the line of trust and the tables. For a diff, it is `Diff::table`.
WICK_API std::string top(const Recording& recording, const Top& tables = {}, const Terminal& terminal = {});

}  // namespace wick
