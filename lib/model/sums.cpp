#include "model/sums.hpp"

#include <algorithm>

#include "model/units.hpp"

namespace wick::model {

double total_of(const Data& data, std::size_t metric) {
    double total = 0;
    for (std::size_t i = 0; i < data.samples.size(); ++i) total += data.value(i, metric);
    return total;
}

bool is_traced(const Data& data) {
    return data.timed && !data.trust && nanoseconds_in(data.metrics.front().unit) > 0 &&
           std::ranges::none_of(data.samples, &Sample::hits);
}

std::vector<bool> outermost(const Data& data, std::span<const std::uint32_t> keys) {
    // Numbered depth first, a stack and all that it calls take the places from `place` up to `place + size`.
    const std::size_t count = data.stacks.size();
    std::vector<std::uint32_t> size(count, 1);
    for (std::size_t stack = count; --stack > empty_stack;) size[data.stacks[stack].callers] += size[stack];
    std::vector<std::uint32_t> next_place(count, 1);
    std::vector<StackId> stack_at(count, empty_stack);
    for (StackId stack = 1; stack < count; ++stack) {
        std::uint32_t& place = next_place[data.stacks[stack].callers];
        stack_at[place] = stack;
        next_place[stack] = place + 1;
        place += size[stack];
    }

    std::vector<bool> first(count);
    std::vector<std::uint32_t> covered_until(std::size_t{*std::ranges::max_element(keys)} + 1);
    for (std::uint32_t place = 0; place < count; ++place) {
        const StackId stack = stack_at[place];
        if (place < covered_until[keys[stack]]) continue;
        covered_until[keys[stack]] = place + size[stack];
        first[stack] = true;
    }
    return first;
}

std::vector<StringId> stack_names(const Data& data) {
    std::vector<StringId> names(data.stacks.size());
    std::ranges::transform(data.stacks, names.begin(),
                           [&](const Stack& stack) { return data.function_of(stack.frame).name; });
    return names;
}

}  // namespace wick::model
