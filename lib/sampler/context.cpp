#include "sampler/context.hpp"

#include <algorithm>
#include <cstring>

namespace wick::sampler {

ContextView::ContextView(std::string_view bytes) {
    for (EntryHeader header; bytes.size() >= sizeof header;) {
        std::memcpy(static_cast<void*>(&header), bytes.data(), sizeof header);
        bytes.remove_prefix(sizeof header);
        const std::size_t value_start = in_whole_words(header.key_size);
        if (header.text_size > bytes.size() || value_start > header.text_size) return;
        const std::string_view text = bytes.substr(0, header.text_size);
        if (header.kind == EntryKind::carried) {
            *this = {};
            continue;
        }
        if (header.kind == EntryKind::step) steps.push_back(text);
        if (header.kind == EntryKind::label) {
            const std::string_view key = text.substr(0, header.key_size);
            auto place = std::ranges::find_if(labels, [&](const auto& label) { return label.first >= key; });
            if (place == labels.end() || place->first != key) place = labels.emplace(place, key, "");
            place->second = text.substr(value_start);
        }
        bytes.remove_prefix(std::min<std::size_t>(in_whole_words(text.size()), bytes.size()));
    }
}

std::string ContextView::bytes() const {
    std::string all;
    const auto add = [&](EntryKind kind, std::string_view key, std::string_view text) {
        const EntryHeader header{kind, static_cast<std::uint16_t>(key.size()),
                                 static_cast<std::uint32_t>(in_whole_words(key.size()) + text.size())};
        for (const std::string_view part : {{reinterpret_cast<const char*>(&header), sizeof header}, key, text}) {
            all += part;
            all.resize(in_whole_words(all.size()));
        }
    };
    for (const std::string_view step : steps) add(EntryKind::step, {}, step);
    for (const auto& [key, value] : labels) add(EntryKind::label, key, value);
    return all;
}

}  // namespace wick::sampler
