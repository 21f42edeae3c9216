#include "render/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/nowide/utf/convert.hpp>
#include <clocale>
#include <cwchar>
#include <numeric>

#include "model/text.hpp"
#include "render/escape.hpp"
#include "render/labels.hpp"

namespace wick::render {
namespace {

using boost::nowide::utf::convert_string;

constexpr std::size_t gap = 2;
constexpr std::size_t least_name_width = 24;

std::u32string decoded(std::string_view text) {
    return convert_string<char32_t>(text.data(), text.data() + text.size());
}
std::string encoded(std::u32string_view text) { return convert_string<char>(text.data(), text.data() + text.size()); }

// In cells of a terminal. The C library knows them only in a UTF-8 locale, whatever the program's own is.
std::size_t width_of(char32_t character) {
    if (character < 0x80) return 1;
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t own = uselocale(utf8);
    const int width = wcwidth(static_cast<wchar_t>(character));
    uselocale(own);
    return width < 0 ? 1 : static_cast<std::size_t>(width);
}

std::size_t width_of(std::string_view text) {
    std::size_t width = 0;
    for (const char32_t character : decoded(text)) width += width_of(character);
    return width;
}

// How many characters, from `first` on, fit in `room`.
template <class Iterator>
std::size_t fitting(Iterator first, const Iterator& last, std::size_t room) {
    std::size_t count = 0;
    for (; first != last && width_of(*first) <= room; ++first, ++count) room -= width_of(*first);
    return count;
}

// Cuts the middle: a name's end, the function's own name or the file's, says the most.
std::string shortened(const std::string& name, std::size_t room) {
    if (width_of(name) <= room) return name;
    const std::u32string wide = decoded(name);
    const std::size_t head = fitting(wide.begin(), wide.end(), (room - 1) / 3);
    const std::size_t tail = fitting(wide.rbegin(), wide.rend(), room - 1 - (room - 1) / 3);
    return encoded(wide.substr(0, head) + U'…' + wide.substr(wide.size() - tail));
}

// A function loses its arguments, and then its outer scopes, before any of its letters.
std::string fitted_function(const std::string& name, std::size_t room) {
    if (width_of(name) <= room) return name;
    const std::vector<std::string> forms = label_forms(name);
    const auto form = std::ranges::find_if(forms, [&](const std::string& text) { return width_of(text) <= room; });
    return form != forms.end() ? *form : shortened(forms.back(), room);
}

// With the gap after each column, and 0 for those that are left out.
std::vector<std::size_t> column_widths(const Table& table, std::size_t room) {
    std::vector<std::size_t> widths;
    widths.reserve(table.columns.size());
    for (const Column& column : table.columns) widths.push_back(width_of(plain_text(column.heading)) + gap);
    std::size_t name_width = width_of(table.name_heading);
    for (const Table::Row& row : table.rows) {
        for (std::size_t i = 0; i < widths.size(); ++i) {
            widths[i] = std::max(widths[i], width_of(plain_text(row.figures[i])) + gap);
        }
        if (name_width < least_name_width) name_width = std::max(name_width, width_of(plain_text(row.name)));
    }
    name_width = std::min(name_width, least_name_width);
    while (room != 0 && std::accumulate(widths.begin(), widths.end(), name_width) > room) {
        const auto spare = [&](std::size_t i) { return widths[i] == 0 ? 0 : table.columns[i].spare; };
        std::size_t sparest = 0;
        for (std::size_t i = 1; i < widths.size(); ++i) sparest = spare(i) > spare(sparest) ? i : sparest;
        if (spare(sparest) == 0) break;
        widths[sparest] = 0;
    }
    return widths;
}

}  // namespace

void Page::add_line(std::string_view line, Ink ink) {
    constexpr std::array<std::string_view, 5> codes{"", "1", "2", "31", "94"};
    if (terminal_.color && ink != Ink::plain) {
        text_ += fmt::format("\x1b[{}m{}\x1b[0m\n", codes.at(static_cast<std::size_t>(ink)), line);
    } else {
        text_ += fmt::format("{}\n", line);
    }
}

void Page::add(std::string_view text, Ink ink) {
    const std::u32string wide = decoded(plain_text(text));
    for (std::u32string_view rest = wide; !rest.empty();) {
        std::size_t count = rest.size();
        if (terminal_.columns > 0) {
            count = std::max<std::size_t>(
                fitting(rest.begin(), rest.end(), static_cast<std::size_t>(terminal_.columns)), 1);
        }
        const std::size_t space = rest.rfind(U' ', count);
        const bool at_space = count < rest.size() && space != std::u32string_view::npos && space > 0;
        add_line(encoded(rest.substr(0, at_space ? space : count)), ink);
        rest.remove_prefix(at_space ? space + 1 : count);
    }
}

void Page::add(const Table& table) {
    const auto room = static_cast<std::size_t>(std::max(terminal_.columns, 0));
    const std::vector<std::size_t> widths = column_widths(table, room);
    const std::size_t taken = std::accumulate(widths.begin(), widths.end(), std::size_t{0});
    const auto add_row = [&](const Table::Row& row) {
        std::string line;
        for (std::size_t i = 0; i < widths.size(); ++i) {
            if (widths[i] == 0) continue;
            const std::string figure = plain_text(row.figures[i]);
            line.append(widths[i] - gap - width_of(figure), ' ').append(figure).append(gap, ' ');
        }
        const std::string name = plain_text(row.name);
        const auto fit = table.names_functions ? fitted_function : shortened;
        add_line(line + (room == 0 ? name : fit(name, std::max(room, taken + 1) - taken)), row.ink);
    };

    Table::Row headings{.name = table.name_heading, .ink = Ink::bold};
    for (const Column& column : table.columns) headings.figures.push_back(column.heading);
    add_row(headings);
    std::ranges::for_each(table.rows, add_row);
    if (table.left_out > 0) add("and " + model::with_commas(static_cast<double>(table.left_out)) + " more", Ink::faint);
}

}  // namespace wick::render
