// Checks of the files that a benchmark has left.
#pragma once

#include <map>

#include "sampler/measuring.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"

namespace wick::test {

// By the file's name, without its checksum and extension.
inline std::map<std::string, Recording> saved_in(const Scratch& folder) {
    std::map<std::string, Recording> saved;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder.path())) {
        if (file.extension() != ".gz") continue;
        const std::string name = file.stem().stem();
        saved[name.substr(0, name.rfind('-'))] = read(file).recording;
    }
    return saved;
}

inline void check_timed(const Recording& recording, const std::string& function, double seconds_each) {
    CAPTURE(function, recording.trust_line());
    const auto iterations = static_cast<double>(recording.iterations());
    REQUIRE(iterations > 0);
    CHECK(under(recording, "set_up") == 0);
    CHECK(under(recording, function) >= 0.95 * recording.total());
    const double samples = seconds_each * iterations * (has_perf_events() ? recording.trust()->rate : tick_rate());
    CHECK(recording.total() / 1e9 / iterations ==
          Approx(seconds_each).margin(seconds_each * deviations / std::sqrt(samples)));
}

}  // namespace wick::test
