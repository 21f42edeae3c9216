#include "render/svg/frames.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ostream>

#include "render/escape.hpp"
#include "render/labels.hpp"
#include "render/svg/font.hpp"

namespace wick::render::svg {
namespace {

using namespace model;

// graph.js reads these from the file. In pixels.
constexpr double padding = 4;       // Between a box's edge and its text.
constexpr double least_wide = 3;    // A narrower box has no outline, which would hide it.
constexpr double figure_room = 14;  // Between a label and its figure.

constexpr std::size_t chunk_size = 1 << 16;

// What all the boxes of one function share.
struct Entry {
    FunctionId function = 0;
    std::string name;                // Escaped.
    std::vector<std::string> forms;  // As plain text.
};

class FrameWriter {
public:
    FrameWriter(const Scene& scene, const Layout& layout, const Coloring& coloring, const Area& area, std::ostream& out)
        : scene_(scene),
          layout_(layout),
          coloring_(coloring),
          captions_(scene, layout, coloring),
          area_(area),
          font_(scene.drawing()),
          row_(scene.drawing().height),
          out_(out),
          entry_of_function_(scene.data().functions.size()) {}

    void write() {
        fmt::format_to(end(),
                       R"(<g id="frames" data-left="{}" data-span="{}" data-omits="{}" data-padding="{}" )"
                       R"(data-least-wide="{}" data-figure-room="{}" data-baseline="{:.1f}" data-nametype="{}">)"
                       "\n",
                       area_.left, layout_.span / scene_.period(), layout_.omitted > 0, padding, least_wide,
                       figure_room, baseline(), xml_text(scene_.drawing().nametype));
        for (const Box& box : layout_.boxes) write_box(box);
        put("</g>\n<defs>\n");
        for (const auto& [stops, id] : strips_) {
            fmt::format_to(end(), "<linearGradient id=\"strip{}\">{}</linearGradient>\n", id, stops);
        }
        put("<g id=\"functions\">\n");
        for (const Entry& entry : entries_) write_entry(entry);
        put("</g>\n</defs>\n");
        flush(0);
    }

private:
    fmt::appender end() { return fmt::appender(buffer_); }
    void put(std::string_view text) { buffer_.append(text); }

    void flush(std::size_t least) {
        if (buffer_.size() < least) return;
        out_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
        buffer_.clear();
    }

    // Whole numbers, which most of these are, print several times faster as integers.
    void put_exact(double number) {
        if (number < 0x1p53 && number == std::floor(number)) {
            fmt::format_to(end(), FMT_COMPILE(" {}"), static_cast<std::int64_t>(number));
        } else {
            fmt::format_to(end(), FMT_COMPILE(" {}"), number);
        }
    }

    void put_length(std::string_view attribute, double pixels) {
        const long long hundredths = std::llrint(pixels * 100);
        fmt::format_to(end(), FMT_COMPILE(" {}=\"{}.{:02}\""), attribute, hundredths / 100, hundredths % 100);
    }

    // From a row's top, so that lower-case text stands in its middle.
    [[nodiscard]] double baseline() const { return std::round(row_ / 2 + 0.33 * font_.size() + 0.5) - 0.5; }

    std::uint32_t entry_of(const Box& box) {
        if (box.node == CallTree::root) return 0;
        const FrameId frame = scene_.tree()[box.node].frame;
        const FunctionId function = scene_.data().frames[frame].function;
        if (entry_of_function_[function] == 0) {
            entry_of_function_[function] = static_cast<std::uint32_t>(entries_.size());
            std::vector<std::string> forms = label_forms(plain_text(scene_.data().name_of(frame)));
            std::string name = xml_text(forms[0]);
            entries_.push_back({function, std::move(name), std::move(forms)});
        }
        return entry_of_function_[function];
    }

    void write_box(const Box& box) {
        const CallTree::Node& node = scene_.tree()[box.node];
        const Frame& frame = scene_.data().frames[node.frame];
        const double extent = box.node == CallTree::root ? layout_.span : box.sums.width;
        const double x = area_.left + area_.width * (box.start / layout_.span);
        const double width = area_.width * (extent / layout_.span);
        // The half puts outlines on whole pixels.
        const double y =
            area_.top + 0.5 + row_ * (scene_.drawing().inverted ? node.depth : layout_.rows - 1 - node.depth);
        const std::uint32_t entry = entry_of(box);
        const Paint paint = coloring_.paint(box);
        const std::optional<std::string> figure = coloring_.figure(box);

        fmt::format_to(end(), FMT_COMPILE("<g data-box=\"{} {} {}"), node.depth, entry, frame.line);
        put_exact(box.start / scene_.period());
        put_exact(extent / scene_.period());
        put("\"");
        if (frame.inlined) put(" data-inlined=\"\"");
        if (figure) fmt::format_to(end(), " data-figure=\"{}\"", xml_text(*figure));
        const std::string_view tone = paint.hatched ? " lacking" : paint.color.is_dark() ? " dark" : "";
        if (width >= least_wide || !tone.empty()) {
            fmt::format_to(end(), " class=\"{}{}\"", width >= least_wide ? "wide" : "", tone);
        }
        fmt::format_to(end(), FMT_COMPILE("><title>{} ({})</title><rect"), entries_[entry].name,
                       xml_text(captions_.measure(box)));
        write_rectangle(x, y, width, row_, fill_of(paint));
        write_strip(box, x, y, width);
        if (width >= font_.size() + 2 * padding && row_ >= font_.size()) {
            write_label(box, entries_[entry].forms, x, y + baseline(), width);
        }
        if (const std::vector<std::string> details = captions_.details(box); !details.empty()) {
            put("<desc>");
            for (const std::string& line : details) {
                if (&line != details.data()) put("\n");
                put(xml_text(line));
            }
            put("</desc>");
        }
        put("</g>\n");
        flush(chunk_size);
    }

