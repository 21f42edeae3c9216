#include <wick/benchmark_files.hpp>

#include <wick/error.hpp>

#include "api/output_path.hpp"
#include "model/data.hpp"
#include "scope/open_profile.hpp"

namespace wick {

Options benchmark_options() {
    Options options = options_from_environment();
    if (!setting("WICK_RATE")) options.rate = 999;
    return options;
}

Recording as_benchmark(const Recording& recording, const std::string& name, std::uint64_t iterations) {
    model::Data data = recording.data();
    data.title = data.name = name;
    data.iterations = iterations;
    return Recording(std::move(data));
}

BenchmarkFiles::BenchmarkFiles(const std::string& option, std::vector<std::filesystem::path> patterns, Drawing drawing)
    : patterns_(std::move(patterns)), drawing_(std::move(drawing)) {
    for (std::filesystem::path& pattern : patterns_) {
        if (api::expand_path(pattern, "a", 0, {}) == api::expand_path(pattern, "b", 0, {})) {
            throw Error(option + " needs %n for each profile's name, as in %n.svg, not '" + pattern.string() + "'");
        }
        pattern = scope::Output::checked(pattern, drawing_, {}).path;
    }
}

bool BenchmarkFiles::save(const Recording& recording, const std::string& name, std::uint64_t iterations) {
    std::string distinct = name;
    if (const int use = ++uses_[name]; use > 1) distinct += " #" + std::to_string(use);
    const Recording named = as_benchmark(recording, distinct, iterations);
    bool saved = true;
    for (const std::filesystem::path& pattern : patterns_) saved &= scope::save_or_rescue(named, {pattern, drawing_});
    return saved;
}

}  // namespace wick
