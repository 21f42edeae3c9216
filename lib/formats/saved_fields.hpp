// The layout of the saved form, once for writing and reading. A number, once released, keeps its meaning for good.
#pragma once

#include "formats/pprof.hpp"
#include "model/data.hpp"

namespace wick::formats::saved {

constexpr pprof::Tag version = 1;
constexpr pprof::Tag string_indexes = 2;  // For each string after the first; 0 for one that is not UTF-8.
constexpr pprof::Tag raw_string = 3;      // Those that are not, in order: pprof's table may not hold them.

// A column holds one member of every row, as varints. One that rises is stored as the steps between its rows.
enum class Coding : std::uint8_t { plain, steps };

// `Archive` has `field`, for a number, a string or a list of doubles; `message`, for an optional or repeated part with
// its own fields; and `table`, whose rows from `first` on have columns. `Whole` is `Data`, or `const Data` for writing.
template <class Archive, class Whole>
void each_saved_field(Archive& archive, Whole& data) {
    using namespace model;
    archive.field(4, data.title);
    archive.field(5, data.name);
    archive.field(6, data.start_time);
    archive.field(7, data.duration);
    archive.field(8, data.iterations);
    archive.field(9, data.timed);
    archive.message(10, data.trust, [](auto& part, auto& trust) {
        part.field(1, trust.clock);
        part.field(2, trust.rate);
        part.field(3, trust.sampled);
        part.field(4, trust.used);
        part.field(5, trust.samples);
        part.field(6, trust.dropped);
        part.field(7, trust.cut);
        part.field(8, trust.incomplete);
        part.field(9, trust.unnamed);
        part.message(10, trust.notes, [](auto& inner, auto& note) { inner.field(1, note); });
    });
    archive.message(11, data.comparison, [](auto& part, auto& comparison) {
        part.field(1, comparison.basis);
        part.field(2, comparison.trust_before);
    });
    archive.message(12, data.ratio, [](auto& part, auto& ratio) {
        part.field(1, ratio.numerator);
        part.field(2, ratio.denominator);
    });
    archive.message(13, data.metrics, [](auto& part, auto& metric) {
        part.field(1, metric.name);
        part.field(2, metric.unit);
        part.field(3, metric.period);
    });
    archive.table(14, data.functions, 1, [](auto& table) {
        table.column(1, &Function::name, Coding::steps);
        table.column(2, &Function::full_name);
        table.column(3, &Function::file);
        table.column(4, &Function::module);
        table.column(5, &Function::line);
        table.column(6, &Function::owner);
    });
    archive.table(15, data.frames, 1, [](auto& table) {
        table.column(1, &Frame::function, Coding::steps);
        table.column(2, &Frame::line);
        table.column(3, &Frame::inlined);
    });
    archive.table(16, data.stacks, 1, [](auto& table) {
        table.column(1, &Stack::callers, Coding::steps);
        table.column(2, &Stack::frame);
    });
    archive.table(17, data.threads, 1, [](auto& table) {
        table.column(1, &Thread::pid);
        table.column(2, &Thread::tid);
        table.column(3, &Thread::name);
    });
    archive.message(18, data.contexts, [](auto& part, auto& context) {
        part.message(1, context.steps, [](auto& inner, auto& step) { inner.field(1, step); });
        part.message(2, context.labels, [](auto& inner, auto& label) {
            inner.field(1, label.first);
            inner.field(2, label.second);
        });
    });
    archive.table(19, data.samples, 0, [](auto& table) {
        table.column(1, &Sample::stack);
        table.column(2, &Sample::thread);
        table.column(3, &Sample::context);
        table.column(4, &Sample::state);
        table.column(5, &Sample::hits);
        table.column(6, &Sample::time, Coding::steps);
        table.column(7, &Sample::duration);
    });
    archive.field(20, data.values);
    archive.table(21, data.steps, 0, [](auto& table) {
        table.column(1, &StepRun::context);
        table.column(2, &StepRun::thread);
        table.column(3, &StepRun::start, Coding::steps);
        table.column(4, &StepRun::duration);
        table.column(5, &StepRun::self);
        table.column(6, &StepRun::count);
        table.column(7, &StepRun::idle_time);
        table.column(8, &StepRun::is_continuation);
    });
}

}  // namespace wick::formats::saved
