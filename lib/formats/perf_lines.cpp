#include "formats/perf_lines.hpp"

#include <algorithm>
#include <memory>

#include "formats/scan.hpp"

namespace wick::formats {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_hex(std::string_view word) {
    return !word.empty() && std::ranges::all_of(word, [](char c) { return is_digit(c) || (c >= 'a' && c <= 'f'); });
}

// The minimum column widths of perf's builtin-script.c. Only they tell a tid, a period and an address from each other,
// and from the number in a comm such as `worker 3`.
constexpr std::ptrdiff_t tid_width = 5;  // 7 in newer versions.
constexpr std::ptrdiff_t misc_width = 5;
constexpr std::ptrdiff_t time_width = 13;
constexpr std::ptrdiff_t period_width = 10;
constexpr std::ptrdiff_t address_width = 16;
constexpr std::ptrdiff_t ip_width = 17;

// One word after the other.
class Words {
public:
    explicit Words(std::string_view text) : word_(text.substr(0, 0)), end_(text.data() + text.size()) {
        next();
        width_offset_ = 0;
    }

    std::string_view operator*() const { return word_; }
    const std::string_view* operator->() const { return &word_; }
    [[nodiscard]] const char* end_of_last() const { return end_of_last_; }
    [[nodiscard]] std::string_view rest() const { return {std::to_address(word_.begin()), end_}; }

    // The width of the word as a right-aligned column.
    [[nodiscard]] std::ptrdiff_t get_width() const {
        return word_.data() + word_.size() - end_of_last_ - width_offset_;
    }

    // Whether the word is padded on the left to exactly `width`.
    [[nodiscard]] bool is_padded_to(std::ptrdiff_t width) const {
        return get_width() == width && std::ssize(word_) < width;
    }

    // `right_padding` is the number of blanks that belong to the column of the current word.
    void next(std::ptrdiff_t right_padding = 0) {
        width_offset_ = 1 + std::max<std::ptrdiff_t>(right_padding, 0);
        end_of_last_ = word_.data() + word_.size();
        const char* start = end_of_last_;
        while (start != end_ && is_blank(*start)) ++start;
        const char* stop = start;
        while (stop != end_ && !is_blank(*stop)) ++stop;
        word_ = {start, stop};
    }

private:
    std::string_view word_;
    const char* end_;
    const char* end_of_last_ = nullptr;
    std::ptrdiff_t width_offset_ = 0;  // The blanks before the word that are not part of its column.
};

// Seconds with six decimals or nine, and a colon.
std::optional<std::int64_t> parse_time(std::string_view word) {
    if (word.size() < 9 || word.back() != ':') return std::nullopt;
    const std::size_t decimals = word[word.size() - 8] == '.' ? 6 : 9;
    if (word.size() < decimals + 3 || word[word.size() - decimals - 2] != '.') return std::nullopt;
    const auto seconds = to_number<std::uint32_t>(word.substr(0, word.size() - decimals - 2));
    const auto fraction = to_number<std::uint32_t>(word.substr(word.size() - decimals - 1, decimals));
    if (!seconds || !fraction) return std::nullopt;
    return std::int64_t{*seconds} * 1'000'000'000 + std::int64_t{*fraction} * (decimals == 6 ? 1000 : 1);
}

bool is_cpu(std::string_view word) {
    return word.starts_with('[') && word.ends_with(']') && to_number<int>(word.substr(1, word.size() - 2));
}

bool is_misc(std::string_view word) { return !word.empty() && word.find_first_not_of("KUHGgMESp") == npos; }

bool is_date(std::string_view word) {
    return word.size() == 10 && is_digit(word[0]) && word[4] == '-' && word[7] == '-';
}

bool is_event(std::string_view word) { return word.size() > 1 && word.back() == ':'; }

std::string_view peek_next(Words words) {
    words.next();
    return *words;
}

// Consumes `tid` or `pid/tid`, if present. Returns whether it is a tid narrower than perf prints one.
bool parse_task(Words& words, PerfHeader& header) {
    const std::size_t slash = words->find('/');
    const std::string_view tid_text = words->substr(slash + 1);
    const std::optional<std::int64_t> tid = to_number<std::int64_t>(tid_text);
    const std::optional<std::int64_t> pid = slash == npos ? 0 : to_number<std::int64_t>(words->substr(0, slash));
    if (!tid || !pid) return false;
    const std::ptrdiff_t width = words.get_width();
    if (slash == npos && width >= period_width && !is_cpu(peek_next(words)) && !parse_time(peek_next(words)))
        return false;
    header.pid = *pid;
    header.tid = tid;
    words.next(slash == npos ? 0 : tid_width - std::ssize(tid_text));
    return slash == npos && width < tid_width;
}

// Returns the text from the instruction pointer on, or nothing. A data address or tracepoint arguments can precede it.
std::string_view find_frame(Words words) {
    std::string_view frame;
    // The extra blank before an instruction pointer is the separator if one of those precedes it.
    for (std::ptrdiff_t width = ip_width; !words->empty(); words.next(), width = address_width) {
        if (words.get_width() < width || !is_hex(*words)) continue;
        // A last word that follows a frame is `phys_addr`.
        if (frame.empty() || !peek_next(words).empty()) frame = trim_end(words.rest());
    }
    return frame;
}

// Reads the fields that follow the comm, if that ends before `words`.
bool parse_fields(Words words, PerfHeader& header) {
    const bool has_narrow_tid = parse_task(words, header);
    header.task = {header.task.begin(), words.end_of_last()};
    if (is_cpu(*words)) words.next();
    const auto is_left_aligned = [&] { return trim_end(words.rest().substr(0, misc_width + 1)) == *words; };
    if (is_misc(*words) && (header.tid || is_left_aligned())) words.next(misc_width - std::ssize(*words));
    if (is_date(*words)) {
        words.next();
        words.next();
    }
    header.time = parse_time(*words);
    bool has_perf_padding = header.time && words.is_padded_to(time_width);
    if (header.time) words.next();

    const auto period = to_number<std::uint64_t>(*words);
    if (period && (header.time || words.get_width() >= period_width) &&
        (words.get_width() < address_width || is_event(peek_next(words)))) {
        has_perf_padding |= words.is_padded_to(period_width);
        header.period = period;
        words.next();
    }
    // Tools that imitate perf print a time, and pad nothing.
    if (has_narrow_tid && (!header.time || has_perf_padding)) return false;
    if (parse_time(*words)) return false;
    if (is_event(*words)) {
        header.event = words->substr(0, words->size() - 1);
        words.next();
    }

    header.rest = trim_end(words.rest());
    // A comm such as `dd` is padded to the width of an address.
    const std::ptrdiff_t required_width = header.get_fields() == PerfFields{} ? ip_width : address_width;
    const bool has_address = words.get_width() >= required_width && is_hex(*words);
    const bool is_tracepoint = header.event.find(':') != npos;
    if (!header.is_certain() && !header.rest.empty() && !has_address && !is_tracepoint) return false;
    header.frame = find_frame(words);
    return true;
}

// The bracket that opens the one that closes `text`.
std::size_t opening_bracket(std::string_view text) {
    std::size_t depth = 0;
    for (std::size_t at = text.size(); at-- > 0;) {
        if (text[at] == ')') ++depth;
        if (text[at] == '(' && --depth == 0) return at;
    }
    return npos;
}

}  // namespace

