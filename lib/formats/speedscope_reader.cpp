#include <fmt/format.h>

#include <algorithm>
#include <span>

#include <wick/error.hpp>

#include "formats/imported.hpp"
#include "formats/remarks.hpp"
#include "formats/scan.hpp"
#include "formats/speedscope.hpp"
#include "formats/strings.hpp"
#include "formats/units.hpp"
#include "model/diff.hpp"
#include "model/units.hpp"

namespace wick::formats {
namespace {

using namespace model;
using Profile = SpeedscopeFile::Profile;

std::uint32_t frame_index(const JsonValue& value) { return std::min<std::uint64_t>(value.whole_number(), ~0U); }

Metric metric_of(const Profile& profile) {
    if (nanoseconds_in(profile.unit) > 0) return {"time", profile.unit};
    return profile.unit == "bytes" ? Metric{"space", "bytes"} : Metric{"samples", "count"};
}

// One for each kind of unit. Time is in the finest unit that a profile uses.
std::vector<Metric> metrics_of(std::span<const Profile> profiles) {
    std::vector<Metric> metrics;
    for (const Profile& profile : profiles) {
        const Metric metric = metric_of(profile);
        const auto known = std::ranges::find(metrics, metric.name, &Metric::name);
        if (known == metrics.end()) {
            metrics.push_back(metric);
        } else if (nanoseconds_in(metric.unit) < nanoseconds_in(known->unit)) {
            *known = metric;
        }
    }
    return metrics;
}

class SpeedscopeReader {
public:
    SpeedscopeReader(const SpeedscopeFile& file, Builder builder) : builder_(std::move(builder)) {
        builder_.data().title = file.name;
        for (const SpeedscopeFile::Frame& frame : file.frames) {
            const Function function{.name = builder_.string(frame.name.empty() ? unknown_name : frame.name),
                                    .file = builder_.string(frame.file),
                                    .line = frame.line,
                                    .owner = owner_by_name(frame.name)};
            frames_.push_back(builder_.frame({.function = builder_.function(function)}));
        }
    }

    ThreadId thread_named(std::string_view name) {
        const std::size_t mark = name.rfind(tid_prefix);
        if (mark != std::string_view::npos && name.ends_with(')')) {
            const std::string_view digits = name.substr(0, name.size() - 1).substr(mark + tid_prefix.size());
            if (const auto tid = to_number<std::int64_t>(digits)) {
                return builder_.thread({.tid = *tid, .name = builder_.string(name.substr(0, mark))});
            }
        }
        return builder_.thread({.name = builder_.string(name)});
    }

    void read(const Profile& profile, ThreadId thread) {
        const std::vector<Metric>& metrics = builder_.data().metrics;
        read(profile, thread, std::ranges::find(metrics, metric_of(profile).name, &Metric::name) - metrics.begin());
    }

    void read(const Profile& profile, ThreadId thread, std::size_t metric) {
        profile_ = &profile;
        thread_ = thread;
        metric_ = metric;
        const double unit = nanoseconds_in(builder_.data().metrics[metric].unit);
        scale_ = unit > 0 ? nanoseconds_in(profile.unit) / unit : 1;
        if (profile.type == "sampled") return read_samples(profile);
        if (profile.type == "evented") return read_events(profile);
        refuse(fmt::format("has the type {}, where \"sampled\" or \"evented\" should be", excerpt(profile.type)));
    }

    Data finish(bool timed) && {
        Data& data = builder_.data();
        data.timed = timed;
        for (Sample& sample : data.samples) {
            if (!timed) sample.time = 0;
            data.duration = std::max(data.duration, sample.time);
        }
        return std::move(builder_).finish();
    }

private:
    [[noreturn]] void refuse(std::string_view fault) const {
        throw Error(fmt::format("its profile {} {}", excerpt(profile_->name), fault));
    }

    [[nodiscard]] FrameId frame(std::uint32_t index) const {
        if (index >= frames_.size()) refuse(fmt::format("uses frame {}, and the file has {}", index, frames_.size()));
        return frames_[index];
    }

    std::string name_of(std::uint32_t index) { return excerpt(builder_.data().name_of(frame(index))); }

    // A stretch with no frames is idle time.
    void add(const Sample& sample, double weight) {
        if (sample.stack == empty_stack || weight == 0) return;
        values_.assign(builder_.data().metrics.size(), 0);
        values_[metric_] = weight * scale_;
        builder_.add(sample, values_);
    }

    void read_samples(const Profile& profile) {
        const std::size_t count = profile.sample_starts.size();
        if (profile.weights.size() != count) {
            refuse(fmt::format("has {} samples and {} weights", count, profile.weights.size()));
        }
        const bool counts = metric_of(profile).unit == "count";
        for (std::size_t i = 0; i < count; ++i) {
            const double weight = profile.weights[i];
            if (weight < 0) refuse(fmt::format("has the negative weight {}", weight));
            const std::size_t start = profile.sample_starts[i];
            const std::size_t end = i + 1 < count ? profile.sample_starts[i + 1] : profile.frames.size();
            check_stack(builder_.data(), end - start);
            StackId stack = empty_stack;
            for (std::size_t at = start; at < end; ++at) stack = builder_.stack(stack, frame(profile.frames[at]));
            add({.stack = stack, .thread = thread_, .hits = counts ? hits_of_count(weight) : 1}, weight);
        }
    }

