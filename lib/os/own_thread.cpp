#include "os/own_thread.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <span>
#include <utility>

#include "os/per_process.hpp"
#include "os/tls_table.hpp"
#include "os/unchecked.hpp"

namespace wick::os {

[[gnu::tls_model("initial-exec")]] constinit thread_local bool acting_for_wick = false;

namespace {

// The demangler and the writers recurse, whatever stack size the host has made the default.
constexpr std::size_t stack_size = 8 << 20;

[[gnu::tls_model("initial-exec")]] thread_local bool aside = false, host_waits = false;

struct Entry {
    static constexpr pid_t unused = 0, starting = -1;

    std::atomic<pid_t> tid;
    std::atomic<clockid_t> clock;
    void (*body)(void*) = nullptr;
    void* argument = nullptr;
    const char* outermost_frame = nullptr;
};

constinit std::array<Entry, 1024> entries;
std::atomic<std::size_t> entries_used;
std::atomic<std::int64_t> ended_cpu_time;
std::atomic<unsigned> endings;  // Changes whenever time moves from an entry to `ended_cpu_time`.

// glibc's count of threads, which it exports for debuggers. The thread that takes it to 0 calls exit. That must be the
// host's last, so wick's are not counted while they run.
std::atomic<unsigned>* counted_threads = nullptr;

bool forked_inside_loader = false;

std::int64_t read_clock(clockid_t clock) {
    timespec time{};
    return syscall(SYS_clock_gettime, clock, &time) == 0 ? time.tv_sec * 1'000'000'000 + time.tv_nsec : 0;
}

Entry* claim_entry() {
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (pid_t unused = Entry::unused; !entries[index].tid.compare_exchange_strong(unused, Entry::starting))
            continue;
        for (std::size_t used = entries_used; used <= index && !entries_used.compare_exchange_weak(used, index + 1);) {
        }
        return &entries[index];
    }
    return nullptr;
}

void* run_entry(void* argument) {
    Entry& entry = *static_cast<Entry*>(argument);
    acting_for_wick = true;
    pthread_setname_np(pthread_self(), "wick");
    clockid_t clock = 0;
    pthread_getcpuclockid(pthread_self(), &clock);
    entry.clock = clock;
    entry.outermost_frame = static_cast<const char*>(__builtin_frame_address(0));
    entry.tid = gettid();

    {
        const UncheckedInHost unchecked;
        entry.body(entry.argument);
    }

    ++endings;
    ended_cpu_time += read_clock(clock);
    entry.tid = Entry::unused;
    ++endings;
    // At 0 the process is exiting already, and this thread must not make it exit again.
    if (counted_threads != nullptr && counted_threads->fetch_add(1) == 0) counted_threads->fetch_add(1);
    return nullptr;
}

// Otherwise a library's warning would land in the next file that is opened, or fail and set the error flag of a stream
// that the host shares.
void occupy_standard_descriptors() {
    // By system calls, since a sanitizer would take these for the host's standard descriptors. A chroot may lack /dev.
    if (syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR) < 0) syscall(SYS_memfd_create, "wick", 0);
    syscall(SYS_dup3, STDIN_FILENO, STDOUT_FILENO, 0);
    syscall(SYS_dup3, STDIN_FILENO, STDERR_FILENO, 0);
}

struct Job {
    const std::function<void()>& work;
    bool leaves_descriptors;
    bool is_for_host = !acting_for_wick;
    std::exception_ptr failure;
};

void run_job(void* argument) {
    Job& job = *static_cast<Job*>(argument);
    host_waits |= job.is_for_host;
    if (job.leaves_descriptors) leave_host_descriptors();
    try {
        job.work();
    } catch (...) {
        job.failure = std::current_exception();
    }
}

// On a thread of the host's, a write that fails must leave no signal behind, and must not be cancelled.
void run_job_here(Job& job) {
    constexpr std::uint64_t from_writes = 1U << (SIGPIPE - 1) | 1U << (SIGXFSZ - 1);
    std::uint64_t mask = 0, pending = 0;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &from_writes, &mask, sizeof mask);
    syscall(SYS_rt_sigpending, &pending, sizeof pending);

    job.leaves_descriptors = false;
    run_job(&job);

    const std::uint64_t raised = from_writes & ~pending;
    const timespec no_wait{};
    while (syscall(SYS_rt_sigtimedwait, &raised, nullptr, &no_wait, sizeof raised) > 0) {
    }
    const std::uint64_t added = from_writes & ~mask;
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &added, nullptr, sizeof added);
    pthread_setcancelstate(cancel_state, nullptr);
}

