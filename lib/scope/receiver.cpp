#include "scope/receiver.hpp"

#include <protozero/pbf_message.hpp>

#include <csignal>

#include "capture/handler.hpp"

namespace wick::scope {
namespace {

using namespace sampler::wire;

// Reads a message whose fields are all there, in their order.
template <class Field>
class Fields {
public:
    explicit Fields(protozero::data_view bytes) : message_(bytes) {}

    std::int64_t number(Field field) { return next(field, protozero::pbf_wire_type::varint).get_int64(); }
    std::string_view text(Field field) {
        const protozero::data_view view = next(field, protozero::pbf_wire_type::length_delimited).get_view();
        return {view.data(), view.size()};
    }
    template <class Small>
    Small at_most(Field field, Small largest) {
        const auto value = static_cast<std::uint64_t>(number(field));
        if (value > static_cast<std::uint64_t>(largest)) throw protozero::invalid_tag_exception();
        return static_cast<Small>(value);
    }

private:
    protozero::pbf_message<Field>& next(Field field, protozero::pbf_wire_type type) {
        if (!message_.next(field, type)) throw protozero::end_of_buffer_exception();
        return message_;
    }

    protozero::pbf_message<Field> message_;
};

}  // namespace

Receiver::Receiver(const Invitation& invitation, std::size_t taps)
    : token_(invitation.token),
      last_metric_(static_cast<std::uint8_t>(invitation.request.metrics.size() - 1)),
      taps_(taps, {RawProfile(invitation.request, capture::now())}) {}

Sender::Thread& Receiver::thread_of(Sender& sender, std::uint32_t serial) const {
    Sender::Thread& thread = sender.threads[serial];
    thread.entries.resize(taps_.size());
    return thread;
}

bool Receiver::read_chunk(Sender& sender, std::string_view chunk) try {
    const std::lock_guard lock(mutex_);
    for (protozero::pbf_message<Event> events(chunk.data(), chunk.size()); events.next();) {
        if (events.wire_type() != protozero::pbf_wire_type::length_delimited) return false;
        const Event event = events.tag();
        const protozero::data_view bytes = events.get_view();
        if (event == Event::hello) read_hello(sender, bytes);
        if (!sender.admitted) return false;
        if (event == Event::module) read_module(sender, bytes);
        if (event == Event::thread) read_thread(sender, bytes);
        if (event == Event::sample) read_sample(sender, bytes);
        if (event == Event::step) read_step(sender, bytes);
        if (event == Event::note) {
            for (Tap& tap : taps_) tap.raw.note(bytes.to_string());
        }
        if (event == Event::progress) read_progress(sender, bytes);
    }
    return true;
} catch (const protozero::exception&) {
    return false;
}

void Receiver::read_hello(Sender& sender, protozero::data_view bytes) {
    Fields<Hello> fields(bytes);
    sender.admitted = fields.text(Hello::token) == token_;
    if (!sender.admitted) return;
    has_heard_ = true;
    sender.program = fields.text(Hello::name);
    const std::int64_t cpu = fields.number(Hello::cpu), earlier = std::exchange(last_cpu_[sender.pid], cpu);
    // A clock that has gone back is that of a new process with the same id.
    const std::int64_t unseen = cpu >= earlier ? cpu - earlier : cpu;
    seen_cpu_ += unseen;
    for (Tap& tap : taps_) tap.raw.add_unsampled(sampler::Gap::program_start, capture::now(), unseen);
}

void Receiver::read_module(Sender& sender, protozero::data_view bytes) {
    Fields<Module> fields(bytes);
    const auto own_id = fields.at_most<capture::ModuleId>(Module::id, capture::module_limit);
    symbols::ModuleSource source{std::string(fields.text(Module::path)), std::string(fields.text(Module::head))};
    source.is_program = fields.number(Module::is_program) != 0;
    // The process may see other files than this one does.
    const std::string process = "/proc/" + std::to_string(sender.pid);
    source.other_paths = {source.is_program ? process + "/exe" : process + "/root" + source.path};

    const std::pair key(source.path, source.head);
    if (!module_ids_.contains(key) && module_ids_.size() < UINT16_MAX) {
        const auto id = static_cast<capture::ModuleId>(module_ids_.size() + 1);
        modules_.add(module_ids_[key] = id, source);
    }
    if (const auto found = module_ids_.find(key); found != module_ids_.end()) sender.modules[own_id] = found->second;
}

void Receiver::read_thread(Sender& sender, protozero::data_view bytes) {
    Fields<ThreadField> fields(bytes);
    const auto serial = fields.at_most(ThreadField::serial, UINT32_MAX);
    Sender::Thread& thread = thread_of(sender, serial);
    thread.info = {serial, fields.at_most(ThreadField::tid, INT32_MAX), std::string(fields.text(ThreadField::name))};
    const bool ended = fields.number(ThreadField::ended) != 0;
    for (std::size_t tap = 0; tap < taps_.size(); ++tap) {
        const auto [index, piece] = thread.entries[tap];
        if (piece == taps_[tap].piece) taps_[tap].raw.update_thread(index, thread.info.name, ended);
    }
    if (ended) sender.threads.erase(serial);
}

// Gives it an index in each tap's piece.
Sender::Thread& Receiver::listed_thread(Sender& sender, std::uint32_t serial) {
    Sender::Thread& thread = thread_of(sender, serial);
    for (std::size_t tap = 0; tap < taps_.size(); ++tap) {
        auto& [index, piece] = thread.entries[tap];
        if (std::exchange(piece, taps_[tap].piece) == taps_[tap].piece) continue;
        index = taps_[tap].raw.add_thread({sender.pid, thread.info.tid, thread.info.name, sender.program});
    }
    return thread;
}

void Receiver::read_step(Sender& sender, protozero::data_view bytes) {
    Fields<StepField> fields(bytes);
    const Sender::Thread& thread = listed_thread(sender, fields.at_most(StepField::thread, UINT32_MAX));
    const sampler::StepRun run{.context = fields.text(StepField::context),
                               .start = fields.at_most(StepField::start, INT64_MAX),
                               .end = fields.at_most(StepField::end, INT64_MAX),
                               .duration = fields.at_most(StepField::duration, INT64_MAX),
                               .self = fields.at_most(StepField::self, INT64_MAX),
                               .count = fields.at_most(StepField::count, UINT64_MAX),
                               .sequence_id = fields.at_most(StepField::sequence_id, UINT64_MAX),
                               .is_continuation = fields.number(StepField::is_continuation) != 0,
                               .is_open = fields.number(StepField::is_open) != 0};
    for (std::size_t tap = 0; tap < taps_.size(); ++tap) taps_[tap].raw.add_step(run, thread.entries[tap].index);
}

void Receiver::read_sample(Sender& sender, protozero::data_view bytes) {
    Fields<SampleField> fields(bytes);
    const Sender::Thread& thread = listed_thread(sender, fields.at_most(SampleField::thread, UINT32_MAX));
    const std::string_view places = fields.text(SampleField::places);
    places_.resize(places.size() / sizeof(capture::Place));
    places.copy(reinterpret_cast<char*>(places_.data()), places_.size() * sizeof(capture::Place));
    for (capture::Place& place : places_) {
        const auto module = sender.modules.find(capture::module_of(place));
        place = module != sender.modules.end() ? capture::place_in(module->second, capture::address_of(place))
                                               : unknown_code;
    }
    const sampler::Sample sample{.places = places_,
                                 .context = fields.text(SampleField::context),
                                 .time = fields.number(SampleField::time),
                                 .value = fields.number(SampleField::value),
                                 .hits = fields.at_most(SampleField::hits, UINT32_MAX),
                                 .metric = fields.at_most(SampleField::metric, last_metric_),
                                 .state = fields.at_most(SampleField::state, State::sleep),
                                 .gap = fields.at_most(SampleField::gap, sampler::last_gap),
                                 .cut = fields.number(SampleField::cut) != 0,
                                 .whole = fields.number(SampleField::whole) != 0};
    if (places_.empty() && sample.gap == sampler::Gap::none) return;
    for (std::size_t tap = 0; tap < taps_.size(); ++tap) taps_[tap].raw.add(sample, thread.entries[tap].index);
}

void Receiver::read_progress(const Sender& sender, protozero::data_view bytes) {
    Fields<ProgressField> fields(bytes);
    const sampler::Progress progress{capture::now(), fields.number(ProgressField::used),
                                     static_cast<std::uint64_t>(fields.number(ProgressField::dropped))};
    for (Tap& tap : taps_) tap.raw.add(progress);
    const std::int64_t cpu = fields.number(ProgressField::cpu);
    seen_cpu_ += cpu - std::exchange(last_cpu_[sender.pid], cpu);
}

void Receiver::program_ended(std::int64_t cpu) {
    const std::lock_guard lock(mutex_);
    for (auto& [raw, piece] : taps_) {
        raw.add_unsampled(sampler::Gap::out_of_reach, capture::now(), std::max<std::int64_t>(0, cpu - seen_cpu_));
        if (!has_heard_)
            raw.note("no process reported: the program ended at once, or wick could not be loaded into it");
    }
}

void Receiver::note(std::string_view text) {
    const std::lock_guard lock(mutex_);
    for (Tap& tap : taps_) tap.raw.note(text);
}

// A server may fork for months. All that a process had sent by one piece has been read by the next.
void Receiver::forget_ended_processes() {
    const auto is_gone = [](pid_t pid) { return kill(pid, 0) != 0 && errno == ESRCH; };
    for (const pid_t pid : std::exchange(gone_, {})) {
        if (is_gone(pid)) last_cpu_.erase(pid);
    }
    for (const auto& [pid, cpu] : last_cpu_) {
        if (is_gone(pid)) gone_.push_back(pid);
    }
}

Recording Receiver::take(std::size_t tap, const Origin& origin) {
    std::unique_lock lock(mutex_);
    if (tap == 0) forget_ended_processes();
    taps_[tap].raw.add(sampler::Progress{capture::now()});
    RawProfile raw = taps_[tap].raw.cut();
    ++taps_[tap].piece;
    lock.unlock();
    return name_profile(std::move(raw), modules_, origin);
}

}  // namespace wick::scope
