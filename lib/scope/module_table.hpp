// The names of modules, by their numbers. Their indexes are kept, so a second profile is named sooner than the first.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "capture/modules.hpp"
#include "symbols/module.hpp"

namespace wick::scope {

// Any of wick's own threads may use it.
class ModuleTable {
public:
    using Locate = symbols::ModuleSource (*)(capture::ModuleId);

    // `locate` is asked for each module that has not been added.
    explicit ModuleTable(Locate locate = nullptr) : locate_(locate) {}

    // Both get hold of the module's file, which may be gone by the time that names are wanted.
    void add(capture::ModuleId id, const symbols::ModuleSource& source);
    void hold(capture::ModuleId id) { entry_for(id); }

    std::vector<symbols::Module::Place> name(capture::ModuleId id, std::span<const std::uint64_t> addresses,
                                             model::Builder& builder);

private:
    struct Entry {
        std::mutex mutex;
        symbols::Module module;

        explicit Entry(symbols::ModuleSource source);
    };

    Entry& entry_for(capture::ModuleId id);

    Locate locate_;
    std::mutex mutex_;
    std::map<capture::ModuleId, Entry> entries_;
};

// Those of this process.
ModuleTable& own_modules();

}  // namespace wick::scope
