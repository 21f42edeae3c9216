#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ostream>
#include <protozero/pbf_writer.hpp>

#include <wick/error.hpp>

#include "formats/gzip.hpp"
#include "formats/limits.hpp"
#include "formats/pprof.hpp"
#include "formats/pprof_pruner.hpp"
#include "formats/pprof_series.hpp"
#include "formats/pprof_sums.hpp"
#include "formats/saved_form.hpp"
#include "formats/strings.hpp"
#include "formats/units.hpp"
#include "formats/writers.hpp"
#include "model/text.hpp"

namespace wick::formats {
namespace {

using namespace model;
using namespace pprof;
using protozero::pbf_writer;

struct BodyHeader {
    std::int64_t timestamp_ns = 0;
    std::vector<std::string> warnings = {};  // Comments, after the sampling summary.
};

// One profile message. It writes each string, function and location when a sample first needs it, so that it is whole
// after any sample, and holds nothing that it does not use.
class Encoder {
public:
    Encoder(const Data& data, const PprofSums& sums, const BodyHeader& header, std::size_t depth = SIZE_MAX)
        : data_(data),
          sums_(sums),
          depth_(depth),
          strings_(data.strings.size()),
          function_ids_(data.functions.size()),
          location_ids_(sums.locations.size()) {
        out_.add_string(profile::string_table, "");
        write_heading(header);
    }

    [[nodiscard]] const std::string& bytes() const { return bytes_; }

    void add_sample(std::size_t index) {
        const Sample& sample = sums_.samples[index];
        const auto values = std::span(sums_.values).subspan(index * sums_.types.size(), sums_.types.size());
        ids_.clear();
        for (StackId stack = sample.stack; stack != empty_stack; stack = sums_.calls[stack].callers) {
            ids_.push_back(location_id(sums_.calls[stack].location));
        }
        if (ids_.size() > depth_) {
            const auto middle = ids_.begin() + static_cast<std::ptrdiff_t>(depth_ / 2);
            *ids_.erase(middle, middle + static_cast<std::ptrdiff_t>(ids_.size() - depth_)) = cut_location_id();
        }
        std::string message = labels_of(sample);
        pbf_writer fields(message);
        fields.add_packed_uint32(sample::location_id, ids_.begin(), ids_.end());
        fields.add_packed_int64(sample::value, values.begin(), values.end());
        add(profile::sample, message);
    }

    void add_saved_form() {
        add(profile::saved_form, encode_saved_form(data_, [&](StringId id) { return string(id); }));
    }

private:
    using Fields = std::initializer_list<std::pair<Tag, std::uint64_t>>;

    static std::string message_of(Fields fields) {
        std::string message;
        for (const auto& [tag, number] : fields) {
            if (number != 0) pbf_writer(message).add_uint64(tag, number);
        }
        return message;
    }

    void add(Tag tag, const std::string& message) {
        if (bytes_.size() + message.size() >= limits::whole_size - limits::mebibyte) {
            throw Error(fmt::format("the profile is larger than the {} GiB that pprof can hold: filter it first",
                                    limits::whole_size / limits::gibibyte));
        }
        out_.add_message(tag, message);
    }

    std::uint32_t new_string(std::string_view text) {
        add(profile::string_table, valid_utf8(text));
        return ++last_string_;
    }

    std::uint32_t string(StringId id) {
        if (strings_[id] == 0 && id != no_string) strings_[id] = new_string(data_.strings[id]);
        return strings_[id];
    }

    std::uint32_t text(std::string_view text) {
        std::uint32_t& index = texts_[std::string(text)];
        if (index == 0 && !text.empty()) index = new_string(text);
        return index;
    }

    void write_heading(const BodyHeader& header) {
        const auto value_type = [&](const Metric& type) {
            return message_of({{value_type::type, text(type.name)}, {value_type::unit, text(type.unit)}});
        };
        for (const Metric& type : sums_.types) add(profile::sample_type, value_type(type));
        const Metric& shown = sums_.types.back();
        add(profile::period_type, value_type(shown));
        const std::string numbers = message_of({{profile::time_nanos, header.timestamp_ns},
                                                {profile::duration_nanos, data_.duration},
                                                {profile::period, to_integer(shown.period)},
                                                {profile::comment, text(trust_line(data_))},
                                                {profile::default_sample_type, text(shown.name)}});
        bytes_ += numbers;
        for (const std::string& warning : header.warnings) {
            const std::uint32_t index = text(warning);
            out_.add_uint64(profile::comment, index);
        }

        // pprof takes the first mapping for the program.
        const auto own = std::ranges::find(data_.functions, Owner::user, &Function::owner);
        mapping_id(own != data_.functions.end() ? own->module : no_string);
    }

