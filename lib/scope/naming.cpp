#include "scope/naming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "capture/handler.hpp"
#include "model/text.hpp"
#include "sampler/context.hpp"

namespace wick::scope {
namespace {

using capture::Place;
using NamedPlace = symbols::Module::Place;

std::string_view marker_name(Place marker) {
    constexpr auto names = std::to_array<std::string_view>(
        {"[unknown]", model::cut_marker, model::incomplete_marker, "[too many stacks]", model::unsampled_marker, "",
         "[ring full]", "[signals blocked]", "[too brief for the timer]", "[program start]", "[out of wick's reach]",
         "[no timer]", "[signal handler replaced]", "[thread found late]", "[process stopped]", "[wait not readable]",
         "[sampling throttled]", "[waiting for a processor]"});
    static_assert(names.size() == first_gap + static_cast<unsigned>(sampler::last_gap) + 1);
    return marker < names.size() ? names[marker] : names[unknown_code];
}

std::vector<model::Metric> metrics_of(const sampler::Request& request) {
    std::vector<model::Metric> metrics;
    metrics.reserve(request.metrics.size());
    for (const std::string& name : request.metrics) {
        metrics.push_back(name != sampler::time_metric
                              ? model::Metric{name, "count"}
                              : model::Metric{request.clock == Clock::cpu ? "cpu" : "wall", "nanoseconds",
                                              static_cast<double>(request.period())});
    }
    return metrics;
}

class Namer {
public:
    Namer(const RawProfile& raw, ModuleTable& modules, std::span<const Place> more) : raw_(raw) {
        places_.assign(more.begin(), more.end());
        for (const RawProfile::Stack& stack : std::span(raw.stacks).subspan(1)) places_.push_back(stack.place);
        std::ranges::sort(places_);
        places_.erase(std::ranges::unique(places_).begin(), places_.end());

        for (auto first = places_.begin(); first != places_.end();) {
            const capture::ModuleId module = capture::module_of(*first);
            const auto last =
                std::find_if(first, places_.end(), [&](Place at) { return capture::module_of(at) != module; });
            std::vector<std::uint64_t> addresses;
            std::transform(first, last, std::back_inserter(addresses), capture::address_of);
            std::ranges::move(
                module == capture::no_module ? name_markers(addresses) : modules.name(module, addresses, builder_),
                std::back_inserter(names_));
            first = last;
        }
    }

    // Without a name, it is the innermost of the user's functions among the places, or else the program.
    void set_title(const Origin& origin) {
        model::Data& data = builder_.data();
        data.name = origin.name.empty() ? program_invocation_short_name : origin.name;
        data.title = origin.title.empty() ? data.name : origin.title;
        for (const Place place : origin.places) {
            const NamedPlace& named = name_of(place);
            for (auto frame = named.frames.rbegin(); named.named && frame != named.frames.rend(); ++frame) {
                const model::Function& function = data.function_of(*frame);
                if (function.owner != model::Owner::user || data.name_of(*frame).starts_with("wick::")) continue;
                data.title = data.name = data.name_of(*frame);
                const std::string file = std::filesystem::path(data.strings[function.file]).filename();
                if (const auto line = data.frames[*frame].line; line != 0)
                    data.title += fmt::format(" ({}:{})", file, line);
                return;
            }
        }
    }

    model::Data finish() && {
        Trust trust = raw_.trust;
        std::vector<model::ThreadId> threads{model::no_thread};
        for (const RawProfile::Thread& thread : std::span(raw_.threads).subspan(1)) {
            threads.push_back(builder_.thread({thread.pid, thread.tid, builder_.string(thread.name)}));
        }
        const std::vector<model::StackId> roots = process_roots();
        const std::vector<model::ContextId> contexts = name_contexts();
        std::vector<double> values(raw_.request.metrics.size());
        for (const Timeline::Entry& entry : raw_.timeline.entries()) {
            std::ranges::fill(values, 0);
            values[entry.metric] = static_cast<double>(entry.value);
            builder_.add({.stack = stack_under(roots[entry.thread], entry.stack),
                          .thread = threads[entry.thread],
                          .context = contexts[entry.context],
                          .state = entry.state,
                          .hits = entry.hits,
                          .time = entry.time + entry.length - raw_.start,
                          .duration = entry.is_merged ? entry.length : 0},
                         values);
            std::uint32_t leaf = entry.stack;
            while (belongs_to_caller(leaf)) leaf = raw_.stacks[leaf].callers;
            if (entry.metric == 0 && !name_of(raw_.stacks[leaf].place).named) trust.unnamed += entry.hits;
        }
        add_steps(threads, contexts);
        add_notes(trust);

        model::Data& data = builder_.data();
        data.trust = std::move(trust);
        data.timed = true;
        data.duration = raw_.end - raw_.start;
        data.start_time = std::chrono::system_clock::now().time_since_epoch().count() - (capture::now() - raw_.start);
        if (values.size() == 2) data.ratio = model::Ratio{};
        return std::move(builder_).finish();
    }

private:
    std::vector<NamedPlace> name_markers(std::span<const std::uint64_t> markers) {
        std::vector<NamedPlace> named;
        for (const Place marker : markers) {
            const bool is_code = marker == unknown_code;
            named.push_back(
                {{builder_.named_frame(marker_name(marker), is_code ? model::Owner::library : model::Owner::marker)},
                 !is_code});
        }
        return named;
    }

