#include "profiles.hpp"

#include <algorithm>
#include <array>
#include <random>
#include <sstream>

#include "formats/readers.hpp"
#include "model/builder.hpp"
#include "model/diff.hpp"

namespace wick::test {
namespace {

using namespace model;
using namespace std::chrono_literals;

class RandomProfile {
public:
    RandomProfile(std::uint64_t seed, Names names) : random_(seed), names_(names) {}

    Data make() && {
        fill_heading();
        fill_tables();
        Data& data = builder_.data();
        for (std::size_t left = below(200); left > 0; --left) add_sample();
        for (std::size_t left = below(4); left > 0; --left) {
            data.steps.push_back({id_in(data.contexts), id_in(data.threads), time(), time(), time(), random_()});
        }
        return std::move(builder_).finish();
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    std::uint32_t line() { return below(2) * static_cast<std::uint32_t>(random_()); }
    std::int64_t time() { return static_cast<std::int64_t>(random_() >> (20 + below(40))); }
    template <class Table>
    std::uint32_t id_in(const Table& table) {
        return below(table.size());
    }

    std::string text() {
        static const std::vector<std::string> plain{"a",     "b",    "::", "<int>", "é", "計",
                                                    "(x y)", "_[k]", "\"", ",",     "\\"};
        static const std::vector<std::string> hard{";",  " 3", "\n",      "\xff", "\xe2\x82",
                                                   "# ", "\t", {"\0", 1}, " ",    "="};
        std::string text = names_ == Names::plain ? "f" : "";
        for (std::size_t left = below(4); left > 0; --left) {
            const auto& parts = names_ == Names::any_bytes && below(2) == 0 ? hard : plain;
            text += parts[id_in(parts)];
        }
        return text;
    }
    StringId string() { return builder_.string(text()); }

    void fill_heading() {
        const std::vector<Metric> kinds{{"cpu", "nanoseconds", 1e7}, {"samples", "count"}, {"space", "bytes"}};
        const Metric& first = kinds[id_in(kinds)];
        const bool diff = below(4) == 0;
        builder_ = diff ? diff_builder(first) : Builder({first});
        Data& data = builder_.data();
        if (diff) data.comparison = {static_cast<Basis>(below(3)), text()};
        while (!diff && below(3) == 0) data.metrics.push_back({text(), text(), static_cast<double>(below(8)) / 4});
        if (!diff && data.metrics.size() > 1 && below(2) == 0) data.ratio = {0, data.metrics.size() - 1};
        data.title = text();
        data.name = text();
        data.start_time = time();
        data.duration = time();
        data.iterations = random_();
        data.timed = below(2) == 0;
        if (below(4) == 0) return;
        using std::chrono::nanoseconds;
        data.trust = Trust{static_cast<Clock>(below(2)),
                           static_cast<int>(below(9999)),
                           nanoseconds(time()),
                           nanoseconds(time()),
                           random_(),
                           random_(),
                           random_(),
                           random_(),
                           random_()};
        while (below(2) == 0) data.trust->notes.push_back(text());
    }

    void fill_tables() {
        const Data& data = builder_.data();
        std::vector<FrameId> frames;
        for (std::size_t left = 1 + below(30); left > 0; --left) {
            const Function function{string(), string(), string(), string(), line(), static_cast<Owner>(below(5))};
            frames.push_back(builder_.frame({builder_.function(function), line(), below(3) == 0}));
        }
        for (std::size_t left = 1 + below(100); left > 0; --left)
            builder_.stack(id_in(data.stacks), frames[id_in(frames)]);
        while (below(4) != 0) builder_.thread({time(), time() - 1, string()});
        while (below(4) != 0) {
            Context context;
            while (below(2) == 0) context.steps.push_back(string());
            if (below(2) == 0) context.labels.emplace_back(string(), string());
            builder_.context(context);
        }
    }

    void add_sample() {
        const Data& data = builder_.data();
        const StackId stack = names_ == Names::plain ? 1 + below(data.stacks.size() - 1) : id_in(data.stacks);
        const Sample sample{stack, id_in(data.threads), id_in(data.contexts), static_cast<State>(below(5)), below(1000),
                            time()};
        // Eighths add up exactly, in any order.
        std::vector<double> values;
        values.reserve(data.metrics.size());
        for (const Metric& metric : data.metrics) {
            values.push_back(static_cast<double>(below(100)) * (metric.period > 0 ? metric.period : 0.125));
        }
        if (data.comparison) values[below(2)] = 0;
        builder_.add(sample, values);
    }

    std::mt19937_64 random_;
    Names names_;
    Builder builder_{{}};
};

}  // namespace

Data example_profile() {
    constexpr double period = 1e7;
    Builder builder({{"wall", "nanoseconds", period}, {"page-faults", "count"}});
    const auto frame = [&](const char* name, const char* full_name, std::uint32_t line, Owner owner, bool inlined) {
        const Function function{builder.string(name),
                                builder.string(full_name),
                                builder.string("shop.cpp"),
                                builder.string("/opt/shop"),
                                line - 1,
                                owner};
        return builder.frame({builder.function(function), line, inlined});
    };
    const StackId in_main = builder.stack(empty_stack, frame("main", "", 10, Owner::user, false));
    const StackId in_total =
        builder.stack(in_main, frame("Cart::total", "Cart::total(int) const", 20, Owner::user, false));
    const StackId in_sort =
        builder.stack(in_total, frame("std::sort", "void std::sort<int*>(int*, int*)", 30, Owner::library, true));
    const ThreadId first = builder.thread({70, 70, builder.string("shop")});
    const ThreadId second = builder.thread({70, 71, builder.string("worker 3")});
    const StringId tenant = builder.string("tenant"), tenant_name = builder.string("größe");
    const ContextId paying =
        builder.context({{builder.string("order"), builder.string("pay")}, {{tenant, tenant_name}}});
    builder.add({in_sort, first, paying, State::running, 1, 10'000'000}, std::array{period, 4.0});
    builder.add({in_total, first, no_context, State::lock, 2, 30'000'000}, std::array{2 * period, 0.0});
    builder.add({in_sort, first, paying, State::running, 1, 40'000'000}, std::array{period, 1.0});
    builder.add({in_main, second, no_context, State::running, 1, 50'000'000}, std::array{period, 0.0});

    Data& data = builder.data();
    data.title = "The shop";
    data.name = "shop";
    data.trust = Trust{Clock::wall, 100, 50ms, 52ms, 5, 1, 2, 3, 4, {"a note"}};
    data.start_time = 1'700'000'000'000'000'000;
    data.duration = 51'000'000;
    data.iterations = 9;
    data.timed = true;
    data.ratio = Ratio{1, 0};
    data.steps.push_back({paying, first, 1'000'000, 42'000'000, 40'000'000, 2});
    return std::move(builder).finish();
}

Data random_profile(std::uint64_t seed, Names names) { return RandomProfile(seed, names).make(); }

std::string difference(const Data& a, const Data& b) {
    // This stops compiling when `Data` gains a field. Add it here, to `RandomProfile` and to
    // lib/formats/saved_fields.hpp.
    const auto& [title, name, trust, comparison, start_time, duration, iterations, timed, strings, functions, frames,
                 stacks, threads, contexts, metrics, ratio, samples, values, steps] = a;
    const auto same_stack = [](Stack x, Stack y) { return x.callers == y.callers && x.frame == y.frame; };
    const std::initializer_list<std::pair<const char*, bool>> parts{
        {"names", title == b.title && name == b.name},
        {"trust", trust == b.trust},
        {"comparison", comparison == b.comparison},
        {"times",
         start_time == b.start_time && duration == b.duration && iterations == b.iterations && timed == b.timed},
        {"strings", strings == b.strings},
        {"functions", functions == b.functions && frames == b.frames},
        {"stacks", std::ranges::equal(stacks, b.stacks, same_stack)},
        {"threads and contexts", threads == b.threads && contexts == b.contexts},
        {"metrics", metrics == b.metrics && ratio == b.ratio},
        {"samples", samples == b.samples && values == b.values},
        {"steps", steps == b.steps}};
    const auto* unequal = std::ranges::find(parts, false, &std::pair<const char*, bool>::second);
    return unequal == parts.end() ? "" : unequal->first;
}

Totals totals_of(const Data& data, std::size_t metric) {
    Totals totals;
    for (std::size_t i = 0; i < data.samples.size(); ++i) {
        std::string path;
        for (StackId stack = data.samples[i].stack; stack != empty_stack; stack = data.stacks[stack].callers) {
            path.insert(0, data.name_of(data.stacks[stack].frame) + (path.empty() ? "" : ";"));
        }
        if (data.value(i, metric) != 0) totals[path] += data.value(i, metric);
    }
    return totals;
}

std::string written(Writer write, const Data& data) {
    std::ostringstream out;
    write(data, out);
    return std::move(out).str();
}

formats::Source source_of(std::string_view bytes, std::size_t piece) {
    return [bytes, piece](std::span<char> room) mutable {
        const std::size_t size = bytes.copy(room.data(), std::min(room.size(), piece));
        bytes.remove_prefix(size);
        return size;
    };
}

Data read_bytes(std::string_view bytes, formats::Remarks& remarks) {
    return formats::read_any(source_of(bytes), remarks);
}

Data read_bytes(std::string_view bytes) {
    formats::Remarks ignored;
    return read_bytes(bytes, ignored);
}

}  // namespace wick::test
