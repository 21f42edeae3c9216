#include <fmt/format.h>

#include <algorithm>

#include <wick/error.hpp>

#include "formats/imported.hpp"
#include "formats/perf_detection.hpp"
#include "formats/perf_events.hpp"
#include "formats/perf_frames.hpp"
#include "formats/readers.hpp"
#include "formats/scan.hpp"

namespace wick::formats {
namespace {

using namespace model;

class PerfReader {
public:
    PerfReader(std::optional<PerfFields> fields, Remarks& remarks) : fields_(fields), remarks_(remarks) {}

    void read(std::string_view lines) {
        while (!lines.empty()) {
            const std::size_t records = records_;
            // With `-F ip,sym` a call graph has no header.
            if (state_ == State::between_records && lines.starts_with('\t') && fields_ == PerfFields{}) {
                start_record({});
            } else {
                ++line_number_;
                read_line(take_line(lines));
            }
            if (records_ != records) take_usual_frames(lines);
        }
        check_stack(builder_.data(), frames_.size());
    }

    Data finish() && {
        remarks_.check_invalid_lines(records_ + frame_count_, records_ + frame_count_);
        if (cut_line_ != 0) throw Error(fmt::format("it is truncated: it ends in the middle of line {}", cut_line_));
        end_record();
        Data& data = builder_.data();
        if (lost_ > 0) remarks_.add(fmt::format("perf lost samples in {} places: record with a larger -m", lost_));
        events_.apply_to(data, remarks_);
        data.timed = timed_ && !data.samples.empty();
        const std::int64_t start = data.timed ? std::ranges::min(data.samples, {}, &Sample::time).time : 0;
        for (Sample& sample : data.samples) {
            sample.time = data.timed ? sample.time - start : 0;
            data.duration = std::max(data.duration, sample.time);
        }
        return std::move(builder_).finish();
    }

private:
    enum class State : std::uint8_t { between_records, in_record, in_side_record };

    // Takes the rest of a record at once, if it is frames alone and ends in a blank line, as nearly all do.
    void take_usual_frames(std::string_view& lines) {
        std::string_view rest = lines;
        frame_lines_.clear();
        while (rest.starts_with('\t')) frame_lines_.push_back(take_line(rest));
        if (frame_lines_.empty() || rest.empty() || !trim_end(take_line(rest)).empty()) return;
        const std::optional<StackId> stack = known_frames_.stack_of(frame_lines_, root_of_thread_[thread_]);
        if (!stack) return;
        has_modules_ |= ends_in_module(frame_lines_.back());
        line_number_ += frame_lines_.size() + 1;
        frame_count_ += frame_lines_.size();
        add_sample(*stack, frame_lines_.size());
        lines = rest;
    }

    static bool ends_in_module(std::string_view line) { return trim_end(line).ends_with(')'); }

    void read_line(std::string_view line) {
        cut_line_ = 0;
        if (line.starts_with(utf8_mark)) line.remove_prefix(utf8_mark.size());
        if (trim_end(line).empty()) return end_record();
        if (line.front() == '#' && (line.size() == 1 || is_blank(line[1]))) return events_.read_comment(line);
        const bool indented = is_blank(line.front());
        if (line.front() != '\t') {
            const std::optional<PerfHeader> header = parse_perf_header(line, fields_);
            if (header && is_side_record(*header)) return start_side_record(*header);
            if (header && is_record_start(*header, indented)) return start_record(*header);
        }
        if (state_ == State::in_side_record && indented) return;
        if (state_ == State::in_record && read_frame(line)) return;
        if (!indented) end_record();
        const bool orphan = state_ != State::in_record && indented && parse_perf_frame(line);
        remarks_.skip_line(line_number_,
                           orphan ? "it is a frame with no header" : "it is neither the header of a sample nor a frame",
                           line);
    }

