#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include <wick/error.hpp>

#include "formats/imported.hpp"
#include "formats/limits.hpp"
#include "formats/protobuf.hpp"
#include "formats/saved_fields.hpp"
#include "formats/saved_form.hpp"

namespace wick::formats {
namespace {

using namespace model;
using pprof::Tag;
using saved::Coding;

void check(bool holds, std::string_view part) {
    if (!holds) throw Error(fmt::format("it is a damaged wick profile: its {} are wrong", part));
}

// A field that is absent leaves its default, so a later version of this code can add some.
class Reader {
public:
    explicit Reader(std::string_view message) : message_(message) {}

    template <class Take>
    void each(Tag tag, const Take& take) const {
        each_field(message_, [&](const ProtoField& field) {
            if (field.tag == tag) take(field);
        });
    }

    template <class Value>
    void field(Tag tag, Value& value) const {
        each(tag, [&](const ProtoField& field) { assign(field, value); });
    }

    template <class Part, class Fields>
    void message(Tag tag, std::optional<Part>& part, const Fields& fields) const {
        each(tag, [&](const ProtoField& field) { read_part(field, part.emplace(), fields); });
    }
    template <class Part, class Fields>
    void message(Tag tag, std::vector<Part>& parts, const Fields& fields) const {
        parts.clear();
        each(tag, [&](const ProtoField& field) { read_part(field, parts.emplace_back(), fields); });
    }

    template <class Row, class Columns>
    void table(Tag tag, std::vector<Row>& rows, std::size_t first, const Columns& columns) const;

private:
    template <class Number>
    static void assign(const ProtoField& field, Number& number) {
        number = static_cast<Number>(field.number());
    }
    static void assign(const ProtoField& field, double& number) { number = std::bit_cast<double>(field.number()); }
    static void assign(const ProtoField& field, std::string& text) { text = field.bytes(); }
    static void assign(const ProtoField& field, std::vector<double>& numbers) {
        static_assert(std::endian::native == std::endian::little);
        numbers.resize(field.bytes().size() / sizeof(double));
        if (!numbers.empty()) std::memcpy(numbers.data(), field.bytes().data(), numbers.size() * sizeof(double));
    }

    template <class Part, class Fields>
    static void read_part(const ProtoField& field, Part& part, const Fields& fields) {
        const Reader inner(field.bytes());
        fields(inner, part);
    }

    std::string_view message_;
};

template <class Row>
struct TableReader {
    Reader in;
    std::vector<Row>& rows;
    std::size_t first;

    template <class Member>
    void column(Tag tag, Member Row::* member, Coding coding = Coding::plain) {
        in.each(tag, [&](const ProtoField& field) {
            const std::size_t count =
                std::ranges::count_if(field.bytes(), [](unsigned char byte) { return byte < 0x80; });
            check(count <= limits::stacks && (rows.size() == first || rows.size() == first + count), "tables");
            rows.resize(first + count);
            Row* row = rows.data() + first;
            std::uint64_t sum = 0;
            field.each_number([&](std::uint64_t number) {
                sum += static_cast<std::uint64_t>(protozero::decode_zigzag64(number));
                row++->*member = static_cast<Member>(coding == Coding::steps ? sum : number);
            });
        });
    }
};

template <class Row, class Columns>
void Reader::table(Tag tag, std::vector<Row>& rows, std::size_t first, const Columns& columns) const {
    each(tag, [&](const ProtoField& field) {
        TableReader<Row> table{Reader(field.bytes()), rows, first};
        columns(table);
    });
}

void read_strings(const Reader& reader, std::span<const std::string_view> table, Data& data) {
    std::vector<std::string_view> raw;
    reader.each(saved::raw_string, [&](const ProtoField& field) { raw.push_back(field.bytes()); });
    std::size_t next_raw = 0;
    std::vector<bool> taken(table.size());  // Or one long string could be copied without end.
    reader.each(saved::string_indexes, [&](const ProtoField& field) {
        field.each_number([&](std::uint64_t index) {
            check(index == 0 ? next_raw < raw.size() : index < table.size() && !taken[index], "strings");
            if (index != 0) taken[index] = true;
            data.strings.emplace_back(index == 0 ? raw[next_raw++] : table[index]);
        });
    });
}

// The rest of wick trusts all this without looking.
void check_tables(const Data& data) {
    const auto is_string = [&](auto... ids) { return ((ids < data.strings.size()) && ...); };
    for (const Function& f : data.functions) {
        check(is_string(f.name, f.full_name, f.file, f.module) && f.owner <= Owner::marker, "functions");
    }
    for (const Frame& frame : data.frames) check(frame.function < data.functions.size(), "frames");
    std::vector<std::uint32_t> depths(data.stacks.size());
    for (std::size_t id = 1; id < data.stacks.size(); ++id) {
        check(data.stacks[id].callers < id && data.stacks[id].frame < data.frames.size(), "stacks");
        depths[id] = depths[data.stacks[id].callers] + 1;
    }
    // With room for the roots that readers and filters add.
    check_stack(data, std::ranges::max(depths) / 2);
    for (const Thread& thread : data.threads) check(is_string(thread.name), "threads");
    check(!data.contexts.empty() && data.contexts[0] == Context{}, "labels");
    for (const Context& context : data.contexts) {
        for (const StringId step : context.steps) check(is_string(step), "steps");
        for (const auto& [key, value] : context.labels) check(is_string(key, value), "labels");
    }
}

void check_measurements(const Data& data) {
    const auto is_value = [](double value) { return std::abs(value) <= limits::value * limits::value; };
    const auto is_time = [](auto... times) { return ((times >= -limits::time && times <= limits::time) && ...); };
    const auto is_placed = [&](const auto& row) {
        return row.thread < data.threads.size() && row.context < data.contexts.size();
    };
    const std::size_t metrics = data.metrics.size();
    check_metrics(metrics);
    check(metrics > 0 && (!data.ratio || std::max(data.ratio->numerator, data.ratio->denominator) < metrics),
          "metrics");
    check(!data.comparison || (metrics == 2 && data.comparison->basis <= Basis::share), "metrics");
    for (const Metric& metric : data.metrics) check(metric.period >= 0 && is_value(metric.period), "metrics");
    check(data.values.size() == data.samples.size() * metrics && std::ranges::all_of(data.values, is_value), "values");
    for (const Sample& sample : data.samples) {
        check(sample.stack < data.stacks.size() && is_placed(sample) && sample.state <= State::sleep, "samples");
        check(is_time(sample.time, sample.duration) && sample.duration >= 0, "times");
    }
    check(is_time(data.start_time, data.duration), "times");
    check(!data.timed || std::ranges::is_sorted(data.samples, {}, &Sample::time), "times");
    for (const StepRun& run : data.steps) {
        check(is_placed(run) && is_time(run.start, run.duration, run.self, run.idle_time), "steps");
    }
    check(!data.trust || data.trust->clock <= Clock::wall, "clocks");
}

}  // namespace

Data decode_saved_form(std::string_view message, std::span<const std::string_view> table) {
    const std::uint64_t version = number_in(message, saved::version);
    if (version > saved_form_version) {
        throw Error(fmt::format("a later wick saved it, in format version {}; this is wick " WICK_VERSION
                                ", which reads up to version {}: update wick",
                                version, saved_form_version));
    }
    Data data;
    const Reader reader(message);
    read_strings(reader, table, data);
    saved::each_saved_field(reader, data);
    check_tables(data);
    check_measurements(data);
    return data;
}

}  // namespace wick::formats
