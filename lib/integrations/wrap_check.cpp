#include "wrap_check.hpp"

#include <string>

#include <wick/error.hpp>

// <benchmark/benchmark.h> must not be included: its inline functions would define some of the symbols below.
namespace benchmark {
class State;
}

// Unlike a second declaration of `symbol`, a `weakref` causes no -Wodr warning under link-time optimization.
#define WICK_DECLARE_WRAPPED(symbol)                                                              \
    [[gnu::weakref(#symbol)]] static void call##symbol(benchmark::State*);                        \
    extern "C" [[gnu::weak, gnu::visibility("default")]] void __real_##symbol(benchmark::State*); \
    extern "C" void __wrap_##symbol(benchmark::State*)
#define WICK_CHECK_WRAPPED(symbol) check_wrapped({#symbol, call##symbol, __real_##symbol, __wrap_##symbol})

WICK_DECLARE_WRAPPED(_ZN9benchmark5State16StartKeepRunningEv);
WICK_DECLARE_WRAPPED(_ZN9benchmark5State17FinishKeepRunningEv);
WICK_DECLARE_WRAPPED(_ZN9benchmark5State11PauseTimingEv);
WICK_DECLARE_WRAPPED(_ZN9benchmark5State12ResumeTimingEv);
WICK_DECLARE_WRAPPED(_ZN9benchmark5State15PauseTimingImplEv);
WICK_DECLARE_WRAPPED(_ZN9benchmark5State16ResumeTimingImplEv);

namespace wick::integrations {
namespace {

using StateFunction = void(benchmark::State*);

// A member function of `State` that linker_options.txt wraps.
struct WrappedFunction {
    const char* symbol;
    StateFunction* call_target;    // What a call to `symbol` reaches. Null if this version lacks the function.
    StateFunction* real_function;  // Null without the --wrap option.
    StateFunction* wrapper;
};

void check_wrapped(const WrappedFunction& function) {
    if (function.call_target == nullptr || function.call_target == function.wrapper) return;
    const std::string option = std::string("--wrap=") + function.symbol;
    if (function.real_function == nullptr) {
        throw Error("cannot profile benchmarks: the program was linked without " + option +
                    ". Link it with wick::benchmark, or with -Wl,@LIBDIR/cmake/wick/integrations/linker_options.txt");
    }
    throw Error(
        "cannot profile benchmarks: Google Benchmark is a static library that takes part in link-time "
        "optimization, so " +
        option +
        " has no effect. Compile Google Benchmark with -fno-lto, or link it as "
        "a shared library");
}

}  // namespace

void check_wrappers() {
    WICK_CHECK_WRAPPED(_ZN9benchmark5State16StartKeepRunningEv);
    WICK_CHECK_WRAPPED(_ZN9benchmark5State17FinishKeepRunningEv);
    WICK_CHECK_WRAPPED(_ZN9benchmark5State11PauseTimingEv);
    WICK_CHECK_WRAPPED(_ZN9benchmark5State12ResumeTimingEv);
    WICK_CHECK_WRAPPED(_ZN9benchmark5State15PauseTimingImplEv);
    WICK_CHECK_WRAPPED(_ZN9benchmark5State16ResumeTimingImplEv);
}

}  // namespace wick::integrations
