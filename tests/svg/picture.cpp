#include "svg/picture.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "render/svg.hpp"

namespace wick::test {
namespace {

using model::Owner;

std::string between(std::string_view text, std::string_view open, std::string_view close) {
    const std::size_t start = text.find(open);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + open.size());
    return std::string(text.substr(0, text.find(close)));
}

std::string without_tags(std::string text) {
    for (std::size_t open = 0; (open = text.find('<')) != std::string::npos;) {
        text.erase(open, text.find('>', open) + 1 - open);
    }
    return text;
}

}  // namespace

model::StackId stack_of(model::Builder& builder, std::string_view text, Owner owner) {
    model::StackId stack = model::empty_stack;
    std::istringstream names{std::string(text)};
    for (std::string name; std::getline(names, name, ';');) {
        Owner own = owner;
        if (owner != Owner::unknown && name.starts_with('_')) own = Owner::system;
        if (owner != Owner::unknown && (name.starts_with("std::") || name.starts_with("wick::"))) own = Owner::library;
        if (name.starts_with('[')) own = Owner::marker;
        stack = builder.stack(stack, builder.named_frame(name, own));
    }
    return stack;
}

model::Data profile(const std::vector<std::pair<std::string, int>>& stacks, Owner owner) {
    model::Builder builder({{"cpu", "nanoseconds", 1e7}});
    for (const auto& [stack, count] : stacks) {
        const std::uint64_t hits = stack.starts_with(model::unsampled_marker) ? 0 : std::abs(count);
        builder.add({.stack = stack_of(builder, stack, owner), .hits = hits}, count * 1e7);
    }
    return std::move(builder).finish();
}

std::string drawn(const model::Data& data, const Drawing& drawing) {
    std::ostringstream out;
    render::write_svg(data, drawing, out);
    return out.str();
}

std::vector<DrawnBox> boxes_in(const std::string& svg) {
    std::vector<DrawnBox> boxes;
    for (std::size_t at = svg.find("<g "); (at = svg.find("<title>", at)) != std::string::npos; ++at) {
        const std::string_view group = std::string_view(svg).substr(at, svg.find("</g>", at) - at);
        const std::string rect = between(group, "<rect", "/>");
        const auto attribute = [&](const std::string& name) { return between(rect, " " + name + "=\"", "\""); };
        const std::string title = between(group, "<title>", "</title>");
        const std::string text = between(group, "<text", "</text>");
        boxes.push_back({title, title.substr(0, title.rfind(" (")), text.empty() ? "" : without_tags("<" + text),
                         between(group, "<desc>", "</desc>"), attribute("fill"), std::stod(attribute("x")),
                         std::stod(attribute("y")), std::stod(attribute("width"))});
    }
    return boxes;
}

std::string names_in(const std::string& svg) {
    std::string names;
    for (const DrawnBox& box : boxes_in(svg)) names += (names.empty() ? "" : " ") + box.name;
    return names;
}

DrawnBox box_named(const std::string& svg, std::string_view name) {
    const std::vector<DrawnBox> boxes = boxes_in(svg);
    const auto box = std::ranges::find(boxes, name, &DrawnBox::name);
    if (box == boxes.end()) throw std::runtime_error("no box " + std::string(name) + " among " + names_in(svg));
    return *box;
}

}  // namespace wick::test