std::optional<PerfHeader> parse_perf_header(std::string_view line, std::optional<PerfFields> expected) {
    // The kernel allows a comm 15 bytes, but tools that imitate perf do not.
    constexpr std::size_t max_kernel_comm_size = 15, max_comm_size = 256;
    // A comm can hold blanks and numbers, so each word in turn is tried as the first field. A later try can be better:
    // in `a 1 b: 42 7.000000: cycles:`, only the time shows where the comm ends.
    std::optional<PerfHeader> best;
    for (Words words(line);; words.next()) {
        PerfHeader header{.comm = trim({line.begin(), words.end_of_last()}), .task = line};
        if (header.comm.size() > (best || words->empty() ? max_kernel_comm_size : max_comm_size)) break;
        if (parse_fields(words, header)) {
            if (header.time) return header;
            if (!best || (best->get_fields() != expected && header.get_fields() == expected)) best = header;
        }
        if (words->empty()) break;
    }
    return best;
}

std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
    Words words(trim(line));
    if (!is_hex(*words)) return std::nullopt;
    words.next();
    PerfFrame frame{.symbol = words.rest()};
    // A module has a blank before it, and parameters have none.
    if (const std::size_t open = frame.symbol.ends_with(')') ? opening_bracket(frame.symbol) : npos;
        open == 0 || (open != npos && is_blank(frame.symbol[open - 1]))) {
        frame.module = frame.symbol.substr(open + 1, frame.symbol.size() - open - 2);
        frame.symbol = trim_end(frame.symbol.substr(0, open));
    }
    if (const std::size_t plus = frame.symbol.rfind("+0x"); plus != npos && is_hex(frame.symbol.substr(plus + 3))) {
        frame.symbol = frame.symbol.substr(0, plus);
    }
    if (constexpr std::string_view deleted = " (deleted)"; frame.module.ends_with(deleted)) {
        frame.module.remove_suffix(deleted.size());
    }
    return frame;
}

std::optional<PerfSource> parse_perf_source(std::string_view line) {
    if (!line.starts_with("  ")) return std::nullopt;
    line = trim(line);
    constexpr std::string_view inlined = " (inlined)";
    PerfSource source{.inlined = line.ends_with(inlined)};
    if (source.inlined) line.remove_suffix(inlined.size());
    if (line.ends_with(']')) return source;  // module[offset], where there is no line.

    const std::size_t colon = line.rfind(':');
    const auto number = colon == npos ? std::nullopt : to_number<std::uint32_t>(line.substr(colon + 1));
    if (!number) return std::nullopt;
    if (*number != 0) source.file = line.substr(0, colon);
    source.line = *number;
    return source;
}

std::string_view without_parameters(std::string_view symbol) {
    std::string_view head = symbol.substr(0, symbol.find(" [clone "));
    for (const std::string_view qualifier : {" &&", " &", " volatile", " const"}) {
        if (head.ends_with(qualifier)) head.remove_suffix(qualifier.size());
    }
    const std::size_t open = head.ends_with(')') ? opening_bracket(head) : npos;
    if (open == npos || open == 0) return symbol;
    head = head.substr(0, open);
    const bool is_call_operator = head == "operator" || head.ends_with("::operator");
    return is_call_operator || is_blank(head.back()) ? symbol : head;
}

}  // namespace wick::formats
