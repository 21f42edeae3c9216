// Gets ready what the handler uses but may not set up itself.
#pragma once

#include <string>

#include "capture/modules.hpp"

namespace wick::sampler {

// At load time: loads libunwind, and finds the clock and the modules that stay loaded. Later, a fork could leave the
// loader's lock held.
void ask_loader();

// Before the first profile, on any thread: maps the ring and the tables. Throws `Error` without memory.
void prepare_capture();

void empty_ring_in_child();

// What leads to a module's file.
struct ModuleFile {
    std::string path;
    std::string head;
    bool is_program = false;
};
// It may read /proc, so it is for wick's own threads.
ModuleFile find_module_file(capture::ModuleId module);

}  // namespace wick::sampler
