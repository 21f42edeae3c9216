#include "sketch.hpp"

#include <sstream>

namespace wick::test {

using namespace std::chrono_literals;

Sketch::Sketch(std::vector<model::Metric> metrics) : builder_(std::move(metrics)) {}

model::Sample Sketch::sample(const Where& where) {
    model::Context context;
    for (const std::string& step : where.steps) context.steps.push_back(builder_.string(step));
    for (const auto& [key, value] : where.labels)
        context.labels.emplace_back(builder_.string(key), builder_.string(value));
    return {.thread = builder_.thread({where.tid != 0 ? pid : 0, where.tid, builder_.string(where.thread)}),
            .context = builder_.context(context),
            .state = where.state,
            .time = where.ms * ms};
}

Sketch& Sketch::add(std::string_view stack, std::uint64_t periods, const Where& where) {
    return add(stack, {static_cast<double>(periods) * data().metrics.front().period}, periods, where);
}

Sketch& Sketch::add(std::string_view stack, const std::vector<double>& values, std::uint64_t hits, const Where& where) {
    model::Sample added = sample(where);
    added.hits = hits;
    while (!stack.empty()) {
        const std::string frame(stack.substr(0, stack.find(';')));
        stack.remove_prefix(std::min(frame.size() + 1, stack.size()));
        const std::size_t at = frame.find('@');
        const std::string full_name = frame.substr(0, at);
        const std::string name = full_name.substr(0, full_name.find('<'));
        const model::FunctionId function =
            builder_.function({.name = builder_.string(name),
                               .full_name = builder_.string(name == full_name ? "" : full_name),
                               .file = builder_.string("app.cpp"),
                               .owner = name.starts_with("lib_") ? model::Owner::library : model::Owner::user});
        const auto line = static_cast<std::uint32_t>(at == std::string::npos ? 0 : std::stoi(frame.substr(at + 1)));
        added.stack = builder_.stack(added.stack, builder_.frame({function, line}));
    }
    builder_.add(added, values);
    return *this;
}

Sketch& Sketch::run(const Where& where, std::int64_t duration_ms, std::int64_t self_ms, std::uint64_t count) {
    const model::Sample at = sample(where);
    data().steps.push_back({at.context, at.thread, at.time, duration_ms * ms, self_ms * ms, count});
    return *this;
}

Recording Sketch::done() { return Recording(std::move(builder_).finish()); }

Recording server() {
    Sketch sketch({{"wall", "nanoseconds", Sketch::ms}});
    model::Data& data = sketch.data();
    data.timed = true;
    data.start_time = 1'700'000'000'000 * Sketch::ms;
    data.duration = 100 * Sketch::ms;
    data.trust = Trust{.clock = Clock::wall, .rate = 1000, .sampled = 100ms, .used = 100ms, .samples = 100};
    const std::map<std::string, std::string> home{{"route", "/home"}, {"tenant", "a"}};
    const std::map<std::string, std::string> search{{"route", "/search"}, {"tenant", "b"}};
    sketch.add("main;lib_poll", 10, {"app", 100, {}, {}, State::io, 10})
        .add("work;parse<int>@7;lib_sort;less", 20, {"worker-1", 101, {"request"}, home, State::running, 30})
        .add("work;parse<char>@9", 30, {"worker-1", 101, {"request", "query"}, home, State::running, 60})
        .add("work;walk;walk;walk", 25, {"worker-2", 102, {"request"}, search, State::running, 85})
        .add("lib_idle;lib_wait", 15, {"worker-2", 102, {}, {}, State::lock, 100});
    sketch.run({.thread = "worker-1", .tid = 101, .steps = {"request", "query"}, .ms = 30}, 30, 30, 3)
        .run({.thread = "worker-1", .tid = 101, .steps = {"request"}, .ms = 10}, 50, 20)
        .run({.thread = "worker-2", .tid = 102, .steps = {"request"}, .ms = 60}, 25, 25);
    return sketch.done();
}

std::string folded(const Recording& recording) {
    std::ostringstream out;
    recording.write(out, Format::folded);
    return out.str();
}

}  // namespace wick::test