    void write_rectangle(double x, double y, double width, double height, std::string_view fill) {
        put_length("x", x);
        put_length("y", y);
        put_length("width", width);
        fmt::format_to(end(), FMT_COMPILE(" height=\"{}\" fill=\"{}\"/>"), static_cast<int>(height), fill);
    }

    void write_strip(const Box& box, double x, double y, double width) {
        std::string stops;
        double share = 0;
        for (const Band& band : coloring_.bands(box)) {
            stops +=
                fmt::format(R"(<stop offset="{0:.2f}" stop-color="{2}"/><stop offset="{1:.2f}" stop-color="{2}"/>)",
                            share, share + band.share, band.color.css());
            share += band.share;
        }
        if (stops.empty()) return;
        const std::size_t id = strips_.try_emplace(std::move(stops), strips_.size()).first->second;
        const double height = std::ceil(row_ / 6);
        put("<rect class=\"strip\"");
        write_rectangle(x, y + row_ - 0.5 - height, width, height, fmt::format("url(#strip{})", id));
    }

    [[nodiscard]] std::string figure_of(const Box& box) const {
        return coloring_.figure(box).value_or(
            share_text(box.node == CallTree::root ? 1 : box.sums.width / layout_.span));
    }

    // The longest form that fits, with its scopes paler, and then the figure if there is room and it is news.
    void write_label(const Box& box, const std::vector<std::string>& forms, double x, double y, double width) {
        const double room = width - 2 * padding;
        const std::string& own = forms.back();
        const auto form =
            std::ranges::find_if(forms, [&](const std::string& text) { return font_.width(text) <= room; });
        const std::string label = form != forms.end() ? *form : font_.cut(own, room);
        if (label.empty()) return;
        const std::size_t scopes = label.ends_with(own) ? label.size() - own.size() : 0;
        put("<text");
        put_length("x", x + padding);
        put_length("y", y);
        put(">");
        if (scopes > 0) fmt::format_to(end(), "<tspan>{}</tspan>", xml_text(label.substr(0, scopes)));
        fmt::format_to(end(), "{}</text>", xml_text(label.substr(scopes)));

        const std::string figure = figure_of(box);
        if (form == forms.end() || figure.empty() || font_.width(label + figure) + figure_room > room) return;
        if (box.node != CallTree::root && figure == figure_of(layout_.boxes[box.parent])) return;
        put("<text class=\"figure\"");
        put_length("x", x + width - padding);
        put_length("y", y);
        fmt::format_to(end(), " text-anchor=\"end\">{}</text>", xml_text(figure));
    }

    void write_entry(const Entry& entry) {
        const Function& function = scene_.data().functions[entry.function];
        put("<desc");
        for (const auto& [attribute, text] :
             {std::pair{"full", function.full_name}, {"file", function.file}, {"module", function.module}}) {
            if (text != no_string)
                fmt::format_to(end(), " data-{}=\"{}\"", attribute, xml_text(scene_.data().strings[text]));
        }
        put(">");
        put(entry.name);
        for (const std::string& form : std::span(entry.forms).subspan(1)) fmt::format_to(end(), "\n{}", xml_text(form));
        put("</desc>\n");
        flush(chunk_size);
    }

    const Scene& scene_;
    const Layout& layout_;
    const Coloring& coloring_;
    Captions captions_;
    Area area_;
    Font font_;
    double row_;
    std::ostream& out_;
    fmt::memory_buffer buffer_;
    std::vector<Entry> entries_{{0, "all", {"all"}}};
    std::vector<std::uint32_t> entry_of_function_;  // 0 until a box needs it.
    std::map<std::string, std::size_t> strips_;     // A gradient's stops, and its number.
};

}  // namespace

void write_frames(const Scene& scene, const Layout& layout, const Coloring& coloring, const Area& area,
                  std::ostream& out) {
    FrameWriter(scene, layout, coloring, area, out).write();
}

std::string fill_of(const Paint& paint) { return paint.hatched ? "url(#hatch)" : paint.color.css(); }

}  // namespace wick::render::svg
