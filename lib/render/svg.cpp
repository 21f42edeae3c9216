// The page around the graph: heading, legend and footnotes.
#include "render/svg.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ostream>
#include <utility>

#include "render/drawing.hpp"
#include "render/escape.hpp"
#include "render/svg/font.hpp"
#include "render/svg/frames.hpp"
#include "svg_sources.hpp"

namespace wick::render {
namespace {

using namespace svg;

constexpr int usual_width = 1200;
constexpr double margin = 10;  // As flamegraph.pl's, so that boxes are as wide as there.

// Lines of text and legend, set one below the other.
class VerticalLayout {
public:
    VerticalLayout(const Drawing& drawing, double width, double top)
        : drawing_(drawing), room_(width - 2 * margin), y_(top) {}

    [[nodiscard]] const std::string& markup() const { return markup_; }
    [[nodiscard]] double bottom() const { return y_; }

    void skip(double lines) { y_ += std::round(lines * drawing_.fontsize); }

    void paragraph(std::string_view kind, std::string_view text, double scale = 1, double share_of_room = 1) {
        const Font font(drawing_, scale);
        const std::string plain = plain_text(text);
        if (plain.empty()) return;
        fmt::format_to(end(), R"(<text class="{}" font-size="{:.4g}">)", kind, font.size());
        std::string_view gap;
        for (const std::string_view line : font.wrap(plain, room_ * share_of_room)) {
            skip(1.35 * scale);
            fmt::format_to(end(), R"({}<tspan x="{}" y="{}">{}</tspan>)", std::exchange(gap, " "), margin, y_,
                           xml_text(line));
        }
        markup_ += "</text>\n";
    }

    // The keys follow the summary on its line, and go on below where they do not fit.
    void legend(std::string_view summary, const std::vector<Key>& keys) {
        const Font font(drawing_);
        const double size = font.size();
        markup_ += "<g id=\"legend\">\n";
        paragraph("summary", summary);
        double x = font.width(plain_text(summary));
        for (const Key& key : keys) {
            const std::string low = plain_text(key.low);
            const double before = low.empty() ? 0 : font.width(low) + size / 2;
            const double swatch = std::round(size * (key.scale.empty() ? 0.9 : 7));
            const double width = before + swatch + size / 2 + font.width(key.text);
            x += 1.6 * size;
            if (x + width > room_) {
                x = 0;
                skip(1.5);
            }
            if (!low.empty()) word(x, low);
            const std::string fill = fill_for(key);
            fmt::format_to(end(), R"(<rect x="{:.0f}" y="{:.0f}" width="{}" height="{:.0f}" rx="2" fill="{}"{}/>)",
                           margin + x + before, y_ - 0.8 * size, swatch, 0.9 * size, fill,
                           key.paint.hatched ? R"( stroke="#b9bfca")" : "");
            word(x + before + swatch + size / 2, key.text);
            x += width;
        }
        markup_ += "</g>\n";
    }

private:
    std::back_insert_iterator<std::string> end() { return std::back_inserter(markup_); }

    void word(double x, std::string_view text) {
        fmt::format_to(end(), "<text x=\"{:.0f}\" y=\"{}\">{}</text>\n", margin + x, y_, xml_text(text));
    }

    std::string fill_for(const Key& key) {
        if (key.scale.empty()) return fill_of(key.paint);
        std::string stops;
        for (std::size_t i = 0; i < key.scale.size(); ++i) {
            stops +=
                fmt::format(R"(<stop offset="{}" stop-color="{}"/>)",
                            static_cast<double>(i) / static_cast<double>(key.scale.size() - 1), key.scale[i].css());
        }
        markup_ += fmt::format(R"(<linearGradient id="scale{}">{}</linearGradient>)", ++scales_, stops);
        return fmt::format("url(#scale{})", scales_);
    }

    const Drawing& drawing_;
    double room_;
    double y_;
    std::string markup_;
    int scales_ = 0;
};

std::string opening(const Drawing& drawing, std::string_view title, int width, double height) {
    const Color paper = background(drawing);
    return fmt::format(R"svg(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" class="wick{2}{3}{4}" font-family="{5}" font-size="{6}" fill="#1b1f27">
<title>{7}</title>
<desc id="notes">{8}</desc>
<style>
{9}.wick .wide rect {{ stroke: {10}; }}
</style>
<defs><pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><path d="M0 0h6v6h-6z" fill="#f7f8fa"/><path d="M0 0h2v6h-2z" fill="#d9dde4"/></pattern></defs>
<rect id="background" width="100%" height="100%" fill="{10}"/>
)svg",
                       width, height, drawing.width ? "" : " fluid", drawing.inverted ? " inverted" : "",
                       paper.is_dark() ? " night" : "", xml_text(font_family(drawing)), drawing.fontsize,
                       xml_text(title), xml_text(drawing.notes), embedded::graph_css, paper.css());
}

}  // namespace

void write_svg(const model::Data& data, const Drawing& drawing, std::ostream& out) {
    drawing.check();
    const int width = drawing.width.value_or(usual_width);
    const Scene scene(data, drawing);
    const Layout layout = lay_out(scene, width - 2 * margin);
    const std::unique_ptr<Coloring> coloring = choose_coloring(scene, layout);
    const Captions captions(scene, layout, *coloring);
    const bool is_empty = !(layout.boxes[0].sums.width > 0);
    const std::string title = heading(data, drawing);

    VerticalLayout header(drawing, width, 6);
    // The heading is bold, and leaves room for the controls that graph.js adds.
    header.paragraph("heading", title, 1.4, width >= 700 ? 0.88 - 360.0 / width : 0.88);
    header.paragraph("subtitle", drawing.subtitle, 1.1);
    header.skip(0.4);
    if (is_empty) {
        header.paragraph("summary", captions.why_empty());
    } else {
        header.legend(captions.summary(), coloring->legend());
    }
    header.skip(0.9);

    const Area area{margin, header.bottom(), width - 2 * margin};
    VerticalLayout footer(drawing, width,
                          area.top + (is_empty ? 0.0 : static_cast<double>(layout.rows) * drawing.height));
    footer.skip(0.4);
    for (const std::string& note : captions.footnotes()) footer.paragraph("note", note, 11.0 / 12);
    footer.skip(0.9);

    out << opening(drawing, title, width, footer.bottom());
    if (!is_empty) write_frames(scene, layout, *coloring, area, out);
    out << fmt::format("<g id=\"footer\">\n{}</g>\n<g id=\"header\" data-height=\"{}\">\n{}</g>\n", footer.markup(),
                       header.bottom(), header.markup());
    if (!is_empty) out << "<script><![CDATA[\n" << embedded::graph_js << "]]></script>\n";
    out << "</svg>\n";
}

}  // namespace wick::render
