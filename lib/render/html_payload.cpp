#include "render/html_payload.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "model/ratio.hpp"
#include "model/rewrite.hpp"
#include "model/sums.hpp"
#include "model/text.hpp"
#include "render/colors.hpp"
#include "render/drawing.hpp"
#include "render/escape.hpp"
#include "render/html_functions.hpp"
#include "render/html_packing.hpp"
#include "render/html_samples.hpp"
#include "render/html_trees.hpp"
#include "render/labels.hpp"
#include "render/plumbing.hpp"

namespace wick::render {
namespace {

using namespace model;

Json key(std::string_view name, Color color) { return {{"name", plain_text(name)}, {"color", color.css()}}; }

Json legend(const Legend& keys) {
    Json entries = Json::array();
    for (const auto& [name, color] : keys) entries.push_back(key(name, color));
    return entries;
}

template <class ColorAt>
Json color_scale(const ColorAt& color_at) {
    constexpr int steps = 32;
    Json colors;
    for (int step = 0; step <= steps; ++step) colors.push_back(color_at(static_cast<double>(step) / steps).css());
    return colors;
}

class Payload {
public:
    Payload(const Data& data, const Drawing& drawing)
        : data_(data), drawing_(drawing), forest_(viewer_trees(data)), tables_(forest_.tables) {}

    // `remark` goes under the line of trust.
    std::string json(const std::string& remark = {}) && {
        add_heading();
        if (!remark.empty()) head_["trust"].push_back(remark);
        add_metrics();
        add_colors();
        add_names();
        add_functions();
        add_trees();
        head_.update(sample_fields(data_, forest_.stack_numbers));
        head_["texts"] = packed_bytes(texts_.dump());
        return head_.dump();
    }

private:
    void add_heading() {
        head_["title"] =
            plain_text(drawing_.title.empty() && data_.title.empty() ? "Profile" : heading(data_, drawing_));
        head_["subtitle"] = plain_text(drawing_.subtitle);
        head_["notes"] = plain_text(drawing_.notes);
        head_["fileName"] = data_.name.empty() ? "profile" : plain_text(data_.name);
        head_["diff"] = data_.comparison.has_value();
        head_["timed"] = data_.timed;
        head_["imported"] = !data_.trust;
        head_["traced"] = is_traced(data_);
        head_["duration"] = data_.duration;

        const auto line = [](std::string_view side, const std::string& trust) {
            constexpr std::string_view none = "Imported: the profile does not say what its sampler missed.";
            return std::string(side) + plain_text(trust.empty() ? none : trust);
        };
        if (data_.comparison) head_["trust"].push_back(line("Before: ", data_.comparison->trust_before));
        head_["trust"].push_back(line(data_.comparison ? "After: " : "", trust_line(data_)));

        const bool waits =
            (data_.trust && data_.trust->clock == Clock::wall) ||
            std::ranges::any_of(data_.samples, [](const Sample& s) { return s.state != State::running; });
        const bool has_tidy = std::ranges::count(forest_.choices, "tidy", &ViewerTrees::Choice::frames) > 0;
        Json& defaults = head_["defaults"];
        defaults["view"] = drawing_.flamechart && !data_.comparison ? "time" : "flame";
        defaults["shape"] = drawing_.inverted ? "icicle" : "flame";
        defaults["direction"] = drawing_.reverse ? "up" : "down";
        defaults["frames"] = has_tidy && !drawing_.all_frames ? "tidy" : "all";
        defaults["recursion"] = drawing_.all_frames || !knows_owners(data_) ? "expand" : "collapse";
        defaults["color"] = waits && drawing_.colors.empty() ? "state" : "owner";
        if (data_.ratio) defaults["color"] = "ratio";
        if (data_.comparison) defaults["color"] = defaults["measure"] = defaults["sort"] = "change";
    }

    void add_metrics() {
        for (const Metric& metric : data_.metrics) {
            const bool is_renamed = !drawing_.countname.empty() && metric.unit == "count";
            Json entry{{"name", plain_text(is_renamed ? drawing_.countname : metric.name)},
                       {"unit", plain_text(metric.unit)},
                       {"period", metric.period},
                       {"factor", drawing_.factor}};
            if (data_.comparison) entry["factor"] = 1 / basis_divisor(data_, total_of(data_));
            if (data_.comparison && data_.comparison->basis == Basis::share) entry["asShare"] = true;
            head_["metrics"].push_back(std::move(entry));
        }
        if (!data_.ratio) return;
        const RatioScale scale(data_);
        head_["ratio"] = {{"name", plain_text(scale.name())},
                          {"numerator", data_.ratio->numerator},
                          {"denominator", data_.ratio->denominator},
                          {"low", scale.low()},
                          {"high", scale.high()},
                          {"factor", scale.factor()},
                          {"enoughHits", RatioScale::enough_hits}};
    }

    void add_colors() {
        for (const Owner owner : {Owner::unknown, Owner::user, Owner::library, Owner::system, Owner::marker}) {
            head_["keys"]["owners"].push_back(key(owner_name(owner), owner_color(owner)));
        }
        for (const State state : {State::running, State::runnable, State::lock, State::io, State::sleep}) {
            head_["keys"]["states"].push_back(key(state_name(state), state_color(state)));
        }
        head_["scales"] = {
            {"unsure", unsure_color.css()},
            {"ratio", color_scale(ratio_color)},
            {"diff", color_scale([&](double at) { return change_color(2 * at - 1); })},
            {"value", color_scale([](double at) { return blend(Color(0xf6f1e4), Color(0xf5812f), at); })}};
    }

    [[nodiscard]] Color change_color(double change) const { return diff_color(drawing_.negate ? -change : change); }

