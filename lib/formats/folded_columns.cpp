#include "formats/folded_columns.hpp"

#include <fmt/format.h>
#include <tsl/robin_set.h>

#include "formats/folded.hpp"

namespace wick::formats {
namespace {

// Takes up to two counts off `line`, and returns how many.
int take_counts(std::string_view& line) {
    if (is_comment(line) || !take_count(line)) return 0;
    return ends_in_number(line) && take_count(line) ? 2 : 1;
}

std::string_view leaf_of(std::string_view stack) { return stack.substr(stack.rfind(';') + 1); }

}  // namespace

bool FoldedColumns::hold(std::string_view lines) {
    if (text_.size() > limits::whole_size) refuse_size(limits::whole_size);
    text_ += lines;
    while (!lines.empty()) {
        std::string_view line = content_of(take_line(lines));
        if (const int counts = take_counts(line); counts > 0) ++(counts == 2 ? doubles_ : singles_);
    }
    return can_be_diff() && (doubles_ > 0 || text_.size() < limits::mebibyte);
}

// A diff lists each stack once, and has more than one kind of leaf. Failing that, a tab marks it.
bool FoldedColumns::is_diff(Remarks& remarks) const {
    if (!can_be_diff() && doubles_ > 2 * singles_) {
        remarks.add("most of its lines end in two numbers, but not all, so the first is read as part of a name");
    }
    if (!can_be_diff() || doubles_ == 0) return false;

    tsl::robin_set<std::string_view> stacks, leaves;
    std::string_view example;
    for (std::string_view lines = text_; !lines.empty();) {
        const std::string_view line = content_of(take_line(lines));
        std::string_view stack = line;
        if (take_counts(stack) < 2) continue;
        if (line[stack.size()] == '\t') return true;
        stacks.insert(stack);
        if (leaves.size() < 2) leaves.insert(leaf_of(stack));
        example = leaf_of(line);
    }
    if (stacks.size() == doubles_ && leaves.size() > 1) return true;
    remarks.add(fmt::format(
        "its lines end in two numbers, and the first is read as part of a name, as in {}; if they are the counts of a "
        "diff, put a tab before the first",
        excerpt(example)));
    return false;
}

}  // namespace wick::formats
