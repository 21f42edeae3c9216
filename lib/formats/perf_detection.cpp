#include "formats/perf_detection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>

#include <wick/error.hpp>

#include "formats/remarks.hpp"
#include "formats/scan.hpp"

namespace wick::formats {
namespace {

// Folded text can be indented too, but its lines end in a count.
bool has_symbol(std::string_view frame_text) {
    const std::optional<PerfFrame> frame = parse_perf_frame(frame_text);
    return frame &&
           (!frame->module.empty() || frame->symbol.find_first_not_of("0123456789. ") != std::string_view::npos);
}

// perf prints a tab, and then the address in a column of width 16.
bool is_aligned_frame(std::string_view line) {
    constexpr std::size_t address_end = 17;
    const std::size_t start = line.find_first_not_of(" \t");
    return start != std::string_view::npos && std::min(line.find_first_of(" \r", start), line.size()) >= address_end;
}

// Consumes the call graph at the start of `text`, and returns its first line. Returns nothing, and leaves `text`
// unchanged, unless it is a frame and further indented lines, followed by a blank line or the end.
std::optional<std::string_view> take_call_graph(std::string_view& text) {
    std::string_view remaining = text;
    const std::string_view first_line = take_line(remaining);
    if (!parse_perf_frame(first_line) || !is_blank(first_line.front())) return std::nullopt;
    if (!has_symbol(first_line) && !(first_line.starts_with('\t') && is_aligned_frame(first_line))) return std::nullopt;
    for (std::string_view next = remaining, line; !trim(line = take_line(next)).empty(); remaining = next) {
        if (!is_blank(line.front())) return std::nullopt;
    }
    text = remaining;
    return first_line;
}

// Any table can have a wide column of numbers, but perf also right-aligns the comm of such a record.
bool is_single_line_record(std::string_view line, const PerfHeader& header) {
    constexpr std::ptrdiff_t comm_width = 16;
    const bool is_aligned = header.comm.empty() || header.comm.data() + header.comm.size() - line.data() == comm_width;
    return is_aligned && (header.period || has_symbol(header.frame));
}

// Whether only the column width tells the meaning of the header's last number.
bool ends_in_bare_number(std::string_view line, const PerfHeader& header) {
    line = trim_end(line);
    return !header.period && header.rest.empty() && to_number<std::uint64_t>(take_last_word(line));
}

}  // namespace

std::optional<PerfFields> detect_perf_fields(std::string_view head) {
    constexpr int max_line_count = 200;
    std::map<PerfFields, int> record_counts;
    std::string_view ambiguous_line;
    for (int line_count = 0; line_count < max_line_count && !head.empty();) {
        const std::string_view line = take_line(head);
        if (line.starts_with('#') || line.starts_with('\t')) continue;
        // With `-F ip,sym` the header of a call graph is a blank line.
        if (trim(line).empty() && !head.starts_with('\t')) continue;
        ++line_count;
        const std::optional<PerfHeader> header = parse_perf_header(line);
        if (!header) continue;
        if (header->time || (header->is_certain() && (header->rest.empty() || header->rest.ends_with(')')))) {
            return header->get_fields();
        }
        if (!header->frame.empty()) {
            if (is_single_line_record(line, *header)) ++record_counts[header->get_fields()];
        } else if (const std::optional<std::string_view> frame = take_call_graph(head)) {
            if (is_aligned_frame(*frame) || !ends_in_bare_number(line, *header)) {
                ++record_counts[header->get_fields()];
            } else if (ambiguous_line.empty()) {
                ambiguous_line = line;
            }
        }
    }
    if (!ambiguous_line.empty()) {
        throw Error(fmt::format(
            "the number in the header {} could be a tid or a period, since the text lacks perf's column alignment: "
            "use the unedited output of `perf script`, or add `time` to its -F fields",
            excerpt(trim(ambiguous_line))));
    }
    if (record_counts.empty()) return std::nullopt;
    return std::ranges::max_element(record_counts, {}, [](const auto& entry) { return entry.second; })->first;
}

bool is_perf_script(std::string_view head) { return head.starts_with("# ========") || detect_perf_fields(head); }

}  // namespace wick::formats
