#include <algorithm>
#include <utility>
#include <vector>

#include "formats/speedscope.hpp"
#include "formats/strings.hpp"
#include "formats/text_output.hpp"
#include "formats/writers.hpp"
#include "model/diff.hpp"
#include "model/sample_durations.hpp"
#include "model/text.hpp"
#include "model/units.hpp"

namespace wick::formats {
namespace {

using namespace model;

std::string_view speedscope_unit(const std::string& unit) {
    return unit == "bytes" || nanoseconds_in(unit) > 0 ? std::string_view(unit) : "none";
}

class SpeedscopeWriter {
public:
    SpeedscopeWriter(const Data& data, std::ostream& out)
        : data_(data), out_(out), durations_(get_sample_durations(data)), index_of_name_(data.strings.size()) {}

    void write() {
        out_ << R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":")" << wick_exporter
             << WICK_VERSION R"(","name":)" << json_string(data_.title.empty() ? "Profile" : data_.title)
             << R"(,"activeProfileIndex":0,"profiles":[)";
        write_profiles();
        out_ << "],\n\"shared\":{\"frames\":[";
        write_frames();
        out_ << "]}}\n";
        out_.flush();
    }

private:
    using Samples = std::vector<std::size_t>;

    [[nodiscard]] Samples samples_with(std::size_t metric) const {
        Samples samples;
        for (std::size_t sample = 0; sample < data_.samples.size(); ++sample) {
            if (data_.value(sample, metric) != 0) samples.push_back(sample);
        }
        return samples;
    }

    // speedscope shows the name of a profile above it, so that is where the line of trust goes.
    void write_whole(std::string_view name, const std::string& trust, const Samples& samples, std::size_t metric) {
        write_profile(fmt::format("{}{}{}", name, trust.empty() ? "" : ": ", trust), samples, metric, false);
    }

    void write_profiles() {
        const Samples all = samples_with(0);
        if (data_.comparison) {
            write_whole(after_name, trust_line(data_), all, after_metric);
            out_ << ",";
            return write_whole(before_name, data_.comparison->trust_before, samples_with(before_metric), before_metric);
        }
        write_whole(all_threads_name, trust_line(data_), all, 0);

        std::vector<Samples> by_thread(data_.threads.size());
        for (const std::size_t sample : all) by_thread[data_.samples[sample].thread].push_back(sample);
        if (by_thread[no_thread].size() == all.size()) return;
        for (ThreadId thread = 0; thread < by_thread.size(); ++thread) {
            if (by_thread[thread].empty()) continue;
            out_ << ",";
            write_profile(name_of(data_.threads[thread]), by_thread[thread], 0, data_.timed);
        }
    }

    [[nodiscard]] std::string name_of(const Thread& thread) const {
        const std::string name = thread.name == no_string ? "Thread" : data_.strings[thread.name];
        return thread.tid == 0 ? name : fmt::format("{}{}{})", name, tid_prefix, thread.tid);
    }

    // The format has no timestamps: samples lie end to end, and one with no frames is a gap that lines threads up.
    void write_profile(const std::string& name, const Samples& samples, std::size_t metric, bool with_gaps) {
        const std::string& unit = data_.metrics[metric].unit;
        out_ << "\n{\"type\":\"sampled\",\"name\":" << json_string(name) << R"(,"unit":")" << speedscope_unit(unit)
             << R"(","samples":[)";
        std::vector<double> weights;
        double end = 0;
        const auto add = [&](double weight) {
            out_ << (weights.empty() ? "[" : ",[");
            weights.push_back(weight);
            end += weight;
        };
        for (const std::size_t sample : samples) {
            const double weight = data_.value(sample, metric);
            if (with_gaps && unit == "nanoseconds") {
                // A gap shorter than the sampling period is only the timer's jitter.
                const double period = data_.metrics[metric].period;
                const double gap = static_cast<double>(data_.samples[sample].time - durations_[sample]) - end;
                if (gap >= (period > 0 ? period : weight)) {
                    add(gap);
                    out_ << "]";
                }
            }
            add(weight);
            out_ << text_of(data_.samples[sample].stack) << "]";
        }
        out_ << R"(],"weights":[)";
        for (std::size_t i = 0; i < weights.size(); ++i) out_ << (i == 0 ? "" : ",") << weights[i];
        out_ << R"(],"startValue":0,"endValue":)" << end << "}";
    }

    // The indexes of its frames, root first, written from the end.
    std::string_view text_of(StackId stack) {
        std::size_t start = text_.size();
        do {
            const fmt::format_int index(index_of(data_.stacks[stack].frame));
            if (start <= index.size()) {
                const std::size_t more = text_.size() + 64;
                text_.insert(0, more, ' ');
                start += more;
            }
            start -= index.size();
            std::copy_n(index.data(), index.size(), &text_[start]);
            text_[--start] = ',';
            stack = data_.stacks[stack].callers;
        } while (stack != empty_stack);
        return std::string_view(text_).substr(start + 1);
    }

    // speedscope merges by index, so functions that share a name have to share one, as they share a box in a picture.
    std::uint32_t index_of(FrameId frame) {
        const Function& function = data_.function_of(frame);
        std::uint32_t& place = index_of_name_[function.name];
        if (place == 0) {
            functions_.push_back(&function);
            place = static_cast<std::uint32_t>(functions_.size());
        }
        return place - 1;
    }

    void write_frames() {
        std::string_view separator = "\n";
        for (const Function* function : functions_) {
            const std::string_view name = data_.strings[function->name];
            out_ << std::exchange(separator, ",\n") << R"({"name":)" << json_string(name.empty() ? unknown_name : name);
            if (function->file != no_string) out_ << R"(,"file":)" << json_string(data_.strings[function->file]);
            if (function->line != 0) out_ << R"(,"line":)" << function->line;
            out_ << "}";
        }
    }

    const Data& data_;
    TextOutput out_;
    std::vector<std::int64_t> durations_;
    std::vector<std::uint32_t> index_of_name_;  // One more than the index; 0 until it has one.
    std::vector<const Function*> functions_;
    std::string text_;
};

}  // namespace

void write_speedscope(const Data& data, std::ostream& out) {
    refuse_negative_values(data, "speedscope's format");
    SpeedscopeWriter(data, out).write();
}

}  // namespace wick::formats
