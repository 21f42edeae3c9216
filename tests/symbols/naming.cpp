#include "naming.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "support/command.hpp"

namespace wick::test {

Path fixture(const std::string& variant) { return WICK_BUILD_DIR "/tests/symbols/" + variant + ".so"; }

symbols::ModuleSource source_of(const Path& file) { return {.path = file, .head = read_file(file).substr(0, 1024)}; }

std::vector<std::string> output_of(const std::string& command) {
    const Outcome outcome = shell(Scratch(), "set -e -o pipefail; " + command);
    if (outcome.status != 0) throw std::runtime_error(command + " failed: " + outcome.err);
    std::vector<std::string> lines;
    std::istringstream text(outcome.out);
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
}

Addresses addresses_from(const std::string& command) {
    Addresses addresses;
    for (const std::string& line : output_of(command)) addresses.push_back(std::stoull(line, nullptr, 16));
    std::ranges::sort(addresses);
    return addresses;
}

std::uint64_t probe(const Path& file, const std::string& name) {
    return addresses_from("nm '" + file.string() + "' | grep -F ' probe_" + name + ".'").at(0);
}

Addresses instructions(const Path& file) {
    return addresses_from("objdump -d -j .text --no-show-raw-insn '" + file.string() +
                          "' | grep -E '^ +[0-9a-f]+:' | grep -vE 'nop|xchg|int3'");
}

unsigned line_of(const std::string& source, const std::string& text) {
    return std::stoul(
        output_of("grep -nF '" + text + "' '" WICK_SOURCE_DIR "/tests/symbols/fixture/" + source + "'").at(0));
}

std::ostream& operator<<(std::ostream& out, const Named& frame) {
    return out << frame.name << " (" << frame.full_name << ") at " << frame.file << ':' << frame.line;
}

std::vector<Frames> frames_at(symbols::Module& module, const Addresses& addresses) {
    model::Builder builder({model::Metric{"cpu", "nanoseconds"}});
    const model::Data& data = builder.data();
    std::vector<Frames> all;
    for (const auto& place : module.name(addresses, builder)) {
        if (place.named == data.name_of(place.frames.at(0)).starts_with('[')) throw std::logic_error("wrong `named`");
        Frames& frames = all.emplace_back();
        for (const model::FrameId frame : place.frames) {
            const model::Function& function = data.function_of(frame);
            frames.push_back({data.name_of(frame), data.strings[function.full_name], data.strings[function.file],
                              data.frames[frame].line, function.owner, data.frames[frame].inlined});
        }
    }
    return all;
}

Frames frames_at(symbols::Module& module, std::uint64_t address) { return frames_at(module, Addresses{address}).at(0); }

std::string names_at(symbols::Module& module, std::uint64_t address) {
    std::string names;
    for (const Named& frame : frames_at(module, address)) names += (names.empty() ? "" : ";") + frame.name;
    return names;
}

}  // namespace wick::test
