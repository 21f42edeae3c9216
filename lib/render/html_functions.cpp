#include "render/html_functions.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "render/labels.hpp"
#include "render/plumbing.hpp"

namespace wick::render {
namespace {

using namespace model;

// Light forms of Okabe and Ito's colours, which colour-blind people tell apart.
constexpr std::array<std::uint32_t, 6> package_colors{0xf7b15a, 0x8cc8f0, 0x62c4a4, 0xf5ea86, 0xe3a6c8, 0x7f9fe0};
constexpr std::size_t longest_line = 240;

std::string package_of(const Data& data, const Function& function) {
    const std::string& name = data.strings[function.name];
    const std::string& module = data.strings[function.module];
    if (function.owner == Owner::marker) return {};
    if (annotation(name) == 'k') return "kernel";
    const std::size_t end = name.find_first_of(":/<( ");
    const bool has_scope = end != std::string::npos && end > 0 && (name[end] == '/' || name.compare(end, 2, "::") == 0);
    if (has_scope && (function.owner == Owner::library || module.empty())) return name.substr(0, end);
    return module.substr(module.rfind('/') + 1);
}

std::string shown_line(std::string line) {
    std::ranges::replace(line, '\t', ' ');
    line.erase(line.find_last_not_of(" \r") + 1);
    line.erase(0, line.find_first_not_of(' '));
    return line.size() > longest_line ? line.substr(0, longest_line) + "…" : line;
}

}  // namespace

FunctionColors function_colors(const Data& data, const Drawing& drawing) {
    FunctionColors colors{.by_name = !drawing.colors.empty() || !knows_owners(data)};
    const auto color_of = [&](Owner owner, std::string_view name, double shade) {
        if (owner == Owner::marker) return owner_color(owner);
        if (colors.by_name) return palette_color(drawing.colors, name, shade);
        // The warm colours of unknown owners would be taken for the user's.
        return owner == Owner::unknown ? palette_color("purple", name, shade) : owner_color(owner, shade);
    };

    std::set<Owner> owners;
    std::map<char, std::string_view> marked;
    colors.of_function.push_back(owner_color(Owner::marker));
    for (const Function& function : std::span(data.functions).subspan(1)) {
        const std::string& name = data.strings[function.name];
        colors.of_function.push_back(color_of(function.owner, name, shade_of(name, drawing.hash)));
        owners.insert(function.owner);
        marked.emplace(annotation(name), name);
    }
    for (const Owner owner : {Owner::user, Owner::library, Owner::system, Owner::unknown}) {
        if (!colors.by_name && owners.contains(owner))
            colors.keys.emplace_back(owner_name(owner), color_of(owner, "", 0.5));
    }
    for (const auto& [mark, text] :
         {std::pair('j', "JIT-compiled"), {'i', "inlined"}, {'w', "waker"}, {'k', "kernel"}}) {
        if (colors.by_name && drawing.colors.empty() && marked.contains(mark)) {
            colors.keys.emplace_back(text, palette_color("", marked[mark]));
        }
    }
    return colors;
}

Packages packages_of(const Data& data, const std::vector<double>& areas) {
    std::vector<std::string> names;
    std::map<std::string, double> sums;
    for (std::size_t i = 0; i < data.functions.size(); ++i) {
        names.push_back(package_of(data, data.functions[i]));
        if (!names[i].empty()) sums[names[i]] += areas[i];
    }
    std::vector<std::pair<std::string, double>> ranked(sums.begin(), sums.end());
    std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::string, double>::second);
    ranked.resize(std::min(ranked.size(), package_colors.size()));

    Packages packages;
    for (std::size_t i = 0; i < ranked.size(); ++i) packages.keys.emplace_back(ranked[i].first, package_colors.at(i));
    for (const std::string& name : names) {
        const auto key = std::ranges::find(packages.keys, name, &std::pair<std::string, Color>::first);
        packages.of_function.push_back(static_cast<std::size_t>(key - packages.keys.begin()));
    }
    packages.keys.emplace_back("other", unsure_color);
    return packages;
}

std::map<std::string, std::map<std::uint32_t, std::string>> source_lines(const Data& data) {
    std::map<StringId, std::set<std::uint32_t>> wanted;
    for (const Frame& frame : data.frames) {
        if (frame.line != 0) wanted[data.functions[frame.function].file].insert(frame.line);
    }
    std::map<std::string, std::map<std::uint32_t, std::string>> sources;
    for (const auto& [file, numbers] : wanted) {
        const std::string& path = data.strings[file];
        // An imported profile can name anything, and a pipe or a device might never end.
        if (std::error_code error; !std::filesystem::is_regular_file(path, error)) continue;
        std::ifstream in(path);
        std::string line;
        for (std::uint32_t number = 1; number <= *numbers.rbegin() && std::getline(in, line); ++number) {
            if (numbers.contains(number)) sources[path][number] = shown_line(line);
        }
    }
    return sources;
}

}  // namespace wick::render
