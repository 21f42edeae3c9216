// Turns the frame lines of `perf script` into frames and stacks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/memo.hpp"
#include "formats/perf_lines.hpp"
#include "model/builder.hpp"

namespace wick::formats {

class PerfFrames {
public:
    explicit PerfFrames(model::Builder& builder) : builder_(builder) {}

    // The stack on `root` of lines that follow each other in the text, innermost first. Nothing if one is no frame.
    std::optional<model::StackId> stack_of(std::span<const std::string_view> lines, model::StackId root);
    model::StackId stack_of(std::span<const model::FrameId> frames, model::StackId root);

    // Nothing if `line` is no frame.
    std::optional<model::FrameId> frame_of(std::string_view line);

    model::FrameId with_source(model::FrameId frame, const PerfSource& source);

private:
    std::optional<model::StackId> callers_of(std::span<const std::string_view> lines, model::StackId root);
    std::optional<model::FrameId> read_frame(std::string_view line);
    model::FrameId intern(const PerfFrame& frame);

    model::Builder& builder_;
    Memo callers_, lines_, functions_;
    std::vector<Digest> digests_;
    std::vector<model::FrameId> frames_;
    std::string name_;
};

}  // namespace wick::formats
