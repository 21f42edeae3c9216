#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/folded.hpp"
#include "formats/strings.hpp"
#include "formats/text_output.hpp"
#include "formats/tree_walk.hpp"
#include "formats/writers.hpp"
#include "model/diff.hpp"
#include "model/text.hpp"

namespace wick::formats {
namespace {

using namespace model;

// The format has no escapes, so what would be read as its own syntax has to change.
std::string folded_name(std::string_view original) {
    std::string name = valid_utf8(original);
    std::ranges::replace_if(name, is_control, ' ');
    std::ranges::replace(name, ';', ':');
    name = std::string(trim(name));
    if (is_comment(name)) name.replace(1, 1, "_");
    if (ends_in_number(name)) name[name.rfind(' ')] = '_';
    return name.empty() ? std::string(unknown_name) : name;
}

// The reader takes the first counts of a diff for parts of names if all lines have the same leaf, or if two have the
// same stack, as they can where a name had to change.
bool needs_tab(const Data& data, const CallTree& tree, std::span<const std::string> names) {
    std::optional<StringId> leaf;
    bool leaves_differ = false;
    for (NodeId node = 0; node < tree.size(); ++node) {
        const StringId name = data.function_of(tree[node].frame).name;
        const bool has_line = tree.self(node, before_metric) != 0 || tree.self(node, after_metric) != 0;
        if (names[name] != data.strings[name] && (has_line || node != CallTree::root)) return true;
        if (has_line) leaves_differ |= std::exchange(leaf, name).value_or(name) != name;
    }
    return !leaves_differ;
}

}  // namespace

void write_folded(const Data& data, std::ostream& stream) {
    const bool diff = data.comparison.has_value();
    refuse_negative_values(data, "folded text");
    const CallTree tree(data);
    const double period = data.metrics[0].period > 0 ? data.metrics[0].period : 1;
    std::vector<std::string> names(data.strings.size());
    for (NodeId node = 0; node < tree.size(); ++node) {
        const StringId name = data.function_of(tree[node].frame).name;
        if (names[name].empty()) names[name] = folded_name(data.strings[name]);
    }
    const std::string_view separator = diff && needs_tab(data, tree, names) ? "\t" : " ";

    // A time range leaves fractions of wick's periods, and speedscope and Pyroscope accept only integer counts. Each
    // rounding error is carried to the next line, which keeps the total. A total below half a period rounds up to 1.
    const bool rounds_counts = data.trust && !diff && data.metrics[0].period > 0;
    const double total_count = tree.total(CallTree::root) / period;
    double carry = total_count < 0.5 ? 0.5 - total_count / 2 : 0;

    TextOutput out(stream);
    const auto write_line = [&](std::string_view stack, NodeId node) {
        const double before = diff ? tree.self(node, before_metric) : 0;
        double count = tree.self(node) / period;
        if (rounds_counts && count > 0) {
            carry += count;
            count = std::floor(carry + 0.5);
            carry -= count;
        }
        if (count == 0 && before == 0) return;
        out << stack << separator;
        if (diff) out << before / period << " ";
        out << count << "\n";
    };

    // Other tools take no comments, so the line of trust has room only where they would find nothing to read anyway.
    if (data.trust && !diff && tree.total(CallTree::root) == 0) out << "# " << folded_name(trust_line(data)) << "\n";

    write_line(unknown_name, CallTree::root);
    std::string path;
    std::vector<std::size_t> path_size_at_depth{0};
    walk_tree(tree, [&](NodeId node) {
        path_size_at_depth.resize(tree[node].depth);
        path.resize(path_size_at_depth.back());
        path += names[data.function_of(tree[node].frame).name];
        write_line(path, node);
        path += ';';
        path_size_at_depth.push_back(path.size());
        return true;
    });
    out.flush();
}

}  // namespace wick::formats
