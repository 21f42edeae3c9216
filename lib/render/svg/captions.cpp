#include "render/svg/captions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "model/text.hpp"

namespace wick::render::svg {
namespace {

using namespace model;

bool is_plain_count(const Metric& metric) { return metric.unit.empty() || metric.unit == "count"; }

std::string counted(double number, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string_view explain_marker(std::string_view name) {
    if (name == unsampled_marker) return "The program used this time, but no stack was taken in it.";
    if (name == incomplete_marker) return "These stacks could not be followed back to their first caller.";
    if (name == cut_marker) return "The middle of these stacks was too deep to keep.";
    return {};
}

}  // namespace

std::string Captions::quantity(double value) const {
    const Metric& metric = scene_.data().metrics[0];
    const Drawing& drawing = scene_.drawing();
    if (!drawing.countname.empty() && metric.period == 0) return count(value);
    value *= drawing.factor;
    return is_plain_count(metric) ? with_commas(value) + " " + metric.name : amount(value, metric.unit);
}

std::string Captions::count(double value) const {
    const Drawing& drawing = scene_.drawing();
    if (drawing.countname.empty() && scene_.data().metrics[0].period == 0) return quantity(value);
    std::string text = with_commas(value / scene_.period() * drawing.factor);
    return text.append(" ").append(drawing.countname.empty() ? std::string_view("samples") : drawing.countname);
}

std::string Captions::measure(const Box& box) const {
    const bool is_root = box.node == CallTree::root;
    const bool is_diff = scene_.data().comparison.has_value();
    const double whole = is_diff ? scene_.tree().total(CallTree::root) : layout_.span;
    const double value = is_root ? whole : is_diff ? scene_.tree().total(box.node) : box.sums.width;
    std::string text = box.sums.hits == 0 && scene_.drawing().countname.empty() ? quantity(value) : count(value);
    if (is_root) return text + ", 100%";
    const long long hundredths = whole > 0 ? std::llrint(10'000 * value / whole) : 0;
    fmt::format_to(std::back_inserter(text), ", {}.{:02}%", hundredths / 100, hundredths % 100);
    return text;
}

std::vector<std::string> Captions::details(const Box& box) const {
    const Data& data = scene_.data();
    const Metric& metric = data.metrics[0];
    std::vector<std::string> lines;
    if (!data.comparison) {
        std::string line;
        const auto add = [&](const std::string& part) { line.append(line.empty() ? "" : ", ").append(part); };
        if (metric.period > 0 && box.sums.hits > 0) add(quantity(box.sums.width) + " in all");
        if (metric.period == 0 && metric.name != "samples" && box.sums.hits > 0 && box.sums.hits != box.sums.width) {
            add(counted(box.sums.hits, "sample"));
        }
        if (box.self > 0 && !scene_.drawing().reverse)
            add((box.self == box.sums.width ? "all" : quantity(box.self)) + " in itself");
        if (!line.empty()) lines.push_back(std::move(line));
    }
    if (std::string line = coloring_.explain(box); !line.empty()) lines.push_back(std::move(line));

    const FrameId frame = scene_.tree()[box.node].frame;
    if (const std::string_view line = explain_marker(data.name_of(frame)); !line.empty()) lines.emplace_back(line);
    const Hidden hidden = scene_.hidden_at(box.node);
    if (hidden.repeats > 0 && data.name_of(frame).starts_with('[')) {
        lines.push_back(
            fmt::format("Up to {} without names are collapsed into this box.", counted(hidden.repeats + 1, "frame")));
    } else if (hidden.repeats > 0) {
        lines.push_back(
            fmt::format("Recursive: up to {} are collapsed into this box.", counted(hidden.repeats + 1, "level")));
    }
    if (hidden.plumbing > 0) {
        lines.push_back(fmt::format("Called through {} of plumbing, folded away.", counted(hidden.plumbing, "frame")));
    }
    return lines;
}

std::string Captions::summary() const {
    const Box& root = layout_.boxes[0];
    if (scene_.data().comparison) return coloring_.explain(root);
    const Metric& metric = scene_.data().metrics[0];
    std::string text = quantity(root.sums.width);
    if (metric.unit == "nanoseconds" && metric.name == "cpu") text += " of CPU time";
    // The first entry stands for no thread.
    if (metric.unit == "nanoseconds" && metric.name == "wall")
        text += scene_.data().threads.size() > 2 ? " of wall time, over all threads" : " of wall time";
    if (const auto iterations = static_cast<double>(scene_.data().iterations); iterations > 0)
        text += " in " + counted(iterations, "iteration") + ", " + quantity(root.sums.width / iterations) + " each";
    if (scene_.data().ratio) text += ", " + coloring_.explain(root);
    return text;
}

std::string Captions::why_empty() const {
    const Data& data = scene_.original();
    if (!data.samples.empty()) return "Nothing to draw: no sample has a weight above zero.";
    if (data.trust && data.trust->rate > 0 && data.trust->samples == 0)
        return "No samples were taken. Run for longer, or raise the rate.";
    return data.trust ? "No samples are left after filtering."
                      : "No samples: the input has none, or the filters left none.";
}

std::vector<std::string> Captions::footnotes() const {
    const Data& data = scene_.original();
    std::vector<std::string> notes;
    if (data.comparison && !data.comparison->trust_before.empty())
        notes.push_back("Before: " + data.comparison->trust_before);
    if (data.trust) notes.push_back((data.comparison ? "After: " : "") + trust_line(data));

    std::vector<std::string> remarks;
    if (data.comparison) remarks.emplace_back("Width is before plus after, so code that is gone has a box too.");
    if (scene_.is_chart()) remarks.emplace_back("Samples are in their order, from left to right.");
    if (scene_.drawing().reverse) remarks.emplace_back("Stacks are reversed: each starts at its innermost function.");
    if (const auto [plumbing, repeats] = scene_.hidden_anywhere(); plumbing > 0 || repeats > 0) {
        const std::string_view what = plumbing == 0 ? "Recursion is collapsed"
                                      : repeats == 0
                                          ? "Start-up and call plumbing is folded"
                                          : "Start-up and call plumbing is folded, and recursion is collapsed";
        remarks.push_back(fmt::format("{} (--all-frames shows all).", what));
    }
    if (layout_.omitted > 0) {
        remarks.push_back(fmt::format("For {} of the total, the last box is too narrow to draw (--minwidth).",
                                      share_text(layout_.omitted / layout_.span)));
    }
    if (scene_.negative_samples() > 0) {
        remarks.push_back(fmt::format("Left out: {} with a negative weight.",
                                      counted(static_cast<double>(scene_.negative_samples()), "sample")));
    }
    if (!remarks.empty()) notes.push_back(fmt::format("{}", fmt::join(remarks, " ")));
    return notes;
}

}  // namespace wick::render::svg
