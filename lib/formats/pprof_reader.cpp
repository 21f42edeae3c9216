#include <fmt/format.h>
#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>

#include <wick/error.hpp>

#include "formats/imported.hpp"
#include "formats/limits.hpp"
#include "formats/pprof.hpp"
#include "formats/pprof_labels.hpp"
#include "formats/protobuf.hpp"
#include "formats/readers.hpp"
#include "formats/saved_form.hpp"
#include "formats/strings.hpp"

namespace wick::formats {
namespace {

using namespace model;
using namespace pprof;

[[noreturn]] void refuse(std::string_view fault) { throw Error(fmt::format("it is damaged pprof: {}", fault)); }

std::uint32_t to_line(std::uint64_t number) { return number <= ~0U ? number : 0; }

// The messages of one kind, by their ids.
template <class Entry>
class Table {
public:
    explicit Table(std::string_view kind) : kind_(kind) {}

    void add(std::uint64_t id, Entry entry) {
        if (id == 0 || !entries_.emplace(id, entry).second)
            refuse(fmt::format("the {} id {} is 0 or repeated", kind_, id));
    }
    [[nodiscard]] const Entry* find(std::uint64_t id) const {
        const auto place = entries_.find(id);
        return place == entries_.end() ? nullptr : &place->second;
    }
    const Entry& operator[](std::uint64_t id) const {
        const Entry* entry = find(id);
        if (entry == nullptr) refuse(fmt::format("it uses {} {}, which it lacks", kind_, id));
        return *entry;
    }

private:
    std::string_view kind_;
    tsl::robin_map<std::uint64_t, Entry, NumberHash> entries_;
};

// Reads what another tool wrote. Fields can come in any order, so it goes over them once for each layer.
class PprofReader {
public:
    PprofReader(std::string_view bytes, std::span<const std::string_view> table) : bytes_(bytes) {
        if (table.empty() || !table[0].empty()) refuse("its string table is missing, or does not start with \"\"");
        for (const std::string_view text : table) strings_.push_back(builder_.string(text));
    }

    Data read() && {
        each_field(bytes_, [&](const ProtoField& field) { read_definition(field); });
        if (types_.empty()) refuse("it has no sample types");
        const std::size_t shown = choose_metrics();
        for (const std::string_view location : location_messages_) read_location(location);
        each_field(bytes_, [&](const ProtoField& field) {
            if (field.tag == profile::sample) read_sample(field.bytes());
        });
        lead_with(builder_.data(), shown);
        apply_period();
        return std::move(builder_).finish();
    }

private:
    struct Frames {
        std::uint32_t start, end;  // In `frames_`, where each location's are innermost first.
    };

    [[nodiscard]] StringId string(std::uint64_t index) const {
        if (index >= strings_.size()) refuse(fmt::format("it uses string {}, and has {}", index, strings_.size()));
        return strings_[index];
    }

    Metric value_type(std::string_view message) {
        const std::vector<std::string>& texts = builder_.data().strings;
        return {texts[string(number_in(message, value_type::type))],
                texts[string(number_in(message, value_type::unit))]};
    }

    void read_definition(const ProtoField& field) {
        Data& data = builder_.data();
        const auto time = [&] { return to_time(static_cast<std::int64_t>(field.number())); };
        switch (field.tag) {
            case profile::sample_type:
                types_.push_back(value_type(field.bytes()));
                return check_metrics(types_.size());
            case profile::mapping:
                return modules_.add(number_in(field.bytes(), mapping::id),
                                    string(number_in(field.bytes(), mapping::filename)));
            case profile::function:
                return read_function(field.bytes());
            case profile::location:
                return location_messages_.push_back(field.bytes());
            case profile::time_nanos:
                if (data.start_time != 0) refuse("it is several profiles in one file; name them one by one");
                data.start_time = time();
                break;
            case profile::duration_nanos:
                data.duration = time();
                break;
            case profile::period_type:
                period_type_ = value_type(field.bytes());
                break;
            case profile::period:
                period_ = static_cast<double>(time());
                break;
            case profile::default_sample_type:
                default_type_ = string(field.number());
                break;
            default:
                break;
        }
    }

    static std::int64_t to_time(std::int64_t number) { return std::clamp<std::int64_t>(number, 0, limits::time); }

    void read_function(std::string_view message) {
        std::uint64_t id = 0;
        Function read;
        each_field(message, [&](const ProtoField& field) {
            if (field.tag == function::id) id = field.number();
            if (field.tag == function::name) read.name = string(field.number());
            if (field.tag == function::system_name) read.full_name = string(field.number());
            if (field.tag == function::filename) read.file = string(field.number());
            if (field.tag == function::start_line) read.line = to_line(field.number());
        });
        if (read.name == no_string)
            read.name = read.full_name != no_string ? read.full_name : builder_.string(unknown_name);
        if (read.full_name == read.name) read.full_name = no_string;
        read.owner = owner_by_name(builder_.data().strings[read.name]);
        functions_.add(id, read);
    }

