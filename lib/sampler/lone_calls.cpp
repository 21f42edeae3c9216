#include "sampler/lone_calls.hpp"

#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <unistd.h>

#include <optional>

#include "os/own_thread.hpp"
#include "sampler/next.hpp"
#include "sampler/sampler.hpp"
#include "sampler/signals.hpp"

namespace wick::sampler {
namespace {

constinit Next<int(int)> next_unshare("unshare");
constinit Next<int(int, int)> next_setns("setns");
constinit Next<int(id_t)> next_setuid("setuid"), next_setgid("setgid");
constinit Next<int(id_t)> next_seteuid("seteuid"), next_setegid("setegid");
constinit Next<int(id_t, id_t)> next_setreuid("setreuid"), next_setregid("setregid");
constinit Next<int(id_t, id_t, id_t)> next_setresuid("setresuid"), next_setresgid("setresgid");
constinit Next<int(std::size_t, const gid_t*)> next_setgroups("setgroups");
constinit Next<int(const char*, gid_t)> next_initgroups("initgroups");

bool may_have_collector() { return !os::acting_for_wick && state_is_ours(); }

template <class Function, class... Arguments>
int call(bool alone, Next<Function>& next, Arguments... arguments) {
    if (!alone || !may_have_collector() || !park_collector()) return next.get()(arguments...);
    const int result = next.get()(arguments...), error = errno;
    unpark_collector();
    errno = error;
    return result;
}

// Those that a change of user or group can need.
std::optional<std::uint32_t> capabilities_of(pid_t tid) {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, tid};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
    if (capture::system_call(SYS_capget, &header, sets.data()) != 0) return {};
    constexpr std::uint32_t wanted = CAP_TO_MASK(CAP_SETUID) | CAP_TO_MASK(CAP_SETGID);
    return (sets[0].effective & wanted) | (sets[0].permitted & wanted) << 8;
}

// glibc repeats a change of user on every thread, and aborts unless all get the same answer. Capabilities belong to
// one thread, so a host that keeps or drops its own no longer has the collector's.
template <class Function, class... Arguments>
int change_user(Next<Function>& next, Arguments... arguments) {
    const std::optional<pid_t> collector = may_have_collector() ? collector_tid() : std::nullopt;
    const bool differ = collector && (*collector == 0 || capabilities_of(*collector) != capabilities_of(0));
    return call(differ, next, arguments...);
}

}  // namespace

void prepare_lone_calls() {
    next_unshare.get(), next_setns.get(), next_setuid.get(), next_setgid.get(), next_seteuid.get(), next_setegid.get();
    next_setreuid.get(), next_setregid.get(), next_setresuid.get(), next_setresgid.get();
    next_setgroups.get(), next_initgroups.get();
}

// The kernel refuses some changes of namespace to a process with a second thread.

WICK_HOOK int unshare(int flags) noexcept {
    return call((flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM)) != 0, next_unshare, flags);
}

WICK_HOOK int setns(int descriptor, int kind) noexcept {
    return call(kind == 0 || (kind & (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWTIME)) != 0, next_setns, descriptor, kind);
}

WICK_HOOK int setuid(uid_t user) noexcept { return change_user(next_setuid, user); }

WICK_HOOK int setgid(gid_t group) noexcept { return change_user(next_setgid, group); }

WICK_HOOK int seteuid(uid_t user) noexcept { return change_user(next_seteuid, user); }

WICK_HOOK int setegid(gid_t group) noexcept { return change_user(next_setegid, group); }

WICK_HOOK int setreuid(uid_t real, uid_t effective) noexcept { return change_user(next_setreuid, real, effective); }

WICK_HOOK int setregid(gid_t real, gid_t effective) noexcept { return change_user(next_setregid, real, effective); }

WICK_HOOK int setresuid(uid_t real, uid_t effective, uid_t saved) noexcept {
    return change_user(next_setresuid, real, effective, saved);
}

WICK_HOOK int setresgid(gid_t real, gid_t effective, gid_t saved) noexcept {
    return change_user(next_setresgid, real, effective, saved);
}

WICK_HOOK int setgroups(std::size_t count, const gid_t* groups) noexcept {
    return change_user(next_setgroups, count, groups);
}

WICK_HOOK int initgroups(const char* user, gid_t group) { return change_user(next_initgroups, user, group); }

}  // namespace wick::sampler
