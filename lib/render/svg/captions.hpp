// The words of a picture. None of them is escaped yet.
#pragma once

#include <string>
#include <vector>

#include "render/svg/coloring.hpp"

namespace wick::render::svg {

class Captions {
public:
    // It refers to its arguments.
    Captions(const Scene& scene, const Layout& layout, const Coloring& coloring)
        : scene_(scene), layout_(layout), coloring_(coloring) {}

    // "1,234 samples, 5.67%", as flamegraph.pl puts it after a name.
    [[nodiscard]] std::string measure(const Box& box) const;
    // What else hover says, a line each.
    [[nodiscard]] std::vector<std::string> details(const Box& box) const;

    // "2.31 s of CPU time"
    [[nodiscard]] std::string summary() const;
    [[nodiscard]] std::string why_empty() const;
    // The line of trust, and how the picture differs from the profile.
    [[nodiscard]] std::vector<std::string> footnotes() const;

private:
    // In the unit that people think in: time where there is one.
    [[nodiscard]] std::string quantity(double value) const;
    // In the unit that folded text counts in.
    [[nodiscard]] std::string count(double value) const;

    const Scene& scene_;
    const Layout& layout_;
    const Coloring& coloring_;
};

}  // namespace wick::render::svg
