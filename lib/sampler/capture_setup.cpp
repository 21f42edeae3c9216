#include "sampler/capture_setup.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <typeinfo>

#include <wick/error.hpp>

#include "capture/handler.hpp"
#include "capture/rule_cache.hpp"
#include "os/proc.hpp"
#include "sampler/private_libunwind.hpp"

extern "C" void* __libc_stack_end;

namespace wick::sampler {
namespace {

using capture::Mapping;

constexpr std::size_t ring_size = 4 << 20;

// The program, the loader, the vDSO, and wick with the libraries that it holds on to.
struct PermanentModule {
    Mapping mapping;
    const char* name = nullptr;
};
constinit std::array<PermanentModule, 6> permanent_modules;
std::size_t permanent_count = 0;

int add_if_permanent(dl_phdr_info* module, std::size_t, void*) {
    const std::array<std::uint64_t, permanent_modules.size()> anchors{
        getauxval(AT_PHDR),
        getauxval(AT_BASE),
        getauxval(AT_SYSINFO_EHDR),
        reinterpret_cast<std::uint64_t>(gnu_get_libc_version()),
        reinterpret_cast<std::uint64_t>(typeid(std::exception).name()),
        reinterpret_cast<std::uint64_t>(&permanent_count)};
    Mapping mapping{.start = UINT64_MAX, .bias = module->dlpi_addr};
    for (const Elf64_Phdr& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
        const std::uint64_t address = mapping.bias + segment.p_vaddr;
        if (segment.p_type == PT_GNU_EH_FRAME) mapping.unwind_table = address;
        if (segment.p_type != PT_LOAD) continue;
        mapping.start = std::min(mapping.start, address & ~(capture::page_size - 1));
        mapping.end = std::max(mapping.end, address + segment.p_memsz);
    }
    for (const Elf64_Phdr& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
        const std::uint64_t address = mapping.bias + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && mapping.unwind_table - address < segment.p_filesz) {
            mapping.unwind_end = address + segment.p_filesz;
        }
    }
    if (std::ranges::any_of(anchors, [&](std::uint64_t anchor) { return mapping.holds(anchor); })) {
        permanent_modules[permanent_count++] = {mapping, module->dlpi_name};
    }
    return 0;
}

std::uint64_t find_fiber_return() {
    std::array<char, 256> stack{};
    const auto fiber = std::make_unique<ucontext_t>();
    fiber->uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
    makecontext(fiber.get(), [] {}, 0);
    return capture::first_return_address(*fiber);
}

}  // namespace

void ask_loader() {
    load_private_libunwind();
    dl_iterate_phdr(add_if_permanent, nullptr);
    // libc's own, and not that of a sanitizer or of libfaketime.
    void* libc = dlopen(LIBC_SO, RTLD_NOW | RTLD_NOLOAD);
    capture::shared.clock = reinterpret_cast<int (*)(clockid_t, timespec*)>(dlsym(libc, "clock_gettime"));
}

void prepare_capture() {
    auto* ring = static_cast<capture::Ring::Word*>(capture::map_pages(ring_size));
    if (ring == nullptr || !capture::prepare_modules() || !capture::prepare_rule_cache()) {
        throw Error("cannot start profiling: there is no address space for 14 MiB of tables");
    }
    for (const auto& [mapping, name] : std::span(permanent_modules).first(permanent_count)) {
        capture::add_permanent_module(mapping, reinterpret_cast<std::uint64_t>(name));
    }
    capture::roots = {find_fiber_return(), reinterpret_cast<std::uint64_t>(__libc_stack_end)};
    capture::shared.ring.attach({ring, ring_size / sizeof *ring});
}

void empty_ring_in_child() {
    const std::span storage = capture::shared.ring.storage();
    if (storage.empty()) return;
    madvise(storage.data(), storage.size_bytes(), MADV_DONTNEED);
    capture::shared.ring.attach(storage);
}

ModuleFile find_module_file(capture::ModuleId module) {
    const capture::ModuleRecord* record = capture::module_record(module);
    // The handler that saw it first may have been preempted.
    for (int attempt = 0; record == nullptr && attempt < 100; ++attempt) {
        usleep(1000);
        record = capture::module_record(module);
    }
    if (record == nullptr) return {"[unknown]"};

    const std::string name = record->name.data();
    ModuleFile file{name, {reinterpret_cast<const char*>(record->head.data()), sizeof record->head}, name.empty()};
    if (record->first_start == getauxval(AT_SYSINFO_EHDR)) {
        file.path = "[vdso]";
    } else if (constexpr std::string_view self = "/proc/self"; name.starts_with(self)) {
        file.path.replace(0, self.size(), "/proc/" + std::to_string(getpid()));
    } else if (!name.starts_with('/') || name.size() + 1 == record->name.size()) {
        // A relative name held for the working directory of its time. If the library is gone, today's is the best try.
        file.path = os::mapped_file(record->first_start);
        const std::string_view last_part = std::string_view(name).substr(name.rfind('/') + 1);
        std::array<char, PATH_MAX> path{};
        const bool is_another =
            file.path.empty() || (!name.starts_with('/') && file.path.find(last_part) == file.path.npos);
        const char* given = name.empty() ? reinterpret_cast<const char*>(getauxval(AT_EXECFN)) : name.c_str();
        if (is_another) file.path = realpath(given, path.data()) != nullptr ? path.data() : given;
    }
    return file;
}

}  // namespace wick::sampler
