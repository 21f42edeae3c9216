// Reading a protobuf message by field number, on protozero. Damage shows as `protozero::exception`.
#pragma once

#include <protozero/pbf_reader.hpp>

#include <cstdint>
#include <string_view>

namespace wick::formats {

// One field, as it comes.
class ProtoField {
public:
    explicit ProtoField(protozero::pbf_reader& reader) : tag(reader.tag()), type_(reader.wire_type()) {
        if (type_ == protozero::pbf_wire_type::varint) {
            number_ = reader.get_uint64();
        } else if (type_ == protozero::pbf_wire_type::length_delimited) {
            const protozero::data_view view = reader.get_view();
            bytes_ = {view.data(), view.size()};
        } else {
            reader.skip();
        }
    }

    [[nodiscard]] std::uint64_t number() const {
        expect(protozero::pbf_wire_type::varint);
        return number_;
    }

    [[nodiscard]] std::string_view bytes() const {
        expect(protozero::pbf_wire_type::length_delimited);
        return bytes_;
    }

    // A repeated number can be packed or not.
    template <class Take>
    void each_number(const Take& take) const {
        if (type_ == protozero::pbf_wire_type::varint) return take(number_);
        const char* at = bytes().data();
        for (const char* const end = at + bytes_.size(); at != end;) take(protozero::decode_varint(&at, end));
    }

    protozero::pbf_tag_type tag;

private:
    void expect(protozero::pbf_wire_type type) const {
        if (type_ != type) throw protozero::unknown_pbf_wire_type_exception();
    }

    protozero::pbf_wire_type type_;
    std::uint64_t number_ = 0;
    std::string_view bytes_;
};

template <class Take>
void each_field(std::string_view message, const Take& take) {
    for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) take(ProtoField(reader));
}

// 0 where it is absent.
inline std::uint64_t number_in(std::string_view message, protozero::pbf_tag_type tag) {
    std::uint64_t number = 0;
    each_field(message, [&](const ProtoField& field) {
        if (field.tag == tag) number = field.number();
    });
    return number;
}

}  // namespace wick::formats
