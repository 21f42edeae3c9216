#include <algorithm>
#include <array>

#include <wick/error.hpp>

#include "formats/imported.hpp"
#include "formats/perf_detection.hpp"
#include "formats/readers.hpp"
#include "formats/scan.hpp"
#include "formats/speedscope.hpp"
#include "formats/stackprof.hpp"

namespace wick::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view white_space = " \t\r\n";

struct Foreign {
    std::string_view start;
    std::string_view sign;
};

// What people hand over by mistake.
constexpr std::array<Foreign, 13> foreign_files{{
    {"PERFILE2", "it is perf's own data; use the output of `perf script`"},
    {"\x04\x08", "it is a Ruby Marshal dump; use the output of `stackprof --json`"},
    {"\0\0\0\0\0\0\0\0\3\0\0\0"sv, "it is a gperftools profile; use the output of `pprof --collapsed`"},
    {"\177ELF", "it is a program or a library"},
    {"PK\3\4", "it is a zip archive; unpack it first"},
    {"\x28\xb5\x2f\xfd", "it is packed with zstd; unpack it first"},
    {"\3757zXZ", "it is packed with xz; unpack it first"},
    {"\x1f\x8b", "it is gzipped twice"},
    {"<?xml", "it is a picture or other XML"},
    {"<svg", "it is a picture"},
    {"<!DOCTYPE", "it is a web page"},
    {"<!doctype", "it is a web page"},
    {"level,label,value,self", "it is CSV for Grafana, which wick only writes"},
}};

constexpr std::string_view valgrind_cause = "it is the output of Valgrind's callgrind, cachegrind or massif";
constexpr std::string_view legacy_pprof_cause =
    "it is in one of pprof's legacy text formats; use the output of `pprof -proto`";

// Other profilers' text formats. Many of their lines end in a number, as folded text does.
constexpr auto foreign_texts = std::to_array<Foreign>({
    {"# callgrind format", valgrind_cause},
    {"version: 1", valgrind_cause},
    {"desc: ", valgrind_cause},
    {"--- contention", legacy_pprof_cause},
    {"--- mutex", legacy_pprof_cause},
    {"--- heapz", legacy_pprof_cause},
    {"--- threadz", legacy_pprof_cause},
    {"heap profile: ", legacy_pprof_cause},
    {"goroutine profile: ", legacy_pprof_cause},
    {"threadcreate profile: ", legacy_pprof_cause},
});

// heaptrack writes its version and its format's, then the executable (`x`) or the command line (`X`).
bool is_heaptrack(std::string_view text) {
    const std::string_view version_line = take_line(text);
    return version_line.starts_with("v ") &&
           version_line.find_first_not_of("0123456789abcdef \r", 1) == std::string_view::npos &&
           (text.starts_with("x ") || text.starts_with("X ")) &&
           take_line(text).find_first_not_of("0123456789. \r", 1) != std::string_view::npos;
}

void reject_foreign_text(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
    // None of these headers has the separator of folded frames.
    if (text.substr(0, text.find('\n')).find(';') != std::string_view::npos) return;
    for (const Foreign& foreign : foreign_texts) {
        if (text.starts_with(foreign.start)) refuse_foreign(foreign.sign);
    }
    if (is_heaptrack(text))
        refuse_foreign("it is heaptrack's data; use the output of `heaptrack_print --print-flamegraph`");
}

// Names such as `{lambda}` and `[unknown]` can start folded text.
bool is_json(std::string_view head) {
    std::string start;
    for (const char byte : head) {
        if (white_space.find(byte) == std::string_view::npos) start += byte;
        if (start.size() == 2) break;
    }
    return start == "{\"" || start == "{}" || start == "[{" || start == "{";
}

bool is_half_zeros(std::string_view head) {
    head = head.substr(0, 64);
    const auto are_alike = [](char a, char b) { return (a == 0) == (b == 0); };
    return head.size() > 3 && std::ranges::adjacent_find(head, are_alike) == head.end();
}

// Protobuf has no signature, but small numbers soon stand in it, and its first byte names a field of a profile.
bool is_pprof(std::string_view head) {
    constexpr std::string_view first_bytes = "\x0a\x12\x1a\x22\x2a\x32\x38\x40\x48\x50\x5a\x60\x68\x6a\x70\x78";
    const auto is_binary = [](char byte) {
        return is_control(byte) && white_space.find(byte) == std::string_view::npos;
    };
    return head.find_first_of(first_bytes) == 0 && std::ranges::any_of(head.substr(0, 32), is_binary);
}

model::Data read_by_content(Input& input, Remarks& remarks) {
    const std::string_view head = input.head();
    for (const Foreign& foreign : foreign_files) {
        if (head.starts_with(foreign.start)) refuse_foreign(foreign.sign);
    }
    if (is_half_zeros(head)) refuse_foreign("it looks like UTF-16 with no byte order mark; save it as UTF-8");
    if (is_pprof(head)) return read_pprof(input.rest());
    if (head.substr(0, 256).find('\0') != std::string_view::npos) refuse_foreign("it is binary data of another kind");
    if (is_json(head)) return read_json_profile(input.rest(), remarks);
    if (head.find('\n') == std::string_view::npos && trim(head).find('\r') != std::string_view::npos) {
        throw Error("its lines end in a carriage return alone: save it with LF or CRLF line endings");
    }
    reject_foreign_text(head);
    return is_perf_script(head) ? read_perf_script(input, remarks) : read_folded(input, remarks);
}

}  // namespace

model::Data read_json_profile(std::string_view text, Remarks& remarks) {
    SpeedscopeFile speedscope;
    StackprofFile stackprof;
    std::vector<JsonField> fields = speedscope.fields();
    std::ranges::move(stackprof.fields(), std::back_inserter(fields));
    read_json(text, fields);
    if (stackprof.has_frames && !stackprof.mode.empty()) return to_data(stackprof, remarks);
    if (!speedscope.has_frames || !speedscope.has_profiles) {
        refuse_foreign("it is JSON with neither `profiles` and `shared.frames` nor `mode` and `frames`");
    }
    model::Data data = to_data(speedscope);
    if (data.metrics.size() > 1 && !data.comparison) {
        remarks.add("its profiles have unlike units, and widths are those in " + data.metrics[0].unit);
    }
    return data;
}

model::Data read_any(const Source& source, Remarks& remarks) {
    Input input(source);
    model::Data data = read_by_content(input, remarks);
    if (data.samples.empty() && !data.trust) remarks.add("it holds no samples");
    return data;
}

}  // namespace wick::formats
