#include "scope/module_table.hpp"

#include "os/own_thread.hpp"
#include "os/per_process.hpp"
#include "sampler/capture_setup.hpp"

namespace wick::scope {
namespace {

symbols::ModuleSource locate_own(capture::ModuleId id) {
    sampler::ModuleFile file = sampler::find_module_file(id);
    symbols::ModuleSource source{std::move(file.path), std::move(file.head), {}, file.is_program};
    if (file.is_program) source.other_paths = {"/proc/thread-self/exe"};
    return source;
}

struct OwnModules : ModuleTable {
    OwnModules() : ModuleTable(locate_own) {}
};

os::PerProcess<OwnModules> process_modules;

}  // namespace

// More threads would gain little, and each takes memory for a reader of its own.
ModuleTable::Entry::Entry(symbols::ModuleSource source)
    : module(std::move(source), {std::min<std::size_t>(os::processor_count(), 4), os::run_side_by_side}) {}

void ModuleTable::add(capture::ModuleId id, const symbols::ModuleSource& source) {
    const std::lock_guard lock(mutex_);
    entries_.try_emplace(id, source);
}

ModuleTable::Entry& ModuleTable::entry_for(capture::ModuleId id) {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(id); found != entries_.end()) return found->second;
    return entries_.try_emplace(id, locate_(id)).first->second;
}

std::vector<symbols::Module::Place> ModuleTable::name(capture::ModuleId id, std::span<const std::uint64_t> addresses,
                                                      model::Builder& builder) {
    Entry& entry = entry_for(id);
    const std::lock_guard lock(entry.mutex);
    return entry.module.name(addresses, builder);
}

ModuleTable& own_modules() { return *process_modules; }

}  // namespace wick::scope
