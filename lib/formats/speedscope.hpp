// speedscope's format: what a file says, and how wick's own differ from the rest.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/json.hpp"
#include "model/data.hpp"

namespace wick::formats {

// How `exporter` starts in wick's files, and the names of profiles in them. The first profile either holds what the
// others hold between them, or it is the later side of a diff and the second is the earlier.
constexpr std::string_view wick_exporter = "wick@";
constexpr std::string_view all_threads_name = "All threads";
constexpr std::string_view after_name = "After";
constexpr std::string_view before_name = "Before";
constexpr std::string_view tid_prefix = " (tid ";

// As it stands in the text, where frames can come after the profiles that use them.
struct SpeedscopeFile {
    struct Frame {
        std::string name, file;
        std::uint32_t line = 0;
    };
    struct Event {
        char type = 0;
        std::uint32_t frame = ~0U;
        double at = 0;
    };
    struct Profile {
        std::string type, name, unit;
        double start = 0;
        std::vector<std::uint32_t> frames;       // Of all samples, one after the other.
        std::vector<std::size_t> sample_starts;  // In `frames`.
        std::vector<double> weights;
        std::vector<Event> events;
    };

    bool has_frames = false, has_profiles = false;
    std::string name, exporter;
    std::vector<Frame> frames;
    std::vector<Profile> profiles;

    // They fill this object.
    std::vector<JsonField> fields();
};

model::Data to_data(const SpeedscopeFile& file);

}  // namespace wick::formats
