#include "render/html_packing.hpp"

#include <zlib.h>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>
#include <vector>

namespace wick::render {
namespace {

static_assert(std::endian::native == std::endian::little, "as typed arrays are, in the browsers that people use");

template <class Number>
Json packed_as(std::string_view type, std::span<const double> values) {
    const std::vector<Number> numbers(values.begin(), values.end());
    const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number));
    return {{"length", values.size()}, {"type", type}, {"data", packed_bytes(bytes)}};
}

}  // namespace

Json packed_column(std::span<const double> values) {
    if (values.empty()) return {{"length", 0}};
    const auto [least, most] = std::ranges::minmax(values);
    if (least == most) return {{"length", values.size()}, {"fill", least}};
    const auto is_whole = [](double value) {
        return value >= 0 && value <= UINT32_MAX && value == static_cast<std::uint32_t>(value);
    };
    if (!std::ranges::all_of(values, is_whole)) return packed_as<double>("f64", values);
    if (most > UINT16_MAX) return packed_as<std::uint32_t>("u32", values);
    return most > UINT8_MAX ? packed_as<std::uint16_t>("u16", values) : packed_as<std::uint8_t>("u8", values);
}

std::string packed_bytes(std::string_view bytes) {
    uLongf size = compressBound(bytes.size());
    std::vector<Bytef> deflated(size);
    const auto* const source = reinterpret_cast<const Bytef*>(bytes.data());
    if (compress2(deflated.data(), &size, source, bytes.size(), Z_BEST_SPEED) != Z_OK) throw std::bad_alloc();

    // Without padding, which browsers do not ask for.
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<const Bytef*, 6, 8>>;
    return {Base64(deflated.data()), Base64(deflated.data() + size)};
}

}  // namespace wick::render
