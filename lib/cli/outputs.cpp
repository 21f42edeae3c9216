#include "outputs.hpp"

#include <unistd.h>

#include <algorithm>

#include <wick/error.hpp>

#include "console.hpp"
#include "progress.hpp"

namespace wick::cli {
namespace {

constexpr const char* standard_output = "/dev/stdout";

bool is_standard(const std::string& file) { return file == "-" || file == standard_output; }

}  // namespace

Format Outputs::format_for(const std::string& file) const {
    if (is_standard(file)) return format.value_or(Format::folded);
    if (format && files.size() == 1) return *format;
    try {
        return format_of(file);
    } catch (const Error& error) {
        if (!format) throw Error(std::string(error.what()) + ", or give --format");
        return *format;
    }
}

bool Outputs::has_standard_output() const { return std::ranges::any_of(files, is_standard); }

void Outputs::check(std::string_view name) const {
    drawing.check();
    if (std::ranges::count_if(files, is_standard) > 1) throw Error("standard output can be written only once");
    for (const std::string& file : files) {
        if (!is_standard(file)) {
            check_output(file, format_for(file), name);
        } else if (format == Format::pprof && isatty(STDOUT_FILENO) != 0) {
            throw Error("pprof is binary, and standard output is a terminal: give -o FILE.pb.gz");
        }
    }
}

std::vector<std::filesystem::path> Outputs::write(const Recording& recording) const {
    std::vector<std::filesystem::path> written;
    std::string failures;
    for (const std::string& file : files) {
        try {
            std::optional<Progress> progress;
            if (!is_standard(file) || isatty(STDOUT_FILENO) == 0) {
                progress.emplace("writing " + (is_standard(file) ? "standard output" : file));
            }
            if (is_standard(file)) {
                to_standard_output([&] { recording.save(standard_output, format_for(file), drawing); });
            } else {
                written.push_back(recording.save(file, format_for(file), drawing));
            }
        } catch (const Error& error) {
            failures += (failures.empty() ? "" : "; ") + std::string(error.what());
        }
    }
    if (!failures.empty()) throw Error(failures);
    return written;
}

}  // namespace wick::cli