    // The flags keep pprof from looking for the file, to name its addresses again.
    std::uint32_t mapping_id(StringId module) {
        const auto [place, is_new] = mapping_ids_.try_emplace(module, mapping_ids_.size() + 1);
        if (!is_new) return place->second;
        std::string message = message_of({{mapping::id, place->second}, {mapping::filename, string(module)}});
        for (Tag flag = mapping::has_functions; flag <= mapping::has_inline_frames; ++flag) {
            pbf_writer(message).add_bool(flag, true);
        }
        add(profile::mapping, message);
        return place->second;
    }

    std::uint32_t function_id(FunctionId index) {
        if (function_ids_[index] != 0) return function_ids_[index];
        const Function& function = data_.functions[index];
        // pprof shortens a name that equals the system name, in a way of its own.
        const StringId full_name = function.full_name == function.name ? no_string : function.full_name;
        add(profile::function,
            message_of({{function::id, ++last_function_},
                        {function::name, function.name == no_string ? text(unknown_name) : string(function.name)},
                        {function::system_name, string(full_name)},
                        {function::filename, string(function.file)},
                        {function::start_line, function.line}}));
        return function_ids_[index] = last_function_;
    }

    std::uint32_t location_id(std::uint32_t index) {
        if (location_ids_[index] != 0) return location_ids_[index];
        std::string lines;
        StringId module = no_string;
        for (std::uint32_t at = index; at != 0; at = sums_.locations[at].inlined_into) {
            const Frame& frame = data_.frames[sums_.locations[at].frame];
            pbf_writer(lines).add_message(location::line, message_of({{line::function_id, function_id(frame.function)},
                                                                      {line::number, frame.line}}));
            module = data_.functions[frame.function].module;
        }
        add(profile::location,
            message_of({{location::id, ++last_location_}, {location::mapping_id, mapping_id(module)}}) + lines);
        return location_ids_[index] = last_location_;
    }

    std::uint32_t cut_location_id() {
        if (cut_location_ != 0) return cut_location_;
        add(profile::function, message_of({{function::id, ++last_function_}, {function::name, text(cut_marker)}}));
        cut_location_ = ++last_location_;
        std::string message =
            message_of({{location::id, cut_location_}, {location::mapping_id, mapping_id(no_string)}});
        pbf_writer(message).add_message(location::line, message_of({{line::function_id, last_function_}}));
        add(profile::location, message);
        return cut_location_;
    }

    // All are strings, as Pyroscope drops numbers. A key stands once, and the user's own labels come first.
    const std::string& labels_of(const Sample& sample) {
        const auto [place, is_new] = labels_.try_emplace({sample.thread, sample.context, sample.state});
        if (!is_new) return place->second;
        const Context& context = data_.contexts[sample.context];
        const Thread& thread = data_.threads[sample.thread];
        std::map<std::string, std::string, std::less<>> labels;
        for (const auto& [key, value] : context.labels) {
            const std::string& name = data_.strings[key];
            labels.emplace(name.starts_with("pprof::") ? "_" + name : name, data_.strings[value]);
        }
        std::string steps;
        for (const StringId step : context.steps)
            steps.append(steps.empty() ? "" : step_separator).append(data_.strings[step]);
        labels.emplace(step_key, steps);
        labels.emplace(thread_key, data_.strings[thread.name]);
        if (thread.pid != 0) labels.emplace(pid_key, std::to_string(thread.pid));
        if (thread.tid != 0) labels.emplace(tid_key, std::to_string(thread.tid));
        if (sample.state != State::running) labels.emplace(state_key, state_names[static_cast<int>(sample.state)]);
        for (const auto& [key, value] : labels) {
            if (key.empty() || value.empty()) continue;
            pbf_writer(place->second)
                .add_message(sample::label, message_of({{label::key, text(key)}, {label::str, text(value)}}));
        }
        return place->second;
    }

