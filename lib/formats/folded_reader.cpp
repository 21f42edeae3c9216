#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats/folded.hpp"
#include "formats/folded_columns.hpp"
#include "formats/imported.hpp"
#include "formats/limits.hpp"
#include "formats/memo.hpp"
#include "formats/readers.hpp"
#include "formats/strings.hpp"
#include "model/diff.hpp"

namespace wick::formats {
namespace {

using namespace model;

// ruby-prof-flamegraph starts each stack with its thread, counts milliseconds, and adds the calls to each name.
bool is_ruby_prof(std::string_view lines) {
    constexpr std::string_view root = "Thread:";
    while (!lines.empty()) {
        std::string_view line = content_of(take_line(lines));
        if (is_comment(line) || !take_count(line)) continue;
        return line.starts_with(root) && line.ends_with(')') &&
               to_number<std::uint64_t>(line.substr(root.size(), line.find(';') - root.size()));
    }
    return false;
}

std::string_view without_calls(std::string_view name) {
    const std::size_t open = name.rfind(" (");
    if (open == std::string_view::npos || !name.ends_with(')')) return name;
    return to_number<std::uint64_t>(name.substr(open + 2, name.size() - open - 3)) ? name.substr(0, open) : name;
}

// stackcollapse-perf.pl sums periods. Taken for samples, they would make every difference look certain.
void count_periods_as_hits(Data& data) {
    constexpr std::uint64_t shortest_period = 50'000;
    constexpr std::size_t enough_lines = 20;
    std::uint64_t period = 0;
    std::size_t short_lines = 0;
    for (const Sample& sample : data.samples) {
        period = std::gcd(period, sample.hits);
        short_lines += sample.hits < shortest_period ? 1 : 0;
    }
    // Periods of cycles vary. Many stacks are seen only once, so the lower quartile is about one period.
    if (period < shortest_period && data.samples.size() >= enough_lines && short_lines <= data.samples.size() / 4) {
        std::vector<Sample> samples = data.samples;
        const auto quartile = samples.begin() + std::ssize(samples) / 4;
        std::ranges::nth_element(samples, quartile, {}, &Sample::hits);
        period = quartile->hits;
    }
    if (period < shortest_period) return;
    for (Sample& sample : data.samples) sample.hits = std::max<std::uint64_t>((sample.hits + period / 2) / period, 1);
}

class FoldedReader {
public:
    FoldedReader(bool diff, bool ruby, Remarks& remarks)
        : diff_(diff), ruby_(ruby), remarks_(remarks), builder_(diff ? diff_builder(metric()) : Builder({metric()})) {}

    void read(std::string_view lines) {
        known_.clear();
        while (!lines.empty()) {
            ++line_number_;
            if (const std::string_view line = content_of(take_line(lines)); !line.empty()) read_line(line);
        }
    }

    Data finish() && {
        // Many lines of any log or table end in a number, so a text with no `;` in it needs nearly all to.
        const std::uint64_t flat_limit = (valid_count_ + 19) / 20;
        remarks_.check_invalid_lines(valid_count_, has_callers_ ? valid_count_ : flat_limit);
        Data data = std::move(builder_).finish();
        if (std::ranges::all_of(data.values, [](double value) { return value == 0; })) {
            data.samples.clear();
            data.values.clear();
        }
        count_periods_as_hits(data);
        return data;
    }

private:
    // A frame of the line before, with the `;` that follows it.
    struct Known {
        std::string_view text;
        StackId stack;
    };

    // A frame that the line before did not have.
    struct Piece {
        std::string_view name;
        Digest digest;
        bool has_separator;
        FrameId frame = 0;
    };

    [[nodiscard]] Metric metric() const { return ruby_ ? Metric{"time", "milliseconds"} : Metric{"samples", "count"}; }

    void read_line(std::string_view line) {
        if (is_comment(line)) return remarks_.skip_comment(line_number_, line);
        std::string_view text = line;
        const std::optional<double> count = take_count(text);
        if (!count) return skip("it does not end in a count of 0 or more", line);
        const std::optional<double> before = diff_ ? take_count(text) : 0;
        if (!before) return skip("it has one count where the other lines have two", line);
        const std::optional<StackId> stack = stack_of(text);
        if (!stack) return skip("a name in it has a control character", line);
        ++valid_count_;

        const auto sample = [&](double value) {
            return Sample{.stack = *stack, .hits = ruby_ ? 0 : hits_of_count(value)};
        };
        if (!diff_) return builder_.add(sample(*count), *count);
        add_to_diff(builder_, sample(*before), before_metric, *before);
        add_to_diff(builder_, sample(*count), after_metric, *count);
    }

    void skip(std::string_view reason, std::string_view line) { remarks_.skip_line(line_number_, reason, line); }

    // Files are mostly sorted, so a line shares most of its frames with the one before.
    std::optional<StackId> stack_of(std::string_view text) {
        std::size_t depth = 0;
        while (depth < known_.size() && text.starts_with(known_[depth].text)) {
            text.remove_prefix(known_[depth++].text.size());
        }
        known_.resize(depth);
        StackId stack = depth == 0 ? empty_stack : known_.back().stack;

        // A loop for each step, so that the look-ups wait for memory side by side.
        pieces_.clear();
        while (!text.empty() && depth <= limits::stack_depth) {
            const std::string_view name = text.substr(0, text.find(';'));
            pieces_.push_back({name, Digest(name), name.size() < text.size()});
            text.remove_prefix(std::min(name.size() + 1, text.size()));
            ++depth;
        }
        for (Piece& piece : pieces_) {
            const std::optional<FrameId> frame =
                frames_.get(piece.digest, [&] { return read_frame(trim(piece.name)); });
            if (!frame) return std::nullopt;
            piece.frame = *frame;
        }
        for (const Piece& piece : pieces_) {
            stack = builder_.stack(stack, piece.frame);
            if (piece.has_separator) known_.push_back({{piece.name.data(), piece.name.size() + 1}, stack});
        }
        check_stack(builder_.data(), depth);
        has_callers_ |= depth > 1;
        return stack;
    }

    std::optional<FrameId> read_frame(std::string_view name) {
        if (ruby_) name = without_calls(name);
        if (std::ranges::any_of(name, [](char byte) { return is_control(byte) && byte != '\t'; })) return std::nullopt;
        if (is_utf8_ && valid_utf8(name) != name) {
            is_utf8_ = false;
            remarks_.add(fmt::format("line {} is not UTF-8, so some names will show wrongly: save the file as UTF-8",
                                     line_number_));
        }
        return builder_.named_frame(name.empty() ? unknown_name : name, owner_by_name(name));
    }

    bool diff_, ruby_;
    Remarks& remarks_;
    Builder builder_;
    Memo frames_;
    std::vector<Known> known_;
    std::vector<Piece> pieces_;
    std::uint64_t line_number_ = 0, valid_count_ = 0;
    bool has_callers_ = false, is_utf8_ = true;
};

}  // namespace

Data read_folded(Input& input, Remarks& remarks) {
    FoldedColumns columns;
    std::string_view lines;
    do {
        lines = input.lines();
    } while (!lines.empty() && columns.hold(lines));

    FoldedReader reader(columns.is_diff(remarks), is_ruby_prof(columns.text()), remarks);
    reader.read(columns.text());
    while (!(lines = input.lines()).empty()) reader.read(lines);
    return std::move(reader).finish();
}

}  // namespace wick::formats
