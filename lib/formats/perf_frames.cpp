#include "formats/perf_frames.hpp"

#include "formats/imported.hpp"
#include "formats/strings.hpp"

namespace wick::formats {
namespace {

using namespace model;

bool is_kernel(std::string_view module) {
    const std::string_view file = file_name(module);
    return (module.starts_with('[') && module != unknown_name) || file.starts_with("vmlinux") ||
           file.ends_with(".ko") || file.find(".ko.") != std::string_view::npos;
}

bool is_jit(std::string_view module) {
    const std::string_view file = file_name(module);
    return (file.starts_with("perf-") && file.ends_with(".map")) || file.starts_with("jitted-");
}

}  // namespace

// The innermost address is seldom the same twice, and the lines of its callers mostly are.
std::optional<StackId> PerfFrames::stack_of(std::span<const std::string_view> lines, StackId root) {
    const std::optional<FrameId> innermost = frame_of(lines.front());
    if (!innermost) return std::nullopt;
    const std::string_view text(lines.front().data() + lines.front().size(), lines.back().data() + lines.back().size());
    const auto callers = callers_.get(Digest(text, root), [&] { return callers_of(lines.subspan(1), root); });
    return callers ? std::optional(builder_.stack(*callers, *innermost)) : std::nullopt;
}

// A loop for each step, so that the look-ups wait for memory side by side.
std::optional<StackId> PerfFrames::callers_of(std::span<const std::string_view> lines, StackId root) {
    digests_.clear();
    frames_.clear();
    for (const std::string_view line : lines) digests_.emplace_back(line);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::optional<FrameId> frame = lines_.get(digests_[i], [&] { return read_frame(lines[i]); });
        if (!frame) return std::nullopt;
        frames_.push_back(*frame);
    }
    return stack_of(frames_, root);
}

StackId PerfFrames::stack_of(std::span<const FrameId> frames, StackId root) {
    for (std::size_t i = frames.size(); i-- > 0;) root = builder_.stack(root, frames[i]);
    return root;
}

std::optional<FrameId> PerfFrames::frame_of(std::string_view line) {
    return lines_.get(Digest(line), [&] { return read_frame(line); });
}

std::optional<FrameId> PerfFrames::read_frame(std::string_view line) {
    const std::optional<PerfFrame> frame = parse_perf_frame(line);
    if (!frame) return std::nullopt;
    return functions_.get(Digest(frame->symbol, builder_.string(frame->module)), [&] { return intern(*frame); });
}

// The names are those of `stackcollapse-perf.pl --all`, where that leaves them whole.
FrameId PerfFrames::intern(const PerfFrame& frame) {
    const bool inlined = frame.module == "inlined";
    const std::string_view module = inlined || frame.module == unknown_name ? "" : frame.module;
    const bool kernel = is_kernel(module), jit = is_jit(module);
    const std::string_view symbol = jit ? frame.symbol : without_parameters(frame.symbol);
    if (symbol.empty() || symbol == unknown_name) {
        name_ = name_by_module(module);
    } else {
        name_ = symbol;
    }
    if (kernel || jit) name_ += kernel ? "_[k]" : "_[j]";
    const Function function{.name = builder_.string(name_),
                            .full_name = symbol == frame.symbol ? no_string : builder_.string(frame.symbol),
                            .module = builder_.string(module),
                            .owner = owner_by_name(name_)};
    return builder_.frame({.function = builder_.function(function), .inlined = inlined});
}

FrameId PerfFrames::with_source(FrameId frame, const PerfSource& source) {
    Function function = builder_.data().function_of(frame);
    function.file = builder_.string(source.file);
    return builder_.frame({builder_.function(function), source.line, source.inlined});
}

}  // namespace wick::formats
