// Usage: remote_throwing_host CALLBACK EXCEPTION_KIND. That callback throws, and the program must still exit with 0.
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

#include <wick/program.hpp>
#include <wick/remote.hpp>

namespace {

using namespace std::chrono_literals;

struct CustomFailure {};

std::string callback_name, exception_kind;
std::atomic<int> throw_count;

void throw_exception() {
    ++throw_count;
    if (exception_kind == "struct") throw CustomFailure{};
    if (exception_kind == "literal") throw "literal message";
    if (exception_kind == "string") throw std::string("string message");
    if (exception_kind == "empty") throw std::runtime_error("");
    if (exception_kind == "foreign") {
        static _Unwind_Exception exception{};
        _Unwind_RaiseException(&exception);
    }
    throw 7;
}

void wait_for_throw() {
    for (int attempt = 0; throw_count == 0 && attempt < 6000; ++attempt) std::this_thread::sleep_for(10ms);
}

wick::Outlet open_outlet(const std::string&, bool forked) {
    if (callback_name == "environment_open" || forked) throw_exception();
    return [](const wick::Piece& piece) {
        if (piece.last) std::puts("last piece");
        if (callback_name.ends_with("outlet")) throw_exception();
    };
}

wick::Feed make_feed(const std::string&) {
    if (callback_name == "environment_make") throw_exception();
    if (callback_name != "environment_listening") return {10ms, open_outlet};
    return wick::remote::serve({.address = "0", .listening = [](const std::string&) { throw_exception(); }});
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    callback_name = argv[1];
    exception_kind = argv[2];
    if (callback_name.starts_with("environment")) {
        wick::Continuous::start_from_environment("TEST_FEED", make_feed);
        return 0;
    }
    if (callback_name == "program_outlet") return wick::Program({"true"}, {}, {{make_feed("")}}).wait();

    const wick::Continuous profile(make_feed(""));
    if (callback_name == "child_open" && fork() != 0) {
        int status = 0;
        return wait(&status) > 0 && status == 0 ? 0 : 1;
    }
    wait_for_throw();
}