    bool read_frame(std::string_view line) {
        if (const std::optional<FrameId> frame = known_frames_.frame_of(line)) {
            frames_.push_back(*frame);
            ++frame_count_;
            const bool has_module = ends_in_module(line);
            if (has_modules_ && !has_module) cut_line_ = line_number_;
            has_modules_ |= has_module;
            return true;
        }
        const std::optional<PerfSource> source = parse_perf_source(line);
        FrameId& last = frames_.empty() ? only_frame_ : frames_.back();
        if (!source || last == 0) return false;
        last = known_frames_.with_source(last, *source);
        return true;
    }

    // Maps, forks and the like, which --show-task-events and its kin add.
    static bool is_side_record(const PerfHeader& header) {
        return header.event.starts_with("PERF_RECORD_") || header.rest.starts_with("PERF_RECORD_");
    }

    void start_side_record(const PerfHeader& header) {
        end_record();
        lost_ += header.rest.starts_with("PERF_RECORD_LOST") ? 1 : 0;
        state_ = State::in_side_record;
    }

    // A header that is cut, or a stray message that ends in a number, would pass for one with fewer fields.
    [[nodiscard]] bool is_record_start(const PerfHeader& header, bool is_indented) const {
        if (header.is_certain()) return !has_events_ || !header.event.empty();
        // Inside a record, an indented line is a frame, unless each record is one line.
        const bool can_be_frame =
            is_indented && state_ == State::in_record && (only_frame_ == 0 || header.frame.empty());
        return !can_be_frame && header.get_fields() == fields_;
    }

    void start_record(const PerfHeader& header) {
        end_record();
        has_events_ = !header.event.empty();
        state_ = State::in_record;
        ++records_;
        thread_ = thread_of(header);
        timed_ &= header.time.has_value();
        time_ = header.time.value_or(0);
        weight_ = events_.add_sample(header.event, header.period);
        const std::string_view frame = header.frame.empty() ? header.rest : header.frame;
        only_frame_ = frame.empty() ? 0 : known_frames_.frame_of(frame).value_or(0);
    }

    ThreadId thread_of(const PerfHeader& header) {
        return *threads_.get(Digest(header.task), [&] {
            const ThreadId thread = builder_.thread({header.pid, header.tid.value_or(0), builder_.string(header.comm)});
            std::string root(header.comm);
            std::ranges::replace(root, ' ', '_');
            root_of_thread_.resize(builder_.data().threads.size());
            if (!root.empty())
                root_of_thread_[thread] = builder_.stack(empty_stack, builder_.named_frame(root, Owner::marker));
            return thread;
        });
    }

    void end_record() {
        if (state_ == State::in_record) {
            if (frames_.empty() && only_frame_ != 0) frames_.push_back(only_frame_);
            add_sample(known_frames_.stack_of(frames_, root_of_thread_[thread_]), frames_.size());
        }
        state_ = State::between_records;
    }

    void add_sample(StackId stack, std::size_t depth) {
        check_stack(builder_.data(), depth);
        builder_.add({.stack = stack, .thread = thread_, .time = time_}, weight_);
        frames_.clear();
        state_ = State::between_records;
    }

    std::optional<PerfFields> fields_;
    Remarks& remarks_;
    Builder builder_{{Metric{"samples", "count"}}};
    PerfFrames known_frames_{builder_};
    PerfEvents events_;
    Memo threads_;
    std::vector<StackId> root_of_thread_;
    std::uint64_t line_number_ = 0, records_ = 0, frame_count_ = 0, lost_ = 0;
    std::uint64_t cut_line_ = 0;  // The last line, if it is a frame that lacks the module that others have.
    bool timed_ = true, has_events_ = false, has_modules_ = false;

    // The record being read.
    State state_ = State::between_records;
    ThreadId thread_ = no_thread;
    std::int64_t time_ = 0;
    double weight_ = 0;
    FrameId only_frame_ = 0;       // The one in its header.
    std::vector<FrameId> frames_;  // Innermost first.
    std::vector<std::string_view> frame_lines_;
};

}  // namespace

Data read_perf_script(Input& input, Remarks& remarks) {
    PerfReader reader(detect_perf_fields(input.head()), remarks);
    for (std::string_view lines; !(lines = input.lines()).empty();) reader.read(lines);
    return std::move(reader).finish();
}

}  // namespace wick::formats
