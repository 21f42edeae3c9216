// Rotates 10,000 times while libraries load and unload and threads come and go, and prints memory along the way.
#include <dlfcn.h>
#include <malloc.h>

#include <atomic>
#include <cstdio>
#include <fstream>
#include <thread>

#include <wick/wick.hpp>

#include "sampler/workloads.hpp"

using namespace std::chrono_literals;

namespace {

long resident_kibibytes() {
    long size = 0, pages = 0;
    std::ifstream("/proc/self/statm") >> size >> pages;
    return pages * 4;
}

void use_plugin(const char* path) {
    using Spin = void(double);
    void* const plugin = dlopen(path, RTLD_NOW);
    reinterpret_cast<void (*)(Spin*)>(dlsym(plugin, "work"))([](double) { wick::test::spin(0.002); });
    dlclose(plugin);
}

}  // namespace

int main() {
    constexpr int rotations = 10'000;
    std::atomic<int> done = 0, threads = 0;
    std::uint64_t samples = 0;
    const wick::Feed files = wick::rotate({.path = "churn.pb.gz", .every = 5ms, .keep = 10});
    const auto open = [&](const std::string& name, bool forked) {
        return [&, outlet = files.open(name, forked)](const wick::Piece& piece) {
            outlet(piece);
            samples += piece.recording.trust()->samples;
            ++done;
            if (done != 100 && done != 1000 && done % 2500 != 0) return;
            std::printf("| %d | %d | %lu | %ld KiB | %zu KiB |\n", done.load(), threads.load(), samples,
                        resident_kibibytes(), mallinfo2().uordblks / 1024);
        };
    };
    std::puts("| Rotations | Threads and loads | Samples | Resident | Heap in use |\n|---|---|---|---|---|");
    const wick::Continuous profile({files.every, open}, {.rate = 999});
    for (; done < rotations; threads += 2) {
        const std::jthread first(use_plugin, FIRST_PLUGIN);
        const std::jthread other(use_plugin, OTHER_PLUGIN);
    }
}
