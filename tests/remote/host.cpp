// A program that links wick::remote. Its words are steps, done in order:
//   rotate FILE, push URL, serve ADDRESS   start a continuous profile by the API, which a global then holds
//   push_copies URL N  prints a recording's total, and forks N that each push it through a feed of their own
//   parent SECONDS   computes in `parent_work` for that much CPU time
//   workers N SECONDS  forks N that compute in `worker_work`, and waits for them
//   serving          forks two workers, and all compute until the file `done` exists
//   daemon           forks, and the first process exits
//   forks N          forks N times, and each child uses OpenSSL and exits
//   close            closes every descriptor above 2
//   manners          fails if it can see any trace of wick in its descriptors or its signals
//   reuse            closes standard error, and opens the file `data` in its place
//   show NAME        prints that file of /proc, for this process and for its parent
//   clog             fills standard error, which is a pipe
//   leave            ends the main thread alone
#include <fcntl.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <wick/profile.hpp>
#include <wick/remote.hpp>
#include <wick/step.hpp>

#include "sampler/workloads.hpp"

namespace {

using namespace std::chrono_literals;
using wick::test::spin;

std::vector<wick::Continuous> profiles;

void parent_work(double seconds) { spin(seconds); }
void worker_work(double seconds) { spin(seconds); }

void until_done(void (*work)(double)) {
    for (const time_t start = time(nullptr); access("done", F_OK) != 0 && time(nullptr) < start + 120; usleep(40'000)) {
        work(0.02);
    }
}

void require(bool holds, const char* what) {
    if (holds) return;
    std::printf("failed: %s\n", what);
    std::exit(1);
}

template <class Work>
void fork_workers(int count, Work work) {
    for (int worker = 0; worker < count; ++worker) {
        if (fork() != 0) continue;
        work();
        std::exit(0);
    }
}

void wait_for_workers() {
    for (int status = 0; wait(&status) > 0;) require(status == 0, "a worker ends well");
}

int open_descriptors() {
    int count = 0;
    for (int descriptor = 0; descriptor < 2048; ++descriptor) count += fcntl(descriptor, F_GETFD) >= 0 ? 1 : 0;
    return count;
}

void check_manners() {
    struct sigaction on_pipe{};
    sigaction(SIGPIPE, nullptr, &on_pipe);
    require(on_pipe.sa_handler == SIG_DFL, "SIGPIPE has its default action");
    require(open_descriptors() == 3, "three descriptors are open");
}

void use_openssl() {
    std::array<unsigned char, 16> bytes{};
    require(RAND_bytes(bytes.data(), bytes.size()) == 1, "OpenSSL works");
}

void clog_standard_error() {
    fcntl(STDERR_FILENO, F_SETFL, O_NONBLOCK);
    while (write(STDERR_FILENO, "-", 1) == 1) {
    }
    fcntl(STDERR_FILENO, F_SETFL, 0);
}

void show(const std::string& name) {
    for (const pid_t pid : {getpid(), getppid()}) {
        std::cout << std::ifstream(std::filesystem::path("/proc") / std::to_string(pid) / name).rdbuf() << "\nend\n";
    }
}

void push_copies(const std::string& url, int count) {
    wick::Profile profile;
    parent_work(0.1);
    const auto now = std::chrono::steady_clock::now();
    const wick::Piece piece{profile.stop(), now, now, true};
    std::printf("%f\n", piece.recording.total());
    std::fflush(stdout);
    fork_workers(count, [&] { wick::remote::push({.url = url}).open("copies", false)(piece); });
}

void announce(const std::string& url) { std::fprintf(stderr, "serving %s\n", url.c_str()); }

}  // namespace

int main(int, char** words) {
    const auto number = [&] { return std::stod(*++words); };
    while (*++words != nullptr) {
        const std::string step = *words;
        if (step == "rotate") profiles.emplace_back(wick::rotate({.path = *++words, .every = 100ms, .keep = 1000}));
        if (step == "push") profiles.emplace_back(wick::remote::push({.url = *++words, .every = 200ms}));
        if (step == "serve") profiles.emplace_back(wick::remote::serve({.address = *++words, .listening = announce}));
        if (step == "push_copies") {
            const std::string url = *++words;
            push_copies(url, static_cast<int>(number()));
        }
        if (step == "show") show(*++words);
        if (step == "clog") clog_standard_error();
        if (step == "step") {
            const wick::Step outer("outer");
            for (int count = static_cast<int>(number()); count > 0; --count) {
                const wick::Step inner("inner");
                usleep(200'000);
            }
        }
        if (step == "parent") parent_work(number());
        if (step == "workers") {
            const int count = static_cast<int>(number());
            fork_workers(count, [seconds = number()] { worker_work(seconds); });
        }
        if (step == "serving") {
            fork_workers(2, [] { until_done(worker_work); });
            until_done(parent_work);
        }
        if (step == "daemon" && fork() != 0) return 0;
        for (int left = step == "forks" ? static_cast<int>(number()) : 0; left > 0; --left) {
            parent_work(0.005);
            fork_workers(1, use_openssl);
            wait_for_workers();
        }
        if (step == "close") close_range(3, ~0U, 0);
        if (step == "manners") check_manners();
        if (step == "reuse") require(close(2) == 0 && creat("data", 0600) == 2, "the number is used again");
        if (step == "leave") pthread_exit(nullptr);
        wait_for_workers();
    }
}
