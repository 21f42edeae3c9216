// Writes the profiles that the viewer's tests open, into the current folder. They are the same in every run.
#include <fstream>
#include <random>
#include <sstream>

#include "../analysis/time_range_table.hpp"
#include "formats/writers.hpp"
#include "model/builder.hpp"
#include "model/ratio.hpp"

namespace {

using namespace wick::model;
using wick::State;

constexpr std::int64_t millisecond = 1'000'000;

// From frames such as "main:12;std::sort:80", where the number is a line.
StackId stack_of(Builder& builder, const std::string& text) {
    StackId stack = empty_stack;
    std::istringstream frames(text);
    for (std::string frame; std::getline(frames, frame, ';');) {
        const std::string name = frame.substr(0, frame.rfind(':'));
        const bool is_system = name.starts_with("_") || name == "malloc" || name == "start_thread";
        const bool is_library = !is_system && (name.starts_with("std::") || name.starts_with("json::"));
        Function function{
            .name = builder.string(name),
            .full_name = is_system ? no_string : builder.string("void " + name + "(Request const&)"),
            .file = is_system ? no_string : builder.string(is_library ? "/include/lib.hpp" : "server.cpp"),
            .module = builder.string(is_system ? "/lib/libc.so.6" : "/bin/server"),
            .line = is_system ? 0U : 1U,
            .owner = is_system ? Owner::system : (is_library ? Owner::library : Owner::user)};
        const auto line = static_cast<std::uint32_t>(std::stoi(frame.substr(name.size() + 1)));
        stack = builder.stack(stack, builder.frame({builder.function(function), line}));
    }
    return stack;
}

struct Work {
    std::string step;
    std::string stack;
    State state;
    int most_milliseconds;
};

// A thread that accepts, and two that serve requests in steps, on the wall clock.
Data server(int slowdown_of_parsing) {
    const std::vector<Work> request{
        {"parse", "parse:5;json::read:40;json::scan:71", State::running, 9 * slowdown_of_parsing},
        {"parse", "parse:6;malloc:0", State::running, 3},
        {"query", "query:9;__read:0", State::io, 14},
        {"query", "query:8;std::mutex::lock:100;__futex_wait:0", State::lock, 4},
        {"render", "render:12;walk:15;walk:15;walk:16;malloc:0", State::running, 4},
        {"render", "render:12;walk:15;walk:17", State::running, 6},
        {"render", "render:13;std::sort:1950;std::__insertion_sort:1820", State::runnable, 3},
    };
    Builder builder({{"wall", "nanoseconds", millisecond}});
    Data& data = builder.data();
    std::mt19937 random(7);
    for (const int tid : {11, 12}) {
        const ThreadId thread = builder.thread({10, tid, builder.string("worker")});
        std::int64_t now = 0;
        for (int number = 0; number < 20; ++number) {
            const auto context = [&](std::vector<StringId> steps) {
                const std::pair route(builder.string("route"), builder.string(number % 4 == 0 ? "/search" : "/item"));
                return builder.context({std::move(steps), {route}});
            };
            const std::int64_t request_start = now;
            for (const Work& work : request) {
                const ContextId step = context({builder.string("request"), builder.string(work.step)});
                const StackId stack =
                    stack_of(builder, "start_thread:0;std::thread::_State_impl::_M_run:210;serve:3;" + work.stack);
                const auto length = static_cast<std::int64_t>(1 + random() % work.most_milliseconds);
                data.steps.push_back({step, thread, now, length * millisecond, length * millisecond});
                for (int i = 0; i < length; ++i)
                    builder.add({stack, thread, step, work.state, 1, now += millisecond}, millisecond);
            }
            now += millisecond;
            data.steps.push_back(
                {context({builder.string("request")}), thread, request_start, now - request_start, millisecond});
        }
        data.duration = std::max(data.duration, now);
    }
    const ThreadId main = builder.thread({10, 10, builder.string("server")});
    const StackId waiting = stack_of(builder, "_start:0;__libc_start_main:0;main:20;__nanosleep:0");
    for (std::int64_t now = millisecond; now < 500 * millisecond; now += millisecond) {
        builder.add({waiting, main, no_context, State::sleep, 1, now}, millisecond);
    }
    const std::chrono::milliseconds sampled(data.samples.size());
    data.trust = {
        .clock = wick::Clock::wall, .rate = 1000, .sampled = sampled, .used = sampled, .samples = data.samples.size()};
    data.title = data.name = "server";
    data.timed = true;
    return std::move(builder).finish();
}

// `instructions_counted` is 0 for an event that never got a counter.
Data stalls(int instructions_counted) {
    Builder builder({{"cycles", "count", 1000}, {"instructions", "count", 1000}});
    for (const auto& [stack, cycles, instructions] :
         {std::tuple("main:2;chase:5", 400, 100), {"main:3;add:8", 200, 600}, {"main:4;rare:9", 12, 3}}) {
        for (int i = 0; i < cycles; ++i) builder.add({stack_of(builder, stack)}, std::vector{1000.0, 0.0});
        for (int i = 0; i < instructions * instructions_counted; ++i)
            builder.add({stack_of(builder, stack)}, std::vector{0.0, 1000.0});
    }
    builder.data().ratio = find_cpi(builder.data().metrics);
    return std::move(builder).finish();
}

// The same markup in each place that holds a user's text.
Data markup() {
    Builder builder({{"<i>metric</i>", "<u>unit</u>", 1}});
    for (const std::string text :
         {"</script><script>window.ran=1</script>", "a<b>&\"'", "<!--<script>", "<img src=x onerror=ran=1>",
          "@PROFILE@ $& ${ran=1}", "__proto__", "名前 🔥", "bad \xff byte"}) {
        const StringId id = builder.string(text);
        const FrameId frame = builder.frame({builder.function({id, id, id, id, 1, Owner::user}), 1});
        const ThreadId thread = builder.thread({1, id, id});
        const ContextId context = builder.context({{id}, {{id, id}}});
        builder.add({builder.stack(empty_stack, frame), thread, context, State::running, 1, id * millisecond}, 1);
        builder.data().steps.push_back({context, thread, 0, millisecond, millisecond});
    }
    builder.data().title = "</title><b>title</b>";
    builder.data().trust = {.notes = {"</script><b>note</b>"}};
    builder.data().timed = true;
    return std::move(builder).finish();
}

// As the wall clock records a thread that has a processor for a quarter of the time: two samples for each stack.
Data crowded() {
    Builder builder({{"wall", "nanoseconds", millisecond}});
    const StackId stack = stack_of(builder, "main:2");
    for (std::int64_t now = 4 * millisecond; now <= 20 * millisecond; now += 4 * millisecond) {
        builder.add({stack, no_thread, no_context, State::running, 1, now}, millisecond);
        builder.add({stack, no_thread, no_context, State::runnable, 3, now}, 3 * millisecond);
    }
    builder.data().timed = true;
    return std::move(builder).finish();
}

// One thread for each case of the layout in time order.
Data make_layout_profile() {
    Builder builder({{"wall", "nanoseconds", 10 * millisecond}});
    const auto add_sample = [&](const char* thread, const char* stack, State state, int end_ms, int weight_ms,
                                int duration_ms = 0) {
        builder.add({.stack = stack_of(builder, stack),
                     .thread = builder.thread({.name = builder.string(thread)}),
                     .state = state,
                     .time = end_ms * millisecond,
                     .duration = duration_ms * millisecond},
                    static_cast<double>(weight_ms * millisecond));
    };
    add_sample("waking", "sleep:1", State::sleep, 100, 100);
    add_sample("waking", "compute:1", State::running, 125, 10);
    for (const int end_ms : {300, 600}) add_sample("sparse", "compute:1", State::running, end_ms, 10);
    add_sample("merged", "parse:1", State::running, 390, 300, 390);
    add_sample("merged", "render:1", State::running, 400, 100, 380);
    builder.data().timed = true;
    return std::move(builder).finish();
}

Data empty() {
    Builder builder({{"cpu", "nanoseconds", 10 * millisecond}});
    builder.data().trust = {.rate = 99};
    builder.data().timed = true;
    return std::move(builder).finish();
}

void save(const std::string& name, const Data& data) {
    std::ofstream out(name + ".pb.gz", std::ios::binary);
    wick::formats::write_pprof(data, out);
}

}  // namespace

int main() {
    save("server", server(1));
    save("slower", server(4));
    save("stalls", stalls(1));
    save("uncounted", stalls(0));
    save("crowded", crowded());
    save("layout", make_layout_profile());
    save("time_ranges", wick::test::read_time_range_table().recording.data());
    save("markup", markup());
    save("empty", empty());
}
