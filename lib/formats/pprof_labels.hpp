// The labels of a pprof sample, as a thread, a state and a context.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <vector>

#include "model/builder.hpp"

namespace wick::formats {

class PprofLabels {
public:
    struct Label {
        model::StringId key = model::no_string, text = model::no_string, unit = model::no_string;
        std::int64_t number = 0;

        auto operator<=>(const Label&) const = default;
    };

    explicit PprofLabels(model::Builder& builder) : builder_(builder) {}

    void clear() { labels_.clear(); }
    void add(const Label& label) { labels_.push_back(label); }

    // A sample that has the labels since `clear`, and nothing else.
    model::Sample to_sample();

private:
    model::Sample convert();

    model::Builder& builder_;
    std::vector<Label> labels_;
    std::map<std::vector<Label>, model::Sample> known_;
};

}  // namespace wick::formats
