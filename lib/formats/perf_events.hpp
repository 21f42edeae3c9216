// The events of a `perf script` text. Which ones it holds is known only at its end.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/remarks.hpp"
#include "model/data.hpp"

namespace wick::formats {

class PerfEvents {
public:
    // `perf script --header` gives each event's period there, which older versions leave out of the samples.
    void read_comment(std::string_view line);

    // Notes the event of the next sample, and returns its weight.
    double add_sample(std::string_view event, std::optional<std::uint64_t> period);

    // Gives `data`, which has one value for each of those samples, a metric for each event.
    void apply_to(model::Data& data, Remarks& remarks) const;

private:
    struct Spelling {
        std::string text;
        bool has_period;
        std::uint64_t fixed_period;  // From the comments, for samples that have none.
        std::uint8_t metric;
    };

    const Spelling& spelling_of(std::string_view event, bool has_period);

    std::map<std::string, std::uint64_t, std::less<>> fixed_periods_;
    std::vector<Spelling> spellings_;
    std::vector<model::Metric> metrics_;
    std::vector<std::uint8_t> metric_of_sample_;
};

}  // namespace wick::formats
