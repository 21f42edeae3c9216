#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ostream>

#include <wick/error.hpp>
#include <wick/pprof.hpp>
#include <wick/recording.hpp>

#include "api/file_access.hpp"
#include "api/output_path.hpp"
#include "formats/writers.hpp"
#include "os/files.hpp"
#include "render/html.hpp"
#include "render/svg.hpp"

namespace wick {
namespace {

namespace fs = std::filesystem;
using std::chrono::system_clock;

struct Spelling {
    Format format;
    std::string_view name;
    std::string_view extension;
};

constexpr std::array<Spelling, 6> spellings{{{Format::svg, "svg", ".svg"},
                                             {Format::html, "html", ".html"},
                                             {Format::folded, "folded", ".folded"},
                                             {Format::speedscope, "speedscope", ".speedscope.json"},
                                             {Format::pprof, "pprof", ".pb.gz"},
                                             {Format::csv, "csv", ".csv"}}};

std::string list_of(std::string_view Spelling::* part) {
    std::string list(spellings.front().*part);
    for (const Spelling& spelling : std::span(spellings).subspan(1)) {
        list += fmt::format("{} {}", &spelling == &spellings.back() ? " or" : ",", spelling.*part);
    }
    return list;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return lower;
}

void write_as(const model::Data& data, Format format, const Drawing& drawing, std::ostream& out) {
    switch (format) {
        case Format::folded:
            return formats::write_folded(data, out);
        case Format::speedscope:
            return formats::write_speedscope(data, out);
        case Format::svg:
            return render::write_svg(data, drawing, out);
        case Format::html:
            return render::write_html(data, drawing, out);
        case Format::pprof:
            return formats::write_pprof(data, out);
        case Format::csv:
            return formats::write_csv(data, out);
    }
    throw Error(fmt::format("{} is not a wick::Format", static_cast<int>(format)));
}

}  // namespace

Format format_of(const fs::path& path) {
    const std::string name = lower_case(path.filename().native());
    for (const Spelling& spelling : spellings) {
        if (name.ends_with(spelling.extension)) return spelling.format;
    }
    throw Error(fmt::format("cannot tell the format of {}: end its name with {}", path.string(),
                            list_of(&Spelling::extension)));
}

Format format_named(std::string_view name) {
    const auto* spelling = std::ranges::find(spellings, lower_case(name), &Spelling::name);
    if (spelling != spellings.end()) return spelling->format;
    throw Error(fmt::format("unknown format '{}': use {}", name, list_of(&Spelling::name)));
}

void check_output(const fs::path& path, std::string_view name) { check_output(path, format_of(path), name); }

void check_output(const fs::path& path, Format /*format*/, std::string_view name) {
    api::check_file(api::expand_path(path, name, getpid(), system_clock::now()));
}

fs::path Recording::save(const fs::path& path, const Drawing& drawing) const {
    return save(path, format_of(path), drawing);
}

fs::path Recording::save(const fs::path& path, Format format, const Drawing& drawing) const {
    const system_clock::time_point start{std::chrono::nanoseconds(data_->start_time)};
    fs::path file = api::expand_path(path, data_->name, getpid(), data_->start_time != 0 ? start : system_clock::now());
    api::write_file(file, [&](std::ostream& out) { write_as(*data_, format, drawing, out); });
    return file;
}

fs::path Recording::rescue() const { return save(api::as_pattern(os::make_temporary_folder()) / "%n.pb.gz"); }

void Recording::write(std::ostream& out, Format format, const Drawing& drawing) const {
    try {
        write_as(*data_, format, drawing, out);
        if (out.flush()) return;
    } catch (const std::ios::failure&) {  // NOLINT(bugprone-empty-catch): reported below, as a silent failure is.
    }
    throw Error("cannot write the profile: the stream failed");
}

std::vector<PprofBody> pprof_bodies(const Recording& recording, const PprofLimits& limits) {
    return formats::plain_pprof(recording.data(), limits);
}

}  // namespace wick
