#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <span>

#include <wick/error.hpp>

#include "formats/imported.hpp"
#include "formats/scan.hpp"
#include "formats/stackprof.hpp"
#include "formats/units.hpp"

namespace wick::formats {
namespace {

using namespace model;

constexpr double microsecond = 1e3;

// Wall time is measured between samples, as Ruby puts off a sample while it waits in C.
bool weighs_by_deltas(const StackprofFile& file) {
    return file.mode != "cpu" && file.mode != "object" && !file.deltas.empty();
}

Metric metric_of(const StackprofFile& file) {
    if (weighs_by_deltas(file)) return {"wall", "nanoseconds"};
    if ((file.mode == "cpu" || file.mode == "wall") && file.interval > 0) {
        return {file.mode, "nanoseconds", file.interval * microsecond};
    }
    return {"samples", "count"};
}

class StackprofReader {
public:
    explicit StackprofReader(const StackprofFile& file) : file_(file), builder_({metric_of(file)}) {
        for (const StackprofFile::Frame& frame : file.frames) {
            const auto id = to_number<std::uint64_t>(frame.id);
            if (!id) throw Error(fmt::format("its frame id {} is not a number", excerpt(frame.id)));
            functions_[*id] = builder_.function({.name = builder_.string(frame.name.empty() ? "(unknown)" : frame.name),
                                                 .file = builder_.string(frame.file),
                                                 .line = frame.line});
        }
    }

    Data read() && {
        const std::vector<std::uint64_t>& raw = file_.raw;
        for (std::size_t start = 0; start < raw.size(); start += raw[start] + 2) {
            if (raw.size() - start < 2 || raw[start] > raw.size() - start - 2) {
                throw Error("it is truncated: its `raw` list ends inside a stack");
            }
            add_run(stack_at(start + 1, raw[start]), raw[start + 1 + raw[start]]);
        }
        builder_.data().timed = !file_.deltas.empty();
        builder_.data().duration = to_integer(now_);
        return std::move(builder_).finish();
    }

private:
    StackId stack_at(std::size_t start, std::size_t depth) {
        check_stack(builder_.data(), depth);
        StackId stack = empty_stack;
        for (std::size_t at = start; at < start + depth; ++at) {
            const auto function = functions_.find(file_.raw[at]);
            if (function == functions_.end()) {
                throw Error(fmt::format("its `raw` list uses frame {}, which it lacks", file_.raw[at]));
            }
            const std::uint32_t line = file_.raw_lines.size() == file_.raw.size() ? file_.raw_lines[at] : 0;
            const FrameId frame = builder_.frame({function->second, line});
            // A collection has no Ruby stack. It goes on the last one that was seen, as speedscope shows it.
            if (depth == 1 && builder_.data().name_of(frame) == "(garbage collection)") {
                return builder_.stack(last_stack_, frame);
            }
            stack = builder_.stack(stack, frame);
        }
        return last_stack_ = stack;
    }

    void add_run(StackId stack, std::uint64_t samples) {
        const double period = builder_.data().metrics[0].period;
        const double weight = period > 0 ? period : 1;
        if (file_.deltas.empty()) {
            return builder_.add({.stack = stack, .hits = samples}, static_cast<double>(samples) * weight);
        }
        if (samples > file_.deltas.size() - taken_) throw Error("it has fewer timestamps than samples");
        // One by one, since a time range can end inside a long run.
        for (const double delta : std::span(file_.deltas).subspan(taken_, samples)) {
            const double elapsed = std::max(delta, 0.0) * microsecond;
            now_ += elapsed;
            builder_.add({.stack = stack, .time = to_integer(now_)}, weighs_by_deltas(file_) ? elapsed : weight);
        }
        taken_ += samples;
    }

    const StackprofFile& file_;
    Builder builder_;
    tsl::robin_map<std::uint64_t, FunctionId, NumberHash> functions_;
    StackId last_stack_ = empty_stack;
    std::size_t taken_ = 0;
    double now_ = 0;
};

}  // namespace

std::vector<JsonField> StackprofFile::fields() {
    using Value = const JsonValue&;
    return {
        {"mode", [this](Value value) { mode = value.text(); }},
        {"interval", [this](Value value) { interval = value.number(); }},
        {"missed_samples", [this](Value value) { missed_samples = value.number(); }},
        {"frames", [this](Value) { has_frames = true; }},
        {"frames.*", [this](Value value) { frames.push_back({.id = std::string(value.key)}); }},
        {"frames.*.name", [this](Value value) { frames.back().name = value.text(); }},
        {"frames.*.file", [this](Value value) { frames.back().file = value.text(); }},
        {"frames.*.line", [this](Value value) { frames.back().line = value.line(); }},
        {"raw.*", [this](Value value) { raw.push_back(value.whole_number()); }},
        {"raw_lines.*", [this](Value value) { raw_lines.push_back(value.line()); }},
        {"raw_timestamp_deltas.*", [this](Value value) { deltas.push_back(value.number()); }},
    };
}

Data to_data(const StackprofFile& file, Remarks& remarks) {
    if (file.raw.empty() && !file.frames.empty()) {
        throw Error("it is stackprof JSON with no stacks: record it with `raw: true`");
    }
    if (file.missed_samples > 0) remarks.add(fmt::format("stackprof missed {} samples", file.missed_samples));
    return StackprofReader(file).read();
}

}  // namespace wick::formats