    // A count of samples beside other values gives their hits, and is no metric. Returns the metric to show.
    std::size_t choose_metrics() {
        std::vector<Metric>& metrics = builder_.data().metrics = types_;
        const std::string& wanted = builder_.data().strings[default_type_];
        const std::size_t named = std::ranges::find(types_, wanted, &Metric::name) - types_.begin();
        const std::size_t shown = std::min(named, types_.size() - 1);
        count_column_ = std::ranges::find(types_, Metric{"samples", "count"}) - types_.begin();
        if (count_column_ == shown || count_column_ == types_.size()) return shown;
        metrics.erase(metrics.begin() + static_cast<std::ptrdiff_t>(count_column_));
        return shown > count_column_ ? shown - 1 : shown;
    }

    void read_location(std::string_view message) {
        const StringId* mapped = modules_.find(number_in(message, location::mapping_id));
        const StringId module = mapped != nullptr ? *mapped : no_string;
        const auto start = static_cast<std::uint32_t>(frames_.size());
        std::optional<Frame> inner;
        each_field(message, [&](const ProtoField& field) {
            if (field.tag != location::line) return;
            if (inner) frames_.push_back(builder_.frame({inner->function, inner->line, true}));
            Function function = functions_[number_in(field.bytes(), line::function_id)];
            function.module = module;
            inner = Frame{builder_.function(function), to_line(number_in(field.bytes(), line::number))};
        });
        if (!inner) {
            const StringId name = builder_.string(name_by_module(builder_.data().strings[module]));
            inner = Frame{builder_.function({.name = name, .module = module})};
        }
        frames_.push_back(builder_.frame(*inner));
        locations_.add(number_in(message, location::id), {start, static_cast<std::uint32_t>(frames_.size())});
    }

    void read_sample(std::string_view message) {
        stack_.clear();
        values_.clear();
        labels_.clear();
        each_field(message, [&](const ProtoField& field) {
            if (field.tag == sample::location_id) {
                field.each_number([&](std::uint64_t id) {
                    const Frames frames = locations_[id];
                    for (std::uint32_t at = frames.start; at < frames.end; ++at) stack_.push_back(frames_[at]);
                    if (stack_.size() > limits::stack_depth) check_stack(builder_.data(), stack_.size());
                });
            } else if (field.tag == sample::value) {
                field.each_number([&](std::uint64_t value) {
                    values_.push_back(static_cast<double>(static_cast<std::int64_t>(value)));
                });
            } else if (field.tag == sample::label) {
                read_label(field.bytes());
            }
        });
        if (values_.size() != types_.size()) {
            refuse(fmt::format("a sample has {} values for {} sample types", values_.size(), types_.size()));
        }
        check_stack(builder_.data(), stack_.size());
        Sample sample = labels_.to_sample();
        for (std::size_t i = stack_.size(); i-- > 0;) sample.stack = builder_.stack(sample.stack, stack_[i]);
        if (count_column_ < types_.size()) sample.hits = hits_of_count(values_[count_column_]);
        if (values_.size() > builder_.data().metrics.size()) {
            values_.erase(values_.begin() + static_cast<std::ptrdiff_t>(count_column_));
        }
        builder_.add(sample, values_);
    }

    void read_label(std::string_view message) {
        PprofLabels::Label read;
        each_field(message, [&](const ProtoField& field) {
            if (field.tag == label::key) read.key = string(field.number());
            if (field.tag == label::str) read.text = string(field.number());
            if (field.tag == label::num) read.number = static_cast<std::int64_t>(field.number());
            if (field.tag == label::num_unit) read.unit = string(field.number());
        });
        labels_.add(read);
    }

    // A heap profile has a period too, but its values are no multiples of it.
    void apply_period() {
        Data& data = builder_.data();
        if (period_ <= 0 || period_type_ != data.metrics[0]) return;
        for (std::size_t i = 0; i < data.samples.size(); ++i) {
            if (std::fmod(data.value(i), period_) != 0) return;
        }
        data.metrics[0].period = period_;
        if (count_column_ < types_.size()) return;
        for (std::size_t i = 0; i < data.samples.size(); ++i)
            data.samples[i].hits = hits_of_count(data.value(i) / period_);
    }

    std::string_view bytes_;
    Builder builder_{{}};
    PprofLabels labels_{builder_};
    std::vector<StringId> strings_;
    std::vector<Metric> types_;
    Metric period_type_;
    double period_ = 0;
    StringId default_type_ = no_string;
    std::size_t count_column_ = 0;
    std::vector<std::string_view> location_messages_;
    Table<StringId> modules_{"mapping"};
    Table<Function> functions_{"function"};
    Table<Frames> locations_{"location"};
    std::vector<FrameId> frames_, stack_;
    std::vector<double> values_;
};

}  // namespace

Data read_pprof(std::string_view bytes) try {
    std::vector<std::string_view> table;
    std::optional<std::string_view> saved_form;
    each_field(bytes, [&](const ProtoField& field) {
        if (field.tag == profile::string_table) table.push_back(field.bytes());
        if (field.tag != profile::saved_form) return;
        if (saved_form) refuse("it is several profiles in one file; name them one by one");
        saved_form = field.bytes();
    });
    return saved_form ? decode_saved_form(*saved_form, table) : PprofReader(bytes, table).read();
} catch (const protozero::end_of_buffer_exception&) {
    throw Error("it is truncated: its pprof data ends inside a field");
} catch (const protozero::exception&) {
    refuse("a field has the wrong type or number");
}

}  // namespace wick::formats
