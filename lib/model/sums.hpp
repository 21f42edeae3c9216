// Inclusive sums by stack and by function name, in time that is linear in the number of stacks.
#pragma once

#include <vector>

#include "model/data.hpp"

namespace wick::model {

double total_of(const Data& data, std::size_t metric = 0);

// Whether nothing in it was sampled, as in speedscope's events: each value is a stretch that ends at its sample's time.
bool is_traced(const Data& data);

// For each stack, whether no caller has the same key as it has. `keys` has one for each stack. Summing over these
// stacks alone counts a sample once for each key, however deep its recursion.
std::vector<bool> outermost(const Data& data, std::span<const std::uint32_t> keys);

// The name of each stack's innermost function.
std::vector<StringId> stack_names(const Data& data);

// For each stack, the sum of `of_sample(index)` over the samples that pass through it.
template <class Sum, class OfSample>
std::vector<Sum> stack_totals(const Data& data, const OfSample& of_sample) {
    std::vector<Sum> totals(data.stacks.size());
    for (std::size_t i = 0; i < data.samples.size(); ++i) totals[data.samples[i].stack] += of_sample(i);
    for (std::size_t stack = totals.size(); --stack > empty_stack;) totals[data.stacks[stack].callers] += totals[stack];
    return totals;
}

// Those sums for each key below `key_count`. With `stack_names` as keys, they are for each function, and the entry at
// `no_string` is the sum over all samples.
template <class Sum>
std::vector<Sum> key_totals(const Data& data, std::span<const std::uint32_t> keys, std::size_t key_count,
                            const std::vector<Sum>& stack_totals) {
    const std::vector<bool> counts = outermost(data, keys);
    std::vector<Sum> totals(key_count);
    for (std::size_t stack = 0; stack < keys.size(); ++stack) {
        if (counts[stack]) totals[keys[stack]] += stack_totals[stack];
    }
    return totals;
}

}  // namespace wick::model
