// PROGRAM CASE [SECONDS] runs one case and prints "ok CASE", or says why it has failed and exits with 1.
// PROGRAM list prints each case with its traits.
#include "host.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace hosts {

const char* case_name = "";
double duration = 1, deadline = 0;

namespace {

const Case* first_case = nullptr;
const Case** last_link = &first_case;
double least_cpu = 0;

// Sums 1..n the slow way, with no calls and almost no stack.
[[gnu::noinline]] uint64_t sum_to(uint64_t n) {
    uint64_t sum = 0;
    for (uint64_t i = 1; i <= n; ++i) {
        sum += i;
        keep(sum);
    }
    return sum;
}

}  // namespace

Case::Case(const char* its_name, void (*its_run)(), const char* its_traits)
    : name(its_name), run(its_run), traits(its_traits) {
    *last_link = this;
    last_link = &next;
}

[[gnu::weak]] void open_profile() {}
[[gnu::weak]] void close_profile() {}
[[gnu::weak]] void in_step(void (*work)()) { work(); }

double now(clockid_t clock) {
    timespec time;
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

bool running() {
    static std::atomic<double> overtime_end;
    const double time = now();
    if (time < deadline || time < overtime_end) return true;
    const double missing = least_cpu - now(CLOCK_PROCESS_CPUTIME_ID);
    if (missing > 0) overtime_end = time + std::max(missing, 0.02);
    return missing > 0;
}

void check(bool condition, const char* reason) {
    if (condition) return;
    dprintf(STDERR_FILENO, "FAIL %s: %s (errno %d)\n", case_name, reason, errno);
    _exit(1);
}

void report_ok() { dprintf(STDOUT_FILENO, "ok %s\n", case_name); }

void compute(uint64_t n) { check(sum_to(n) == n * (n + 1) / 2, "wrong sum"); }

void compute_for(double seconds) {
    for (double end = now() + seconds; now() < end;) compute();
}

void compute_until_deadline() {
    while (running()) compute();
}

void churn_heap(int rounds) {
    std::array<unsigned char*, 64> blocks{};
    uint32_t random = 1;
    for (int i = 0; i < rounds; ++i) {
        random = random * 1664525 + 1013904223;
        const size_t slot = random >> 26;
        check(!blocks[slot] || blocks[slot][0] == slot, "heap block changes");
        free(blocks[slot]);
        blocks[slot] = static_cast<unsigned char*>(malloc(1 + (random >> 8) % (16 * KiB)));
        check(blocks[slot] != nullptr, "malloc fails");
        blocks[slot][0] = static_cast<unsigned char>(slot);
    }
    for (auto* block : blocks) free(block);
}

void churn_heap_until_deadline() {
    while (running()) churn_heap(2000);
}

void throw_and_catch() {
    int destroyed = 0;
    try {
        CountOnExit outer{destroyed};
        descend(8, [&] {
            CountOnExit inner{destroyed};
            if (destroyed == 0) throw std::runtime_error("expected");
        });
        check(false, "exception is lost");
    } catch (const std::runtime_error& error) {
        check(destroyed == 2 && error.what() == std::string_view("expected"), "unwinding goes wrong");
    }
}

void check_status(int status, int expected) {
    check(!WIFSIGNALED(status), WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
    check(WEXITSTATUS(status) == expected, "child has the wrong exit code");
}

void await_child(pid_t child, int expected) {
    int status = 0;
    check(child > 0 && waitpid(child, &status, 0) == child, "waitpid fails");
    check_status(status, expected);
}

void fork_repeatedly(void (*body)()) {
    auto workers = start_threads(1, compute_until_deadline);
    while (running()) {
        const pid_t child = fork();
        if (child == 0) {
            body();
            exit(7);
        }
        await_child(child, 7);
    }
    check(waitpid(-1, nullptr, WNOHANG) == -1 && errno == ECHILD, "process has an unknown child");
}

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

GuardedMemory::GuardedMemory(size_t size) : size_(size) {
    void* base = mmap(nullptr, size + 2 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    check(base != MAP_FAILED, "mmap fails");
    data_ = static_cast<char*>(base) + page_size();
    protect(PROT_READ | PROT_WRITE);
}

GuardedMemory::~GuardedMemory() { munmap(data_ - page_size(), size_ + 2 * page_size()); }

void GuardedMemory::protect(int access) { check(mprotect(data_, size_, access) == 0, "mprotect fails"); }

Plugin::Plugin(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) check(false, dlerror());
}

Plugin::~Plugin() { dlclose(handle_); }

bool Plugin::call(const char* function, int argument) const {
    return reinterpret_cast<bool (*)(int)>(dlsym(handle_, function))(argument);
}

}  // namespace hosts

int main(int argc, char** argv) {
    using namespace hosts;
    const std::string_view wanted = argc > 1 ? argv[1] : "";
    for (const Case* entry = first_case; entry != nullptr; entry = entry->next) {
        if (wanted == "list") std::printf("%s %s\n", entry->name, entry->traits);
        if (wanted != entry->name) continue;
        case_name = entry->name;
        if (argc > 2) duration = std::atof(argv[2]);
        if (std::strstr(entry->traits, "opens_late") == nullptr) open_profile();
        deadline = now() + duration;
        least_cpu = now(CLOCK_PROCESS_CPUTIME_ID) + duration / 2;
        entry->run();
        close_profile();
        report_ok();
        return 0;
    }
    if (wanted == "list") return 0;
    std::fprintf(stderr, "usage: %s CASE [SECONDS] | list\n", argv[0]);
    return 2;
}