    void read_events(const Profile& profile) {
        std::vector<std::uint32_t> open;
        StackId stack = empty_stack;
        double now = profile.start;
        for (const SpeedscopeFile::Event& event : profile.events) {
            if (event.at < now) refuse(fmt::format("has events out of order: one at {} follows {}", event.at, now));
            const std::int64_t time = to_integer((event.at - profile.start) * nanoseconds_in(profile.unit));
            add({.stack = stack, .thread = thread_, .hits = 0, .time = time}, event.at - now);
            now = event.at;
            if (event.type == 'O') {
                open.push_back(event.frame);
                check_stack(builder_.data(), open.size());
                stack = builder_.stack(stack, frame(event.frame));
            } else if (event.type != 'C') {
                refuse(fmt::format("has an event at {} whose type is neither \"O\" nor \"C\"", now));
            } else if (open.empty() || open.back() != event.frame) {
                refuse(fmt::format("has events out of order: at {} it closes {}, and the innermost open frame is {}",
                                   now, name_of(event.frame), open.empty() ? "none" : name_of(open.back())));
            } else {
                open.pop_back();
                stack = builder_.data().stacks[stack].callers;
            }
        }
        if (!open.empty()) refuse(fmt::format("is incomplete: it never closes the frame {}", name_of(open.back())));
    }

    Builder builder_;
    std::vector<FrameId> frames_;
    std::vector<double> values_;
    const Profile* profile_ = nullptr;
    ThreadId thread_ = no_thread;
    std::size_t metric_ = 0;
    double scale_ = 1;
};

}  // namespace

std::vector<JsonField> SpeedscopeFile::fields() {
    using Value = const JsonValue&;
    const auto event = [this]() -> Event& { return profiles.back().events.back(); };
    return {
        {"name", [this](Value value) { name = value.text(); }},
        {"exporter", [this](Value value) { exporter = value.text(); }},
        {"shared.frames", [this](Value) { has_frames = true; }},
        {"shared.frames.*", [this](Value) { frames.emplace_back(); }},
        {"shared.frames.*.name", [this](Value value) { frames.back().name = value.text(); }},
        {"shared.frames.*.file", [this](Value value) { frames.back().file = value.text(); }},
        {"shared.frames.*.line", [this](Value value) { frames.back().line = value.line(); }},
        {"profiles", [this](Value) { has_profiles = true; }},
        {"profiles.*", [this](Value) { profiles.emplace_back(); }},
        {"profiles.*.type", [this](Value value) { profiles.back().type = value.text(); }},
        {"profiles.*.name", [this](Value value) { profiles.back().name = value.text(); }},
        {"profiles.*.unit", [this](Value value) { profiles.back().unit = value.text(); }},
        {"profiles.*.startValue", [this](Value value) { profiles.back().start = value.number(); }},
        {"profiles.*.samples.*",
         [this](Value value) {
             value.expect_list();
             profiles.back().sample_starts.push_back(profiles.back().frames.size());
         }},
        {"profiles.*.samples.*.*", [this](Value value) { profiles.back().frames.push_back(frame_index(value)); }},
        {"profiles.*.weights.*", [this](Value value) { profiles.back().weights.push_back(value.number()); }},
        {"profiles.*.events.*", [this](Value) { profiles.back().events.emplace_back(); }},
        {"profiles.*.events.*.type",
         [event](Value value) { event().type = value.text().size() == 1 ? value.text()[0] : '?'; }},
        {"profiles.*.events.*.frame", [event](Value value) { event().frame = frame_index(value); }},
        {"profiles.*.events.*.at", [event](Value value) { event().at = value.number(); }},
    };
}

Data to_data(const SpeedscopeFile& file) {
    std::span<const Profile> profiles = file.profiles;
    if (profiles.empty()) throw Error("it is speedscope JSON with no profiles");
    const auto is_wicks = [&](std::string_view name) {
        return file.exporter.starts_with(wick_exporter) && file.profiles[0].name.starts_with(name);
    };
    if (is_wicks(after_name) && profiles.size() == 2) {
        SpeedscopeReader reader(file, diff_builder(metric_of(profiles[0])));
        reader.read(profiles[0], no_thread, after_metric);
        reader.read(profiles[1], no_thread, before_metric);
        return std::move(reader).finish(false);
    }

    const bool has_threads = profiles.size() > 1;
    if (is_wicks(all_threads_name) && has_threads) profiles = profiles.subspan(1);
    SpeedscopeReader reader(file, Builder(metrics_of(profiles)));
    for (const Profile& profile : profiles)
        reader.read(profile, has_threads ? reader.thread_named(profile.name) : no_thread);
    return std::move(reader).finish(std::ranges::all_of(profiles, [](const Profile& profile) {
        return profile.type == "evented" && nanoseconds_in(profile.unit) > 0;
    }));
}

}  // namespace wick::formats
