// Tells the two counts of a diff from names that end in a number, such as `worker 3`.
#pragma once

#include <string>
#include <string_view>

#include "formats/remarks.hpp"

namespace wick::formats {

class FoldedColumns {
public:
    // Keeps `lines`, and returns whether it needs more to tell. Only a diff has to be kept to its end.
    bool hold(std::string_view lines);

    [[nodiscard]] std::string_view text() const { return text_; }

    // Remarks on a text that could be either.
    bool is_diff(Remarks& remarks) const;

private:
    // A diff may have a damaged line, or a cut last one.
    [[nodiscard]] bool can_be_diff() const { return singles_ * 20 <= doubles_; }

    std::string text_;
    std::size_t singles_ = 0, doubles_ = 0;  // Lines, by the numbers that they end in.
};

}  // namespace wick::formats