    const Data& data_;
    const PprofSums& sums_;
    std::size_t depth_;
    std::string bytes_;
    pbf_writer out_{bytes_};
    // What the entries of `data_` and `sums_` are numbered here; 0 until they are written.
    std::vector<std::uint32_t> strings_, function_ids_, location_ids_;
    std::map<std::string, std::uint32_t> texts_;
    std::map<StringId, std::uint32_t> mapping_ids_;
    std::map<std::tuple<ThreadId, ContextId, State>, std::string> labels_;
    std::uint32_t last_string_ = 0, last_function_ = 0, last_location_ = 0, cut_location_ = 0;
    std::vector<std::uint32_t> ids_;
};

struct EncodedBody {
    std::string bytes;
    std::size_t sample_count = 0;
};

// Encodes as many samples from `first_sample` on as fit `limits`. If not even one does, `bytes` exceeds the limit.
EncodedBody encode_body(const Data& data, const PprofSums& sums, const BodyHeader& header, const PprofLimits& limits,
                        std::size_t first_sample) {
    Encoder encoder(data, sums, header, limits.depth);
    const std::size_t max_count = std::min(limits.samples, sums.samples.size() - first_sample);
    std::size_t count = 0, size = encoder.bytes().size();
    for (; count < max_count; ++count) {
        encoder.add_sample(first_sample + count);
        if (encoder.bytes().size() > limits.size) break;
        size = encoder.bytes().size();
    }
    return {count > 0 ? encoder.bytes().substr(0, size) : encoder.bytes(), count};
}

PprofBody compress_body(const EncodedBody& body, const PprofLimits& limits) {
    if (body.bytes.size() > limits.size) {
        throw Error(
            fmt::format("a pprof body needs {} bytes, and PprofLimits::size is {}", body.bytes.size(), limits.size));
    }
    return {gzip(body.bytes), body.sample_count, body.bytes.size()};
}

std::int64_t get_timestamp(const Data& data, const PprofLimits& limits, std::size_t body_index) {
    constexpr std::uint64_t spacing_ns = 1'000'000;
    // The sum is unsigned, since a file's start time can be near the maximum.
    const auto timestamp_ns =
        static_cast<std::int64_t>(data.start_time != 0 ? data.start_time + body_index * spacing_ns : 0);
    return limits.map_timestamp ? limits.map_timestamp(timestamp_ns) : timestamp_ns;
}

std::vector<PprofBody> split_into_bodies(const Data& data, BodyHeader header, const PprofLimits& limits) {
    const PprofSums sums(data);
    std::vector<PprofBody> bodies;
    std::size_t next_sample = 0;
    do {
        header.timestamp_ns = get_timestamp(data, limits, bodies.size());
        bodies.push_back(compress_body(encode_body(data, sums, header, limits, next_sample), limits));
        next_sample += bodies.back().samples;
    } while (next_sample < sums.samples.size());
    return bodies;
}

// Returns nothing if `data` exceeds `limits`.
std::optional<EncodedBody> encode_all_samples(const Data& data, const BodyHeader& header, const PprofLimits& limits) {
    const PprofSums sums(data);
    if (sums.samples.size() > limits.samples) return std::nullopt;
    EncodedBody body = encode_body(data, sums, header, limits, 0);
    if (body.sample_count < sums.samples.size() || body.bytes.size() > limits.size) return std::nullopt;
    return body;
}

PprofBody prune_to_one_body(const Data& data, BodyHeader header, const PprofLimits& limits) {
    header.timestamp_ns = get_timestamp(data, limits, 0);
    if (const auto body = encode_all_samples(data, header, limits)) return compress_body(*body, limits);

    PprofPruner pruner(data);
    std::optional<EncodedBody> best_body;
    // Bisects the number of entries to keep, starting with all. Each trial costs the host CPU time, so 3% is close
    // enough.
    std::size_t low = 0, high = pruner.get_entry_count() + 1;
    for (std::size_t kept_count = high - 1; high - low > high / 32; kept_count = low + (high - low) / 2) {
        const PprofPruner::Result& pruned = pruner.prune(kept_count);
        BodyHeader pruned_header = header;
        for (const std::string& warning : pruned.warnings) {
            pruned_header.warnings.push_back(
                fmt::format("to fit {} samples and {} bytes, {}", limits.samples, limits.size, warning));
        }
        if (auto body = encode_all_samples(pruned.data, pruned_header, limits)) {
            best_body = std::move(body);
            low = kept_count + 1;
        } else {
            high = kept_count;
        }
    }
    if (best_body) return compress_body(*best_body, limits);
    throw Error(fmt::format("the profile does not fit PprofLimits::samples={} and size={} even with all stacks merged",
                            limits.samples, limits.size));
}

}  // namespace

void write_pprof(const Data& data, std::ostream& out) {
    const PprofSums sums(data);
    Encoder encoder(data, sums, {data.start_time});
    for (std::size_t sample = 0; sample < sums.samples.size(); ++sample) encoder.add_sample(sample);
    encoder.add_saved_form();
    const std::string packed = gzip(encoder.bytes());
    out.write(packed.data(), std::ssize(packed));
}

std::vector<PprofBody> plain_pprof(const Data& data, const PprofLimits& limits) {
    if (limits.samples == 0) throw Error("PprofLimits::samples is 0: it must be 1 or more");
    if (limits.depth < 3) throw Error("PprofLimits::depth must be 3 or more");
    BodyHeader header;
    std::optional<Data> series_data;
    if (limits.series_labels) series_data = fit_for_series(data, *limits.series_labels, header.warnings);
    const Data& source = series_data ? *series_data : data;
    if (limits.single_body) return {prune_to_one_body(source, std::move(header), limits)};
    return split_into_bodies(source, std::move(header), limits);
}

}  // namespace wick::formats
