#include "formats/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include <wick/error.hpp>

#include "formats/limits.hpp"

namespace wick::formats {
namespace {

using nlohmann::json;

// The paths that fields ask for, as a tree.
struct Place {
    const JsonField* field = nullptr;
    const Place* any = nullptr;
    std::map<std::string_view, Place> below;

    void add(const JsonField& wanted) {
        Place* place = this;
        for (std::string_view path = wanted.path; !path.empty();) {
            const std::string_view key = path.substr(0, path.find('.'));
            path.remove_prefix(std::min(key.size() + 1, path.size()));
            Place& next = place->below[key];
            if (key == "*") place->any = &next;
            place = &next;
        }
        place->field = &wanted;
    }
};

// The member functions are those that nlohmann's SAX interface calls.
class Router {
public:
    Router(const Place& top, std::size_t text_size) : next_(&top), text_size_(text_size) {}

    bool null() { return next_ != any() || hand(JsonValue::Other{}); }
    bool boolean(bool /*value*/) { return hand(JsonValue::Other{}); }
    bool binary(json::binary_t& /*value*/) { return hand(JsonValue::Other{}); }
    bool number_integer(std::int64_t value) { return hand(static_cast<double>(value)); }
    bool number_unsigned(std::uint64_t value) { return hand(value); }
    bool number_float(double value, const std::string& /*text*/) { return hand(value); }
    bool string(std::string& value) { return hand(std::string_view(value)); }
    bool start_object(std::size_t /*size*/) { return hand(JsonValue::Other{}) && open(); }
    bool start_array(std::size_t /*size*/) { return hand(JsonValue::List{}) && open(); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }

    bool key(std::string& key) {
        if (open_.back() == nullptr) return true;
        const auto named = open_.back()->below.find(key);
        next_ = named != open_.back()->below.end() ? &named->second : any();
        key_ = key;
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/, const json::exception& error) {
        if (position > text_size_) throw Error("it is truncated: its JSON ends too soon");
        // The message starts with the library's own code for it, and can end with a long piece of the text.
        std::string_view message = error.what();
        message.remove_prefix(message.find(' ') + 1);
        throw Error(fmt::format("its JSON is damaged: {:.200}", message.substr(0, message.find("; last read"))));
    }

private:
    [[nodiscard]] const Place* any() const { return open_.empty() || !open_.back() ? nullptr : open_.back()->any; }

    template <class Content>
    bool hand(Content content) {
        if (next_ != nullptr && next_->field != nullptr) next_->field->take({next_->field->path, key_, content});
        return true;
    }

    bool open() {
        if (open_.size() == limits::json_depth) {
            throw Error(fmt::format("its JSON nests deeper than {} levels, which is the limit", limits::json_depth));
        }
        open_.push_back(next_);
        return expect_element();
    }

    bool close() {
        open_.pop_back();
        return expect_element();
    }

    bool expect_element() {
        next_ = any();
        key_.clear();
        return true;
    }

    std::vector<const Place*> open_;  // Null where no field asks for anything inside.
    const Place* next_;
    std::string key_;
    std::size_t text_size_;
};

[[noreturn]] void refuse(const JsonValue& value, std::string_view wanted) {
    throw Error(fmt::format("a value at {} is not {}", value.path, wanted));
}

}  // namespace

std::string json_string(std::string_view text) {
    return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

void JsonValue::expect_list() const {
    if (!std::holds_alternative<List>(content)) refuse(*this, "a list");
}

double JsonValue::number() const {
    if (const auto* whole = std::get_if<std::uint64_t>(&content)) return static_cast<double>(*whole);
    const auto* number = std::get_if<double>(&content);
    if (number == nullptr) refuse(*this, "a number");
    if (std::abs(*number) > limits::value) refuse(*this, fmt::format("within the limit of {}", limits::value));
    return *number;
}

std::uint64_t JsonValue::whole_number() const {
    if (const auto* whole = std::get_if<std::uint64_t>(&content)) return *whole;
    const double value = number();
    if (value < 0 || value > 0x1p53 || value != std::floor(value)) refuse(*this, "a whole number of 0 or more");
    return static_cast<std::uint64_t>(value);
}

std::string_view JsonValue::text() const {
    const auto* text = std::get_if<std::string_view>(&content);
    if (text == nullptr) refuse(*this, "a string");
    return *text;
}

std::uint32_t JsonValue::line() const {
    const auto* whole = std::get_if<std::uint64_t>(&content);
    return whole != nullptr && *whole <= std::numeric_limits<std::uint32_t>::max() ? *whole : 0;
}

void read_json(std::string_view text, const std::vector<JsonField>& fields) {
    Place top;
    for (const JsonField& field : fields) top.add(field);
    Router router(top, text.size());
    json::sax_parse(text.data(), text.data() + text.size(), &router);
}

}  // namespace wick::formats
