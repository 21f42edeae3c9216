// The library that `wick run` preloads. It holds the sampler alone, so that it brings little into the program: names
// and pictures are made outside. Its hooks flush before the process goes, and follow it into the next program.
#include <dlfcn.h>
#include <spawn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <cstring>

#include "sampler/next.hpp"
#include "sampler/run_environment.hpp"
#include "sampler/stream.hpp"

namespace wick::preload {
namespace {

using sampler::Next;
using Strings = char* const*;
using Exec = int(const char*, Strings, Strings);
using Spawn = int(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*, Strings, Strings);

constinit Next<Exec> next_execve("execve"), next_execvpe("execvpe");
constinit Next<int(int, Strings, Strings)> next_fexecve("fexecve");
constinit Next<int(int, const char*, Strings, Strings, int)> next_execveat("execveat");
// The older versions run a file of unknown format with /bin/sh, where these fail with ENOEXEC.
constinit Next<Spawn> next_posix_spawn("posix_spawn", "GLIBC_2.15"), next_posix_spawnp("posix_spawnp", "GLIBC_2.15");
constinit Next<void(int)> next_exit("_exit");

constinit sampler::RunVariables variables{.hidden = true};
void (*flush)() = [] {};

template <class Start>
int start_program(Strings environment, Start start) {
    if (variables.invitation.empty()) return start(environment);
    sampler::RunVariables current = variables;
    const int error = errno;
    current.reachable = access(current.preload, R_OK) == 0;
    errno = error;
    return current.with(environment, start);
}

template <class Start>
int replace_program(Strings environment, Start start) {
    flush();
    return start_program(environment, start);
}

// Calls `exec` with the listed arguments as an array. The list is then past their null.
template <class Call>
int with_listed_arguments(const char* first, va_list& list, Call exec) {
    va_list counted;
    va_copy(counted, list);
    std::size_t count = 0;
    for (const char* argument = first; argument != nullptr; argument = va_arg(counted, const char*)) ++count;
    va_end(counted);
    auto** arguments = static_cast<char**>(alloca((count + 1) * sizeof(char*)));
    arguments[0] = const_cast<char*>(first);
    for (std::size_t index = 1; index <= count; ++index) arguments[index] = va_arg(list, char*);
    const int result = exec(arguments);
    va_end(list);
    return result;
}

[[gnu::constructor]] void join_run() {
    next_execve.get(), next_execvpe.get(), next_fexecve.get(), next_execveat.get();
    next_posix_spawn.get(), next_posix_spawnp.get(), next_exit.get();
    const char* invitation = secure_getenv(sampler::invitation_variable);
    Dl_info self;
    if (invitation == nullptr || dladdr(&variables, &self) == 0) return;
    variables.preload = self.dli_fname;
    variables.invitation = invitation = strdup(invitation);
    variables.remove_hidden();

    // A program that links wick has a sampler already, and that one knows its steps.
    auto* join = reinterpret_cast<decltype(&wick_join_run)>(dlsym(RTLD_NEXT, "wick_join_run"));
    dlerror();
    flush = join != nullptr ? reinterpret_cast<void (*)()>(dlsym(RTLD_NEXT, "wick_flush_run")) : wick_flush_run;
    (join != nullptr ? join : wick_join_run)(invitation);
}

[[gnu::destructor]] void leave_run() { flush(); }

}  // namespace

WICK_HOOK void _exit(int status) {
    flush();
    next_exit.get()(status);
    __builtin_unreachable();
}

WICK_HOOK void _Exit(int status) noexcept { _exit(status); }

WICK_HOOK int execve(const char* path, Strings arguments, Strings environment) noexcept {
    return replace_program(environment, [&](Strings changed) { return next_execve.get()(path, arguments, changed); });
}

WICK_HOOK int execvpe(const char* file, Strings arguments, Strings environment) noexcept {
    return replace_program(environment, [&](Strings changed) { return next_execvpe.get()(file, arguments, changed); });
}

WICK_HOOK int fexecve(int file, Strings arguments, Strings environment) noexcept {
    return replace_program(environment, [&](Strings changed) { return next_fexecve.get()(file, arguments, changed); });
}

WICK_HOOK int execveat(int folder, const char* path, Strings arguments, Strings environment, int flags) noexcept {
    return replace_program(
        environment, [&](Strings changed) { return next_execveat.get()(folder, path, arguments, changed, flags); });
}

// libc's own versions of the rest call execve directly, and so pass by the hook.

WICK_HOOK int execv(const char* path, Strings arguments) noexcept { return execve(path, arguments, environ); }

WICK_HOOK int execvp(const char* file, Strings arguments) noexcept { return execvpe(file, arguments, environ); }

WICK_HOOK int execl(const char* path, const char* first, ...) noexcept {
    va_list list;
    va_start(list, first);
    return with_listed_arguments(first, list, [&](Strings arguments) { return execv(path, arguments); });
}

WICK_HOOK int execlp(const char* file, const char* first, ...) noexcept {
    va_list list;
    va_start(list, first);
    return with_listed_arguments(first, list, [&](Strings arguments) { return execvp(file, arguments); });
}

WICK_HOOK int execle(const char* path, const char* first, ...) noexcept {
    va_list list;
    va_start(list, first);
    return with_listed_arguments(first, list, [&](Strings all) { return execve(path, all, va_arg(list, Strings)); });
}

WICK_HOOK int posix_spawn(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                          const posix_spawnattr_t* attributes, Strings arguments, Strings environment) {
    return start_program(environment, [&](Strings changed) {
        return next_posix_spawn.get()(pid, path, actions, attributes, arguments, changed);
    });
}

WICK_HOOK int posix_spawnp(pid_t* pid, const char* file, const posix_spawn_file_actions_t* actions,
                           const posix_spawnattr_t* attributes, Strings arguments, Strings environment) {
    return start_program(environment, [&](Strings changed) {
        return next_posix_spawnp.get()(pid, file, actions, attributes, arguments, changed);
    });
}

}  // namespace wick::preload
