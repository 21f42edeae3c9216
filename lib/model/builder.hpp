// Fills a `Data`, so that equal entries get equal indexes.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "model/data.hpp"

namespace wick::model {

class Builder {
public:
    explicit Builder(std::vector<Metric> metrics);
    Builder(Builder&&) noexcept;
    Builder& operator=(Builder&&) noexcept;
    ~Builder();

    StringId string(std::string_view text);
    FunctionId function(const Function& function);
    FrameId frame(const Frame& frame);
    // The frame of a function that has a name and nothing else.
    FrameId named_frame(std::string_view name, Owner owner = Owner::unknown);
    StackId stack(StackId callers, FrameId frame);
    ThreadId thread(const Thread& thread);
    ContextId context(const Context& context);

    void add(const Sample& sample, std::span<const double> values);
    void add(const Sample& sample, double value) { add(sample, std::span(&value, 1)); }

    // For the fields that are not tables, and for reading.
    Data& data() { return data_; }

    // Sorts the samples by time, if they have one.
    Data finish() &&;

private:
    struct Indexes;
    Data data_;
    std::unique_ptr<Indexes> indexes_;
};

}  // namespace wick::model
