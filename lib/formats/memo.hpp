// Remembers what a piece of text was read as. Profiles in text repeat themselves, and reading them is bound by waiting
// for memory. So a text is known by 96 bits of its hash alone, which makes a look-up one access in place of three. The
// odds of a clash in a billion new texts are 1 in 10^13.
#pragma once

#define XXH_INLINE_ALL
#include <tsl/robin_map.h>
#include <xxhash.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace wick::formats {

struct Digest {
    // `context` keeps apart equal texts that mean different things.
    explicit Digest(std::string_view text, std::uint32_t context = 0) {
        const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
        const std::uint64_t low = hash.low64 + context * std::uint64_t{0x9e3779b97f4a7c15};
        first = static_cast<std::uint32_t>(low);
        second = static_cast<std::uint32_t>(low >> 32);
        third = static_cast<std::uint32_t>(hash.high64);
    }

    bool operator==(const Digest&) const = default;

    std::uint32_t first, second, third;
};

// From a text to an index into one of the tables of a `Data`.
class Memo {
public:
    // Calls `read` for a text that is new. If that gives nothing, nothing is remembered.
    template <class Read>
    std::optional<std::uint32_t> get(const Digest& text, const Read& read) {
        if (const auto known = known_.find(text); known != known_.end()) return known->second;
        const std::optional<std::uint32_t> index = read();
        if (!index) return std::nullopt;
        // Programs that compile code as they run never stop making new addresses.
        if (known_.size() >= most) known_.clear();
        known_.emplace(text, *index);
        return index;
    }

private:
    static constexpr std::size_t most = 1 << 20;

    struct Hash {
        std::size_t operator()(const Digest& text) const { return text.first; }
    };
    tsl::robin_map<Digest, std::uint32_t, Hash> known_;
};

}  // namespace wick::formats
