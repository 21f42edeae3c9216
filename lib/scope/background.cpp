#include <wick/background.hpp>

#include <cstring>
#include <exception>
#include <string>
#include <utility>

#include <wick/error.hpp>
#include <wick/terminal.hpp>

#include "os/own_thread.hpp"
#include "os/standard_error.hpp"
#include "sampler/futex.hpp"

namespace wick {
namespace {

[[gnu::tls_model("initial-exec")]] thread_local bool in_background = false;

}  // namespace

struct Background::Inner {
    std::function<void()> work;
    bool shares_descriptors = in_background;
    pthread_t thread{};
    std::exception_ptr failure;
    sampler::Futex started = 0;
    bool is_apart = false;

    static void run(void* argument) {
        Inner& inner = *static_cast<Inner*>(argument);
        in_background = true;
        inner.is_apart = inner.shares_descriptors || os::leave_host_descriptors();
        inner.started = 1;
        sampler::wake(inner.started);
        if (!inner.is_apart) return;
        try {
            inner.work();
        } catch (...) {
            inner.failure = std::current_exception();
        }
    }
};

Background::Background(std::function<void()> work) : inner_(std::make_unique<Inner>()) {
    inner_->work = std::move(work);
    if (const int error = os::start_own_thread(inner_->thread, Inner::run, inner_.get())) {
        throw Error(std::string("cannot start a thread: ") + std::strerror(error));
    }
    while (inner_->started == 0) sampler::wait_on(inner_->started, 0);
    if (inner_->is_apart) return;
    join();
    throw Error("cannot start a thread: close_range is refused. wick needs it, and Linux 5.9 or later");
}

Background::~Background() {
    if (inner_) os::join_own_thread(inner_->thread);
}

void Background::join() {
    const std::unique_ptr<Inner> inner = std::move(inner_);
    if (!inner) return;
    os::join_own_thread(inner->thread);
    if (inner->failure) std::rethrow_exception(inner->failure);
}

void notify(std::string_view message) noexcept {
    try {
        if (!in_background) os::write_standard_error("wick: " + printable(message) + "\n");
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): there is no one left to tell.
    }
}

}  // namespace wick
