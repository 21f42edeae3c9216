// The entry points of wick's private copy of libunwind. wick does not link the library: see sampler/private_libunwind.
#pragma once

#include <libunwind.h>

namespace wick::capture {

struct Libunwind {
    decltype(&unw_init_remote) init_remote = nullptr;
    decltype(&unw_reg_states_iterate) reg_states_iterate = nullptr;
    decltype(&unw_apply_reg_state) apply_reg_state = nullptr;
    decltype(&unw_get_reg) get_reg = nullptr;
    decltype(&unw_is_signal_frame) is_signal_frame = nullptr;
    // Exported for remote unwinders, but declared in no public header.
    int (*search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t*, unw_proc_info_t*, int, void*) = nullptr;
    unw_addr_space_t address_space = nullptr;  // Null if the library could not be loaded.
};

// Written once, at load time.
extern constinit Libunwind libunwind;

// The callbacks for `unw_create_addr_space`.
extern constinit unw_accessors_t unwind_accessors;

}  // namespace wick::capture
