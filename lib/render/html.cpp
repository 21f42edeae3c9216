#include "render/html.hpp"

#include <ostream>

#include "render/escape.hpp"
#include "render/html_payload.hpp"
#include "viewer_page.hpp"

namespace wick::render {

void write_html(const model::Data& data, const Drawing& drawing, std::ostream& out) {
    drawing.check();
    const std::string payload = json_for_script(viewer_payload(data, drawing));
    constexpr std::string_view slot = "@PROFILE@";
    const std::size_t place = embedded::viewer_page.find(slot);
    out << embedded::viewer_page.substr(0, place) << payload << embedded::viewer_page.substr(place + slot.size());
}

}  // namespace wick::render
