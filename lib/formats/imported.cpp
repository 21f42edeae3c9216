#include "formats/imported.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <wick/error.hpp>

#include "formats/limits.hpp"
#include "formats/strings.hpp"
#include "model/ratio.hpp"
#include "model/text.hpp"

namespace wick::formats {

using namespace model;

Owner owner_by_name(std::string_view name) {
    if (name.ends_with("_[k]")) return Owner::system;
    if (name == unsampled_marker || name == incomplete_marker || name == cut_marker) return Owner::marker;
    return Owner::unknown;
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string name_by_module(std::string_view module) {
    return module.empty() ? std::string(unknown_name) : fmt::format("[{}]", file_name(module));
}

void lead_with(Data& data, std::size_t index) {
    if (const std::optional<Ratio> cpi = find_cpi(data.metrics)) index = cpi->numerator;
    const auto lead = [index](auto row) { std::rotate(row, row + index, row + index + 1); };
    lead(data.metrics.data());
    for (std::size_t row = 0; row < data.values.size(); row += data.metrics.size()) lead(&data.values[row]);
    data.ratio = find_cpi(data.metrics);
}

std::uint64_t hits_of_count(double count) {
    return count == std::floor(count) ? static_cast<std::uint64_t>(std::min(std::abs(count), 0x1p53)) : 0;
}

void check_stack(const Data& data, std::size_t depth) {
    if (depth > limits::stack_depth) {
        throw Error(
            fmt::format("it has a stack of more than {} frames, which is the limit", with_commas(limits::stack_depth)));
    }
    if (data.stacks.size() > limits::stacks) {
        throw Error(fmt::format("it has more than {} call paths, which is the limit", with_commas(limits::stacks)));
    }
}

void check_metrics(std::size_t count) {
    if (count > limits::metrics) {
        throw Error(fmt::format("it has more than {} kinds of value, which is the limit", limits::metrics));
    }
}

void refuse_foreign(std::string_view sign) {
    throw Error(fmt::format("it is not folded text, perf script text, pprof, speedscope or stackprof JSON: {}", sign));
}

}  // namespace wick::formats
