// Turns places in modules into named frames.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/builder.hpp"
#include "symbols/crew.hpp"

namespace wick::symbols {

// An executable or library as the sampler saw it in memory.
struct ModuleSource {
    std::string path;  // Absolute, as users know it; "[vdso]" for the kernel's own library.
    std::string head;  // Its first bytes as they were loaded, with the build id. A file that differs is another build.
    std::vector<std::string> other_paths;  // Other ways to the same file, such as /proc/PID/exe, to try after `path`.
    bool is_program = false;
    std::string debug_folder = "/usr/lib/debug";  // Where the system keeps separate debug files.
};

// One module's names. It holds no descriptor between calls, since they may come from threads with different tables.
// One thread at a time may use it. Nothing here throws for a missing or damaged file: the names are then unknown.
class Module {
public:
    // Cheap. It gets hold of the file, so that the names survive the file's deletion, and reads nothing yet.
    explicit Module(ModuleSource source, const Crew& crew = {});
    Module(Module&&) noexcept;
    Module& operator=(Module&&) noexcept;
    ~Module();

    struct Place {
        std::vector<model::FrameId> frames;  // At least one: the real function first, then those inlined into it.
        bool named = false;                  // If not, the one frame is the module's: `[libfoo.so]`.
        bool is_syscall_wrapper = false;     // Internal to the C library. Its time belongs to its caller there.
    };

    // Names ELF virtual addresses, which are sorted and each inside an instruction. Indexes built here are kept.
    std::vector<Place> name(std::span<const std::uint64_t> addresses, model::Builder& builder);

private:
    struct Inner;
    std::unique_ptr<Inner> inner_;
};

}  // namespace wick::symbols
