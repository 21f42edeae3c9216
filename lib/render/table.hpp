// Lays out text for a terminal. All text is made safe here, so callers pass names as they are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <wick/terminal.hpp>

namespace wick::render {

enum class Ink : std::uint8_t { plain, bold, faint, red, blue };

struct Column {
    std::string heading;
    // On a narrow terminal columns are left out, the highest of these first. 0 always stays.
    int spare = 0;
};

// Figures, aligned right, and then a name, which takes the rest of the line and is shortened to fit.
struct Table {
    struct Row {
        std::vector<std::string> figures;
        std::string name;
        Ink ink = Ink::plain;
    };

    std::vector<Column> columns;
    std::string name_heading;
    bool names_functions = false;
    std::vector<Row> rows;
    std::size_t left_out = 0;  // Further rows, which a last line counts.
};

class Page {
public:
    explicit Page(const Terminal& terminal) : terminal_(terminal) {}

    // Wrapped at spaces. Empty text adds nothing.
    void add(std::string_view text, Ink ink = Ink::plain);
    void add(const Table& table);
    void add_gap() { text_ += '\n'; }

    std::string text() && { return std::move(text_); }

private:
    void add_line(std::string_view line, Ink ink);

    Terminal terminal_;
    std::string text_;
};

// How many of `count` rows a limit lets through. 0 is no limit.
inline std::size_t rows_shown(std::size_t count, std::size_t limit) {
    return limit == 0 || count < limit ? count : limit;
}

}  // namespace wick::render
