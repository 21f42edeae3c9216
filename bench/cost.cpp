// Runs a command without its output, and prints its milliseconds of CPU time and the peak MiB of its largest process.
// GNU time counts in steps of 10 ms, and a child of Python inherits Python's peak.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

int main(int argc, char** argv) {
    if (argc < 2) return std::fputs("usage: bench_cost COMMAND [ARG...]\n", stderr), 2;
    // perf does not wait for its addr2line, which would then go uncounted.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t command = fork();
    if (command == 0) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execvp(argv[1], argv + 1);
        return std::perror(argv[1]), 127;
    }
    int status = 1;
    waitpid(command, &status, 0);
    while (wait(nullptr) > 0) {
    }
    rusage used{};
    getrusage(RUSAGE_CHILDREN, &used);
    const auto milliseconds = [](timeval time) {
        return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec) / 1000;
    };
    std::printf("%f %f\n", milliseconds(used.ru_utime) + milliseconds(used.ru_stime),
                static_cast<double>(used.ru_maxrss) / 1024);
    return status == 0 ? 0 : 1;
}
