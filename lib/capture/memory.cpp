#include "capture/memory.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <cerrno>

#include "capture/x86_64.hpp"

namespace wick::capture {

void* map_pages(std::size_t size) {
    const long address =
        system_call(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (address < 0) return nullptr;
    // One huge page would cost more than all that is ever touched.
    system_call(SYS_madvise, address, size, MADV_NOHUGEPAGE);
    return reinterpret_cast<void*>(address);
}

bool Memory::read_checked(std::uint64_t address, std::uint64_t& word) {
    const std::uint64_t skew = address % 8;
    if (!read_aligned(address - skew, word)) return false;
    if (skew == 0) return true;
    std::uint64_t next = 0;
    if (!read_aligned(address - skew + 8, next)) return false;
    word = (word >> (8 * skew)) | (next << (64 - 8 * skew));
    return true;
}

bool Memory::read_aligned(std::uint64_t address, std::uint64_t& word) {
    const std::uint64_t page = address & ~(page_size - 1);
    if (page == 0) return false;
    std::size_t place = 0;
    while (place < remembered_pages && pages_[place] != page) ++place;
    if (place == remembered_pages) {
        place = oldest_++ % remembered_pages;
        pages_[place] = admit(page, place) ? page : 0;
        if (pages_[place] == 0) return false;
    }
    word = copies_ != nullptr ? (*copies_)[place][(address - page) / 8]
                              : *reinterpret_cast<const volatile std::uint64_t*>(address);
    return true;
}

bool Memory::admit(std::uint64_t page, std::size_t place) {
    // The kernel reads the new mask before it rejects the operation, so the error tells if the page is readable.
    if (copies_ == nullptr) return system_call(SYS_rt_sigprocmask, -1, page, nullptr, 8) == -EINVAL;

    const iovec to{(*copies_)[place].data(), page_size}, from{reinterpret_cast<void*>(page), page_size};
    // By thread id, since the process's own has no memory once the main thread has left.
    return system_call(SYS_process_vm_readv, system_call(SYS_gettid), &to, 1, &from, 1, 0) == page_size;
}

}  // namespace wick::capture