    [[nodiscard]] const NamedPlace& name_of(Place place) const {
        return names_[static_cast<std::size_t>(std::ranges::lower_bound(places_, place) - places_.begin())];
    }

    // Whether the innermost frame of `raw_stack` is omitted, so that `read` keeps the time of its system call.
    [[nodiscard]] bool belongs_to_caller(std::uint32_t raw_stack) const {
        const RawProfile::Stack& stack = raw_.stacks[raw_stack];
        return stack.callers != 0 && name_of(stack.place).is_syscall_wrapper &&
               capture::module_of(raw_.stacks[stack.callers].place) == capture::module_of(stack.place);
    }

    std::vector<model::ContextId> name_contexts() {
        std::vector<model::ContextId> named(raw_.contexts.size());
        for (const auto& [bytes, index] : raw_.contexts) {
            const sampler::ContextView view(bytes);
            model::Context context;
            for (const std::string_view step : view.steps) {
                context.steps.push_back(builder_.string(step.empty() ? "[unnamed step]" : step));
            }
            for (const auto& [key, value] : view.labels) {
                if (!key.empty()) context.labels.emplace_back(builder_.string(key), builder_.string(value));
            }
            named[index] = builder_.context(context);
        }
        return named;
    }

    void add_steps(std::span<const model::ThreadId> threads, std::span<const model::ContextId> contexts) {
        model::Data& data = builder_.data();
        for (const Timeline::Entry& run : raw_.steps.entries()) {
            if (data.contexts[contexts[run.context]].steps.empty()) continue;
            data.steps.push_back({.context = contexts[run.context],
                                  .thread = threads[run.thread],
                                  .start = run.time - raw_.start,
                                  .duration = run.value,
                                  .self = run.self,
                                  .count = run.hits,
                                  .idle_time = run.length - run.value,
                                  .is_continuation = run.is_continuation});
        }
        std::ranges::sort(data.steps, {},
                          [](const model::StepRun& run) { return std::pair(run.start, -run.duration); });
    }

    // For each thread. They are all empty unless several processes have samples.
    std::vector<model::StackId> process_roots() {
        std::vector<model::StackId> roots(raw_.threads.size());
        std::set<std::pair<pid_t, std::string_view>> processes;
        for (const RawProfile::Thread& thread : std::span(raw_.threads).subspan(1)) {
            if (!thread.program.empty()) processes.emplace(thread.pid, thread.program);
        }
        const auto is_merged = [](const auto& process) { return process.first == 0; };
        if (std::ssize(processes) - std::ranges::count_if(processes, is_merged) < 2) return roots;
        for (std::size_t index = 1; index < roots.size(); ++index) {
            const RawProfile::Thread& thread = raw_.threads[index];
            const std::string name = thread.pid != 0 ? fmt::format("{} (pid {})", thread.program, thread.pid)
                                                     : thread.program + " (later processes)";
            roots[index] = builder_.stack(model::empty_stack, builder_.named_frame(name, model::Owner::marker));
        }
        return roots;
    }

    model::StackId stack_under(model::StackId root, std::uint32_t raw_stack) {
        const auto key = [root](std::uint32_t stack) { return (std::uint64_t{root} << 32) | stack; };
        missing_.clear();
        for (; raw_stack != 0 && !stacks_.contains(key(raw_stack)); raw_stack = raw_.stacks[raw_stack].callers) {
            missing_.push_back(raw_stack);
        }
        model::StackId stack = raw_stack == 0 ? root : stacks_[key(raw_stack)];
        std::ranges::reverse(missing_);
        for (const std::uint32_t next : missing_) {
            if (!belongs_to_caller(next)) {
                for (const model::FrameId frame : name_of(raw_.stacks[next].place).frames)
                    stack = builder_.stack(stack, frame);
            }
            stacks_[key(next)] = stack;
        }
        return stack;
    }

    void add_notes(Trust& trust) const {
        if (raw_.request.metrics != std::vector{std::string(sampler::time_metric)}) {
            trust.notes.emplace_back("events are counted in user mode only");
        }
        if (const auto resolution = static_cast<double>(raw_.timeline.resolution()); resolution > 0) {
            trust.notes.push_back("the timeline is merged to " + model::amount(resolution, "nanoseconds"));
        }
        if (raw_.timeline.has_lost_detail())
            trust.notes.emplace_back("earlier samples have lost their threads and steps");
        if (raw_.steps.has_lost_detail()) trust.notes.emplace_back("earlier runs of steps are left out");
    }

    struct KeyHash {
        std::size_t operator()(std::uint64_t key) const { return key + (key >> 32) * 0x9e3779b1; }
    };

    const RawProfile& raw_;
    model::Builder builder_{metrics_of(raw_.request)};
    std::vector<Place> places_;
    std::vector<NamedPlace> names_;
    tsl::robin_map<std::uint64_t, model::StackId, KeyHash> stacks_;
    std::vector<std::uint32_t> missing_;
};

}  // namespace

Recording name_profile(RawProfile&& raw, ModuleTable& modules, const Origin& origin) {
    if (!origin.process_roots) {
        for (RawProfile::Thread& thread : raw.threads) thread.program.clear();
    }
    Namer namer(raw, modules, origin.places);
    namer.set_title(origin);
    return Recording(std::move(namer).finish());
}

}  // namespace wick::scope
