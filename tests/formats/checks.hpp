// What the tests of the formats share.
#pragma once

#include <string>

#include <wick/error.hpp>

#include "formats/writers.hpp"
#include "profiles.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "support/error.hpp"

namespace wick::test {

inline std::string fixture(const std::string& name) { return read_file(WICK_SOURCE_DIR "/tests/formats/data/" + name); }

inline std::string refusal_of(std::string_view bytes) {
    return error_of([&] { read_bytes(bytes); });
}

// All of them, a line each.
inline std::string remarks_on(std::string_view bytes) {
    formats::Remarks remarks;
    read_bytes(bytes, remarks);
    std::string all;
    for (const std::string& message : remarks.messages()) all += message + "\n";
    return all;
}

inline std::string folded_from(std::string_view bytes) { return written(formats::write_folded, read_bytes(bytes)); }

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

inline std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

inline double sum_of(const Totals& totals) {
    double sum = 0;
    for (const auto& [stack, value] : totals) sum += value;
    return sum;
}

}  // namespace wick::test
