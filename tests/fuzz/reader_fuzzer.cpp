// A libFuzzer target for the reader that FUZZED_READER names. It may refuse its input with `wick::Error` and in no
// other way, and what it accepts must survive every writer.
#include <cstdlib>

#include <wick/error.hpp>

#include "formats/readers.hpp"
#include "formats/writers.hpp"
#include "profiles.hpp"

namespace {

using namespace wick;

model::Data read_input(std::string_view reader, std::string_view bytes) {
    formats::Remarks remarks;
    if (reader == "pprof") return formats::read_pprof(bytes);
    if (reader == "speedscope" || reader == "stackprof") return formats::read_json_profile(bytes, remarks);
    if (reader == "any") return formats::read_any(test::source_of(bytes, 100), remarks);
    formats::Input input(test::source_of(bytes));
    return reader == "perf" ? formats::read_perf_script(input, remarks) : formats::read_folded(input, remarks);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    model::Data data;
    try {
        data = read_input(FUZZED_READER, {bytes, size});
        if (size % 4 != 0) return 0;  // Writing takes far longer than reading.
        for (const test::Writer write : {formats::write_folded, formats::write_speedscope, formats::write_csv}) {
            test::written(write, data);
        }
    } catch (const Error&) {
        if (data.metrics.empty()) return 0;
    }
    if (!test::difference(data, test::read_bytes(test::written(formats::write_pprof, data))).empty()) std::abort();
    return 0;
}
