#include <algorithm>

#include "formats/scan.hpp"
#include "formats/strings.hpp"
#include "formats/text_output.hpp"
#include "formats/tree_walk.hpp"
#include "formats/writers.hpp"
#include "model/diff.hpp"
#include "model/text.hpp"

namespace wick::formats {
namespace {

using namespace model;

std::string cell(std::string_view text) {
    if (text.empty()) text = unknown_name;
    std::string cell = "\"";
    // A spreadsheet would run the first as a formula, and Grafana takes `null` for no value.
    if (std::string_view("=+-@").find(text.front()) != std::string_view::npos || text == "null") cell += '\'';
    for (const char byte : valid_utf8(text)) {
        if (byte == '"') cell += '"';
        cell += is_control(byte) ? ' ' : byte;
    }
    return cell + '"';
}

}  // namespace

void write_csv(const Data& data, std::ostream& stream) {
    const bool diff = data.comparison.has_value();
    refuse_negative_values(data, "Grafana's nested set");
    const CallTree tree(data);
    const std::size_t left = diff ? before_metric : 0;

    TextOutput out(stream);
    const auto write_row = [&](NodeId node, std::string_view label) {
        out << tree[node].depth << "," << label << "," << tree.total(node, left) << "," << tree.self(node, left);
        if (diff) out << "," << tree.total(node, after_metric) << "," << tree.self(node, after_metric);
        out << "\n";
    };
    out << "level,label,value,self" << (diff ? ",valueRight,selfRight\n" : "\n");
    write_row(CallTree::root, data.trust ? cell("total (" + trust_line(data) + ")") : "total");

    std::vector<std::string> labels(data.strings.size());
    walk_tree(tree, [&](NodeId node) {
        if (tree.total(node) == 0 && tree.total(node, left) == 0) return false;
        const StringId name = data.function_of(tree[node].frame).name;
        if (labels[name].empty()) labels[name] = cell(data.strings[name]);
        write_row(node, labels[name]);
        return true;
    });
    out.flush();
}

}  // namespace wick::formats