    void add_names() {
        for (const Function& function : tables_.functions) names_.push_back(function.name);
        std::ranges::sort(names_, {}, [&](StringId name) -> const std::string& { return tables_.strings[name]; });
        names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
        name_numbers_.resize(tables_.strings.size());
        for (std::size_t number = 0; number < names_.size(); ++number) {
            const std::string name = number == 0 ? "all" : plain_text(tables_.strings[names_[number]]);
            name_numbers_[names_[number]] = number;
            head_["names"].push_back(name);
            texts_["labels"].push_back(label_forms(name));
        }
    }

    void add_functions() {
        std::vector<double> areas(tables_.functions.size());
        std::vector<double> weights(tables_.stacks.size());
        for (std::size_t i = 0; i < data_.samples.size(); ++i) {
            weights[forest_.trees.front().sites[forest_.stack_numbers[i]]] += data_.value(i);
        }
        for (std::size_t stack = weights.size(); --stack > empty_stack;) {
            weights[tables_.stacks[stack].callers] += weights[stack];
            areas[tables_.frames[tables_.stacks[stack].frame].function] += weights[stack];
        }
        const Packages packages = packages_of(tables_, areas);
        const FunctionColors colors = function_colors(tables_, drawing_);
        head_["keys"]["packages"] = legend(packages.keys);
        head_["keys"]["code"] = legend(colors.keys);
        head_["byName"] = colors.by_name;

        for (std::size_t id = 0; id < tables_.functions.size(); ++id) {
            const Function& function = tables_.functions[id];
            Json entry{{"name", name_numbers_[function.name]},
                       {"owner", id == 0 ? Owner::marker : function.owner},
                       {"package", packages.of_function[id]},
                       {"color", colors.of_function[id].css()}};
            for (const auto& [field, text] :
                 {std::pair("fullName", function.full_name), {"file", function.file}, {"module", function.module}}) {
                if (text != no_string) entry[field] = plain_text(tables_.strings[text]);
            }
            if (function.line != 0) entry["line"] = function.line;
            texts_["functions"].push_back(std::move(entry));
        }
        head_["frames"] = {{"function", column_of(tables_.frames, &Frame::function)},
                           {"line", column_of(tables_.frames, &Frame::line)},
                           {"inlined", column_of(tables_.frames, &Frame::inlined)}};

        Json& sources = texts_["sources"] = Json::object();
        if (!drawing_.embed_source) return;
        for (const auto& [file, lines] : source_lines(tables_)) {
            for (const auto& [number, text] : lines)
                sources[plain_text(file)][std::to_string(number)] = plain_text(text);
        }
    }

    void add_trees() {
        const bool has_lines = std::ranges::any_of(tables_.frames, &Frame::line);
        if (has_lines) {
            const auto back = [next = StackId{0}](const Stack& stack) mutable { return next++ - stack.callers; };
            head_["sites"] = {{"back", column_of(tables_.stacks, back)},
                              {"frame", column_of(tables_.stacks, &Stack::frame)}};
        }
        texts_["changes"] = Json::array();
        for (const ViewerTree& tree : forest_.trees) {
            Json entry{{"depth", column_of(tree.depths)},
                       {"frame", column_of(tree.frames)},
                       {"nodeOfStack", column_of(tree.nodes)}};
            if (has_lines) entry["siteOfStack"] = column_of(tree.sites);
            if (data_.comparison) {
                const auto number = [&](const Change& change) {
                    return change_number(change, tree.box_changes.front());
                };
                // A name that came with a later tree is not in this one.
                const auto of_name = [&](StringId name) {
                    return number(name < tree.function_changes.size() ? tree.function_changes[name] : Change{});
                };
                entry["changes"] = {{"ofNode", column_of(tree.box_changes, number)},
                                    {"ofName", column_of(names_, of_name)}};
            }
            head_["trees"].push_back(std::move(entry));
        }
        for (const auto& [frames, expanded, collapsed] : forest_.choices) {
            head_["treeOf"][std::string(frames)] = {{"expand", expanded}, {"collapse", collapsed}};
        }
    }

    // Most boxes have a few samples on each side, so they share few changes between them.
    std::size_t change_number(const Change& change, const Change& total) {
        const auto [place, is_new] =
            changes_.try_emplace({change.before, change.after, change.verdict}, changes_.size());
        if (!is_new) return place->second;
        const double divisor = basis_divisor(data_, total.after);
        texts_["changes"].push_back({{"before", plain_text(figure_text(data_, change.before / divisor))},
                                     {"after", plain_text(figure_text(data_, change.after / divisor))},
                                     {"delta", plain_text(delta_text(data_, change.delta() / divisor))},
                                     {"relative", relative_text(change.before, change.after)},
                                     {"description", plain_text(describe(data_, change, total))},
                                     {"noise", change.verdict == Verdict::noise},
                                     {"color", change_color(change.strength()).css()}});
        return place->second;
    }

    const Data& data_;
    const Drawing& drawing_;
    ViewerTrees forest_;
    const Data& tables_;
    std::vector<StringId> names_;
    std::vector<std::size_t> name_numbers_;
    std::map<std::tuple<double, double, Verdict>, std::size_t> changes_;
    Json head_;
    Json texts_;
};

}  // namespace

std::string viewer_payload(const Data& data, const Drawing& drawing) {
    const auto has_width = [&](std::size_t sample) {
        return std::ranges::none_of(data.values_of(sample), [](double value) { return value < 0; });
    };
    if (data.values.empty() || std::ranges::min(data.values) >= 0) return Payload(data, drawing).json();
    const Data rest = rewritten(data, {.keep_sample = has_width});
    const auto left_out = static_cast<double>(data.samples.size() - rest.samples.size());
    return Payload(rest, drawing).json("Samples left out for a negative weight: " + with_commas(left_out));
}

}  // namespace wick::render
