#include <bit>
#include <protozero/pbf_writer.hpp>

#include "formats/saved_fields.hpp"
#include "formats/saved_form.hpp"
#include "formats/strings.hpp"

namespace wick::formats {
namespace {

using pprof::Tag;
using saved::Coding;

template <class Row>
struct TableWriter {
    protozero::pbf_writer out;
    std::span<const Row> rows;

    template <class Member>
    void column(Tag tag, Member Row::* member, Coding coding = Coding::plain) {
        protozero::packed_field_uint64 packed(out, tag);
        std::uint64_t last = 0;
        for (const Row& row : rows) {
            const auto number = static_cast<std::uint64_t>(row.*member);
            const auto step = static_cast<std::int64_t>(number - std::exchange(last, number));
            packed.add_element(coding == Coding::steps ? protozero::encode_zigzag64(step) : number);
        }
    }
};

class Writer {
public:
    explicit Writer(std::string& bytes) : out_(bytes) {}

    template <class Number>
    void field(Tag tag, Number number) {
        out_.add_uint64(tag, static_cast<std::uint64_t>(number));
    }
    void field(Tag tag, std::chrono::nanoseconds time) { field(tag, time.count()); }
    void field(Tag tag, double number) { field(tag, std::bit_cast<std::uint64_t>(number)); }
    void field(Tag tag, const std::string& text) { out_.add_string(tag, text); }
    void field(Tag tag, const std::vector<double>& numbers) {
        out_.add_packed_double(tag, numbers.begin(), numbers.end());
    }

    template <class Part, class Fields>
    void message(Tag tag, const std::optional<Part>& part, const Fields& fields) {
        if (part) add(tag, *part, fields);
    }
    template <class Part, class Fields>
    void message(Tag tag, const std::vector<Part>& parts, const Fields& fields) {
        for (const Part& part : parts) add(tag, part, fields);
    }

    template <class Row, class Columns>
    void table(Tag tag, const std::vector<Row>& rows, std::size_t first, const Columns& columns) {
        TableWriter<Row> table{{out_, tag}, std::span(rows).subspan(first)};
        columns(table);
    }

private:
    // Through a buffer, as protozero leaves out a nested message that turns out empty.
    template <class Part, class Fields>
    void add(Tag tag, const Part& part, const Fields& fields) {
        std::string bytes;
        Writer inner(bytes);
        fields(inner, part);
        out_.add_message(tag, bytes);
    }

    protozero::pbf_writer out_;
};

}  // namespace

std::string encode_saved_form(const model::Data& data,
                              const std::function<std::uint64_t(model::StringId)>& table_index) {
    std::string bytes;
    protozero::pbf_writer out(bytes);
    out.add_uint64(saved::version, saved_form_version);
    std::vector<std::uint64_t> indexes;
    for (model::StringId id = 1; id < data.strings.size(); ++id) {
        const std::string& text = data.strings[id];
        indexes.push_back(valid_utf8(text) == text ? table_index(id) : 0);
        if (indexes.back() == 0) out.add_bytes(saved::raw_string, text);
    }
    out.add_packed_uint64(saved::string_indexes, indexes.begin(), indexes.end());
    Writer writer(bytes);
    saved::each_saved_field(writer, data);
    return bytes;
}

}  // namespace wick::formats
