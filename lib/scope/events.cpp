#include <wick/events.hpp>

#include <unistd.h>

#include <boost/stacktrace/safe_dump_to.hpp>
#include <cerrno>

#include <wick/error.hpp>

#include "os/own_thread.hpp"
#include "os/per_process.hpp"
#include "sampler/sampler.hpp"
#include "sampler/step_stack.hpp"
#include "scope/event_table.hpp"
#include "scope/naming.hpp"

namespace wick {
namespace {

using scope::EventTable;

// A deeper stack keeps its inner frames. They lie on the caller's stack twice, which may be small.
constexpr std::size_t depth_limit = 512;

[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_recording = false;

// What wick itself does on this thread meanwhile is no event of the user's.
class Unrecorded {
public:
    Unrecorded() = default;
    Unrecorded(const Unrecorded&) = delete;
    Unrecorded& operator=(const Unrecorded&) = delete;
    ~Unrecorded() {
        is_recording = was_recording_;
        errno = error_;
    }

private:
    bool was_recording_ = std::exchange(is_recording, true);
    int error_ = errno;
};

bool can_record(unsigned process) { return process == os::process_generation && !is_recording && !os::acting_for_wick; }

}  // namespace

Events::Events(std::string name, std::string unit) {
    if (name.empty() || unit.empty()) throw Error("events need a name and a unit, such as allocations and bytes");
    const Unrecorded unrecorded;
    sampler::prepare_places();
    table_ = new EventTable({std::move(name), std::move(unit)});
    table_->start = capture::now();
    process_ = os::process_generation;
}

Events::~Events() {
    if (process_ != os::process_generation) {
        os::abandon(table_);
        return;
    }
    std::unique_lock lock(mutex_);
    const std::unique_ptr<EventTable> table(std::exchange(table_, nullptr));
    lock.unlock();
}

[[gnu::noinline]] void Events::record(std::uint64_t weight) noexcept {
    if (!can_record(process_)) return;
    // Room for the frames inside this call, and for the null that Boost ends with.
    std::array<const void*, depth_limit + 8> frames;
    std::span<const void*> stack;
    {
        const Unrecorded unrecorded;
        stack = {frames.data(), boost::stacktrace::safe_dump_to(frames.data(), sizeof frames)};
    }
    const auto caller = std::ranges::find(stack, __builtin_return_address(0));
    record_stack({caller != stack.end() ? caller : stack.begin(), stack.end()}, weight);
}

void Events::record_stack(const void* const* addresses, std::size_t count, std::uint64_t weight) noexcept {
    record_stack({addresses, count}, weight);
}

void Events::record_stack(std::span<const void* const> stack, std::uint64_t weight) noexcept {
    if (!can_record(process_) || weight == 0) return;
    const Unrecorded unrecorded;
    stack = {stack.begin(), std::ranges::find(stack, nullptr)};
    std::array<capture::Place, depth_limit> places;
    places.front() = scope::unknown_code;
    const std::size_t depth = std::min(stack.size(), places.size());
    capture::Memory memory;
    capture::Mapping mapping;
    for (std::size_t index = 0; index < depth; ++index) {
        const std::uint64_t call = reinterpret_cast<std::uint64_t>(stack[index]) - 1;
        if (!mapping.holds(call)) mapping = capture::find_mapping(call, memory);
        places[index] = mapping.place_of(call);
    }
    const sampler::Slot* slot = sampler::own_slot();
    const EventTable::Event event{.places = {places.data(), std::max<std::size_t>(depth, 1)},
                                  .context = slot != nullptr ? context_up_to(*slot, slot->context.size) : "",
                                  .tid = slot != nullptr ? slot->tid.load() : gettid(),
                                  .whole = depth == stack.size()};
    const std::lock_guard lock(mutex_);
    if (table_ != nullptr) table_->add(event, weight);
}

Recording Events::take() {
    if (process_ != os::process_generation) return {};
    const Unrecorded unrecorded;
    Recording recording;
    // The host's allocator may be waiting for `mutex_` with a lock of its own, so nothing is allocated under it.
    static os::PerProcess<std::mutex> taking;
    std::unique_lock one_at_a_time(*taking);
    auto table = std::make_unique<EventTable>(table_->metric);
    const std::int64_t time = table->start = capture::now();
    std::unique_lock lock(mutex_);
    table.reset(std::exchange(table_, table.release()));
    lock.unlock();
    one_at_a_time.unlock();

    os::run_aside([&] {
        scope::RawProfile raw = table->as_profile(time);
        const std::vector<std::string> warnings = raw.trust.notes;
        model::Data data = scope::name_profile(std::move(raw), scope::own_modules(), {table->metric.name}).data();
        // Nothing was sampled, so the summary holds only warnings, and the sums have no timestamps.
        data.metrics = {table->metric};
        data.trust = warnings.empty() ? std::nullopt : std::optional(Trust{.notes = warnings});
        data.timed = false;
        recording = Recording(std::move(data));
    });
    return recording;
}

}  // namespace wick
