#include "model/builder.hpp"

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <numeric>

namespace wick::model {
namespace {

// The table masks the hash, so every input bit has to reach the low ones.
std::size_t mix(std::uint64_t high, std::uint64_t low) {
    const std::uint64_t product = ((high << 32 | high >> 32) ^ low) * 0x9e3779b97f4a7c15;
    return product ^ (product >> 32);
}

// The index of strings holds no second copy of them.
struct StringKey {
    StringId id;
    std::uint32_t hash;

    bool operator==(const StringKey&) const = default;
};

struct StringProbe {
    std::string_view text;
    std::uint32_t hash;
    const std::vector<std::string>& strings;

    bool operator==(const StringKey& key) const { return key.hash == hash && strings[key.id] == text; }
};

struct Hash {
    std::size_t operator()(const StringKey& key) const { return key.hash; }
    std::size_t operator()(const StringProbe& probe) const { return probe.hash; }
    std::size_t operator()(const Function& f) const { return mix(mix(f.name, f.full_name), mix(f.file, f.module)); }
    std::size_t operator()(const Frame& f) const { return mix(f.function, f.line); }
    std::size_t operator()(std::pair<StackId, FrameId> stack) const { return mix(stack.first, stack.second); }
};

template <class Key>
using Index = tsl::robin_map<Key, std::uint32_t, Hash, std::equal_to<>>;

template <class Map, class Key, class Entry>
std::uint32_t intern(Map& index, const Key& key, std::vector<Entry>& table, const Entry& entry) {
    const auto [place, is_new] = index.try_emplace(key, static_cast<std::uint32_t>(table.size()));
    if (is_new) table.push_back(entry);
    return place->second;
}

void sort_by_time(Data& data) {
    if (std::ranges::is_sorted(data.samples, {}, &Sample::time)) return;
    std::vector<std::size_t> order(data.samples.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return data.samples[index].time; });

    std::vector<Sample> samples;
    std::vector<double> values;
    samples.reserve(data.samples.size());
    values.reserve(data.values.size());
    for (const std::size_t index : order) {
        samples.push_back(data.samples[index]);
        for (const double value : data.values_of(index)) values.push_back(value);
    }
    data.samples = std::move(samples);
    data.values = std::move(values);
}

}  // namespace

struct Builder::Indexes {
    tsl::robin_set<StringKey, Hash, std::equal_to<>> strings;
    Index<Function> functions{{Function{}, 0}};
    Index<Frame> frames{{Frame{}, 0}};
    // Most stacks have one callee at most. Only the further ones cost a place in a hash table.
    std::vector<std::pair<StackId, FrameId>> first_callee{1};
    Index<std::pair<StackId, FrameId>> further_callees;
    std::map<Thread, ThreadId> threads{{Thread{}, no_thread}};
    std::map<Context, ContextId> contexts{{Context{}, no_context}};
};

Builder::Builder(std::vector<Metric> metrics) : indexes_(std::make_unique<Indexes>()) {
    data_.metrics = std::move(metrics);
}
Builder::Builder(Builder&&) noexcept = default;
Builder& Builder::operator=(Builder&&) noexcept = default;
Builder::~Builder() = default;

StringId Builder::string(std::string_view text) {
    if (text.empty()) return no_string;
    const StringProbe probe{text, static_cast<std::uint32_t>(std::hash<std::string_view>{}(text)), data_.strings};
    if (const auto known = indexes_->strings.find(probe); known != indexes_->strings.end()) return known->id;
    const auto id = static_cast<StringId>(data_.strings.size());
    data_.strings.emplace_back(text);
    indexes_->strings.insert({id, probe.hash});
    return id;
}

FunctionId Builder::function(const Function& function) {
    return intern(indexes_->functions, function, data_.functions, function);
}

FrameId Builder::frame(const Frame& frame) { return intern(indexes_->frames, frame, data_.frames, frame); }

FrameId Builder::named_frame(std::string_view name, Owner owner) {
    return frame({.function = function({.name = string(name), .owner = owner})});
}

StackId Builder::stack(StackId callers, FrameId frame) {
    const auto next = static_cast<StackId>(data_.stacks.size());
    if (auto& [first, first_frame] = indexes_->first_callee[callers]; first == empty_stack) {
        first = next;
        first_frame = frame;
    } else if (first_frame == frame) {
        return first;
    } else if (const auto [place, is_new] = indexes_->further_callees.try_emplace({callers, frame}, next); !is_new) {
        return place->second;
    }
    data_.stacks.push_back({callers, frame});
    indexes_->first_callee.emplace_back();
    return next;
}

ThreadId Builder::thread(const Thread& thread) { return intern(indexes_->threads, thread, data_.threads, thread); }

ContextId Builder::context(const Context& context) {
    return intern(indexes_->contexts, context, data_.contexts, context);
}

void Builder::add(const Sample& sample, std::span<const double> values) {
    assert(values.size() == data_.metrics.size());
    data_.samples.push_back(sample);
    for (const double value : values) data_.values.push_back(value);
}

Data Builder::finish() && {
    indexes_.reset();
    if (data_.timed) sort_by_time(data_);
    return std::move(data_);
}

}  // namespace wick::model
