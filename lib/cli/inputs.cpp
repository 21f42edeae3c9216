#include "inputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <set>

#include <wick/error.hpp>
#include <wick/read.hpp>

#include "console.hpp"
#include "progress.hpp"

namespace wick::cli {
namespace {

Reading read_input(const std::string& file) {
    const bool is_standard = file == "-";
    if (is_standard && isatty(STDIN_FILENO) != 0) throw Error("name a profile to read, or pipe one in");
    const Progress progress("reading " + (is_standard ? "standard input" : file));
    return is_standard ? read(std::cin) : read(file);
}

// "; its threads are a, b", to show what could have been meant.
template <class Row>
std::string offer(const std::string& kind, const std::vector<Row>& rows) {
    constexpr std::size_t most = 10;
    std::set<std::string> seen{""};
    std::string list;
    for (const Row& row : rows) {
        if (!seen.insert(row.name).second) continue;
        if (seen.size() <= most + 1) list += (list.empty() ? "" : ", ") + row.name;
    }
    if (seen.size() > most + 1) list += " and more";
    return list.empty() ? "; it names no " + kind : "; its " + kind + " are " + list;
}

// Passes a message to `on_no_match` if `recording` has samples and `filter` matches none of them.
template <class Handler>
Recording apply_filter(const Recording& recording, const Filter& filter, const Handler& on_no_match) {
    Recording result = with_progress("filtering", [&] { return recording.filtered(filter); });
    if (!result.empty() || recording.empty()) return result;
    std::string message = "no sample of the profile passes the filters";
    if (!filter.threads.empty()) message += offer("threads", recording.threads());
    if (!filter.steps.empty()) message += offer("steps", recording.steps());
    if ((filter.off_cpu || !filter.states.empty()) && recording.metrics().front() != "wall") {
        message += "; only a profile on the wall clock has waiting threads";
    }
    on_no_match(message);
    return result;
}

}  // namespace

Recording load_profiles(const std::vector<std::string>& files) {
    if (files.empty()) return load_profiles({"-"});
    if (std::ranges::count(files, "-") > 1) throw Error("standard input can be read only once");
    std::vector<Recording> parts;
    for (const std::string& file : files) {
        const Reading reading = read_input(file);
        std::ranges::for_each(reading.warnings, report);
        parts.push_back(reading.recording);
    }
    if (std::ranges::all_of(parts, [](const Recording& part) { return part.empty() && !part.trust(); })) {
        if (files.size() > 1) throw Error("none of the " + std::to_string(files.size()) + " inputs has samples");
        throw Error((files.front() == "-" ? "standard input" : files.front()) + " has no samples");
    }
    return parts.size() == 1 ? parts.front() : with_progress("merging", [&] { return merge(parts); });
}

Recording filter_with_warning(const Recording& recording, const Filter& filter) {
    return apply_filter(recording, filter, report);
}

Recording filter_for_output(const Recording& recording, const Filter& filter) {
    return apply_filter(recording, filter,
                        [](const std::string& message) { throw Error("no output is written: " + message); });
}

}  // namespace wick::cli