void run_and_wait(Job job) {
    if (aside) return job.work();
    if (pthread_t thread; start_own_thread(thread, run_job, &job) == 0) {
        join_own_thread(thread);
    } else {
        // A host that is out of threads still gets its profile.
        run_job_here(job);
    }
    if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace

void prepare_own_threads() {
    counted_threads = static_cast<std::atomic<unsigned>*>(dlsym(RTLD_DEFAULT, "__nptl_nthreads"));
    find_tls_table();
}

int start_own_thread(pthread_t& thread, void (*body)(void*), void* argument) {
    if (forked_inside_loader) return ENOTRECOVERABLE;
    Entry* entry = claim_entry();
    if (entry == nullptr) return EAGAIN;
    entry->body = body;
    entry->argument = argument;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    const bool exiting = counted_threads != nullptr && *counted_threads == 0;

    // The thread inherits this mask.
    sigset_t all, before;
    sigfillset(&all);
    const bool was_acting = std::exchange(acting_for_wick, true);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof(std::uint64_t));
    const int error = pthread_create(&thread, &attributes, run_entry, entry);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof(std::uint64_t));
    acting_for_wick = was_acting;
    pthread_attr_destroy(&attributes);

    if (error != 0) {
        entry->tid = Entry::unused;
    } else if (counted_threads != nullptr && counted_threads->fetch_sub(1) == 1 && !exiting) {
        // The host's last thread left just now, and took the new one for a reason to leave the process running.
        std::exit(0);
    }
    return error;
}

void join_own_thread(pthread_t thread) {
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_join(thread, nullptr);
    pthread_setcancelstate(cancel_state, nullptr);
}

bool is_own_thread(pid_t tid) {
    for (std::size_t index = 0; index < entries_used; ++index) {
        while (entries[index].tid == Entry::starting) usleep(20);
        if (entries[index].tid == tid) return true;
    }
    return false;
}

int own_thread_count() {
    int count = 0;
    for (std::size_t index = 0; index < entries_used; ++index) count += entries[index].tid != Entry::unused ? 1 : 0;
    return count;
}

std::int64_t host_cpu_time() {
    for (;;) {
        const unsigned endings_before = endings;
        std::int64_t own = ended_cpu_time;
        for (std::size_t index = 0; index < entries_used; ++index) {
            if (entries[index].tid > 0) own += read_clock(entries[index].clock);
        }
        if (endings == endings_before) return read_clock(CLOCK_PROCESS_CPUTIME_ID) - own;
    }
}

void forget_own_threads() {
    constexpr std::size_t used_stack = 256 << 10;
    for (Entry& entry : std::span(entries).first(entries_used)) {
        if (entry.tid.exchange(Entry::unused) <= 0) continue;
        abandon(entry.argument);
        abandon(entry.outermost_frame - used_stack, used_stack);
    }
    ended_cpu_time = 0;
    forked_inside_loader = tls_table_is_torn();
}

bool leave_host_descriptors() {
    aside = true;
    // Some releases of gVisor reject a bound above INT_MAX.
    if (close_range(0, INT_MAX, CLOSE_RANGE_UNSHARE) != 0) return false;
    occupy_standard_descriptors();
    return true;
}

void run_aside(const std::function<void()>& work) { run_and_wait({work, true}); }

void run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& work) {
    if (count < 2) return work(0);
    const std::function<void()> last = [&] { work(count - 1); }, rest = [&] { run_side_by_side(count - 1, work); };
    Job there{last, true}, here{rest, false};
    pthread_t thread{};
    // Otherwise the host's last thread may leave meanwhile, and this one is in no state to end the process.
    const bool may_start = !acting_for_wick || host_waits;
    const bool has_started = may_start && start_own_thread(thread, run_job, &there) == 0;
    run_job(&here);
    if (has_started) join_own_thread(thread);
    for (const Job* job : {&here, &there}) {
        if (job->failure) std::rethrow_exception(job->failure);
    }
    if (!has_started) last();
}

std::size_t processor_count() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

bool run_aside_with_host_descriptors(const std::function<void()>& work) {
    if (aside) return false;
    run_and_wait({work, false});
    return true;
}

}  // namespace wick::os
