#pragma once

#include <string>
#include <string_view>

#include <wick/export.hpp>

namespace wick {

/// Where a table is to be shown. The default suits a file or a pipe.
struct Terminal {
    int columns = 0;     ///< The width to fit. 0 leaves every name whole.
    bool color = false;  ///< Whether to use ANSI colours.
};

/// `text` as one line that is safe on a terminal: control characters become their visible signs.
WICK_API std::string printable(std::string_view text);

}  // namespace wick
