// Reads and writes the bytes of steps and labels. Equal steps and labels give equal bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <wick/step_stack.hpp>

namespace wick::sampler {

using detail::EntryHeader;
using detail::EntryKind;
using detail::in_whole_words;

// What holds at the end of the bytes. It points into them.
struct ContextView {
    std::vector<std::string_view> steps;
    std::vector<std::pair<std::string_view, std::string_view>> labels;  // By key.

    ContextView() = default;
    // The bytes may come from another process: it stops where they make no sense.
    explicit ContextView(std::string_view bytes);

    [[nodiscard]] std::string bytes() const;
};

// Gives each context a number through `find` and `add`, and has `count` of them so far. Past `limit`, new ones lose
// their labels. Past twice that, they lose their steps as well, and count as one step. Sets `lost` in both cases.
template <class Find, class Add>
auto intern_context(std::string_view bytes, std::size_t count, std::size_t limit, bool& lost, Find find, Add add) {
    if (const auto found = find(bytes)) return *found;
    if (count < limit) return add(bytes);
    lost = true;
    ContextView plainer(bytes);
    plainer.labels.clear();
    if (const auto found = find(plainer.bytes())) return *found;
    if (count >= 2 * limit && !plainer.steps.empty()) plainer.steps = {"[too many steps]"};
    const std::string plainest = plainer.bytes();
    const auto found = find(plainest);
    return found ? *found : add(plainest);
}

constexpr std::string_view too_many_contexts_note = "there were too many different steps and labels to keep them all";

}  // namespace wick::sampler
