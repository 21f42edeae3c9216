// The names of Rust and Fortran functions, of outlined code, and of code that several functions share.
#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <utility>

#include "naming.hpp"
#include "support/catch.hpp"
#include "support/command.hpp"
#include "symbols/demangle.hpp"

using namespace wick::test;
using wick::symbols::function_of_symbol;
using wick::symbols::Module;

namespace {

using ExpectedNames = std::initializer_list<std::pair<std::string, std::string>>;

// Builds a fixture source as a shared library, with debug info and as a copy without.
struct Library {
    Scratch directory;
    Path with_debug_info = directory / "debug.so";
    Path without_debug_info = directory / "symbols.so";

    Library(const std::string& compiler, const std::string& source, const std::string& compile_flags,
            const std::string& link_flags = "") {
        const Outcome outcome = shell(
            directory, fmt::format("'{0}' -std=c++20 -g -fPIC {1} -c '{2}/tests/symbols/fixture/{3}' -o code.o && "
                                   "'{0}' -shared {4} code.o -o debug.so && objcopy --strip-debug debug.so symbols.so",
                                   compiler, compile_flags, WICK_SOURCE_DIR, source, link_flags));
        INFO(outcome.err);
        REQUIRE(outcome.status == 0);
    }
};

Frames get_probe_frames(const Path& file, const std::string& probe_name) {
    Module module(source_of(file));
    return frames_at(module, probe(file, probe_name));
}

// `symbol_pattern` is a regular expression for the whole symbol. The result has one frame.
Named get_function_frame(const Path& file, const std::string& symbol_pattern) {
    Module module(source_of(file));
    const Frames frames = frames_at(
        module, addresses_from(fmt::format("nm '{}' | grep -E ' ({})$'", file.string(), symbol_pattern)).at(0));
    REQUIRE(frames.size() == 1);
    return frames[0];
}

void check_probe_names(const Path& file, ExpectedNames expected_names) {
    Module module(source_of(file));
    for (const auto& [probe_name, expected] : expected_names) {
        CAPTURE(file.filename(), probe_name);
        CHECK(names_at(module, probe(file, probe_name)) == expected);
    }
}

void check_symbol_names(ExpectedNames expected_names) {
    for (const auto& [symbol, expected] : expected_names) CHECK(function_of_symbol(symbol).name == expected);
}

}  // namespace

TEST_CASE("Rust symbols are demangled without hashes and generic arguments") {
    check_symbol_names({
        {"_ZN5words4main17h1b5d6b32d4e6b239E", "words::main"},
        {"_ZN53_$LT$words..TreeCounter$u20$as$u20$words..Counter$GT$11count_words17hbe114ace0ff7433eE",
         "<words::TreeCounter as words::Counter>::count_words"},
        {"_ZN3std2rt10lang_start28_$u7b$$u7b$closure$u7d$$u7d$17hc820094044b0496fE.llvm.2913971519045508403",
         "std::rt::lang_start::{{closure}}"},
        {"_ZN4core3ptr68drop_in_place$LT$alloc..boxed..Box$LT$dyn$u20$words..Counter$GT$$GT$17h19889bb019fbdfbeE",
         "core::ptr::drop_in_place"},
        {"_ZN4core3str21_$LT$impl$u20$str$GT$4trim17h19889bb019fbdfbeE", "core::str::<impl str>::trim"},
        {"_RNvCs1234_5words4main.llvm.77", "words::main"},
        {"_RNCNvCs1234_5words4main0B3_", "words::main::{closure#0}"},
        {"_RINvCs1234_5words5applyFEhE", "words::apply"},
        {"_RNvMCs1234_5wordsINtCs1234_5words4ListhE4push", "words::List::push"},
        {"_RNvXCs1234_5wordsINtCs1234_5words4ListhENtCs1234_5words4Drop4drop", "<words::List as words::Drop>::drop"},
        {"_READ_64", "_READ_64"},
        {"_RNvC5words9main", "_RNvC5words9main"},
    });
    CHECK(function_of_symbol("_RINvCs1234_5words5applyhE").full_name == "words::apply::<u8>");
}

TEST_CASE("Fortran symbols give the module and the procedure") {
    check_symbol_names({
        {"__heat_solver_MOD_relax_grid", "heat_solver::relax_grid"},
        {"__heat_solver_MOD_relax_grid._omp_fn.0", "heat_solver::relax_grid"},
        {"__heat.detail_MOD_relax_grid.part.0", "heat.detail::relax_grid"},
        {"_QMheat_solverPrelax_grid", "heat_solver::relax_grid"},
        {"_QMheatFrelax_gridPinner", "heat::relax_grid::inner"},
        {"_QPfree_step", "free_step"},
        {"__BN_MOD_exp", "__BN_MOD_exp"},
        {"_QUEUE", "_QUEUE"},
    });
}

TEST_CASE("a dot inside an identifier does not end a symbol") {
    check_symbol_names({
        {"_Z11decode_bodyPZ11decode_bodyiE22_Z11decode_bodyi.Frame.actor.cold", "decode_body"},
        {"_Z11decode_bodyP22_Z11decode_bodyi.Frame.destroy", "decode_body"},
        {"_Z11decode_bodyi.resume", "decode_body"},
        {"_ZN8._anon_03runEv.cold", "_anon_0::run"},
        {"type..eq.main.Row", "type..eq.main.Row"},
        {"main.cleanup", "main.cleanup"},
    });
    CHECK(function_of_symbol("_ZN8._anon_03runEv.cold").full_name == "._anon_0::run()");
    CHECK(function_of_symbol("_Z11decode_bodyP22_Z11decode_bodyi.Frame.actor").full_name == "decode_body(int)");
}

TEST_CASE("Rust and Fortran functions in a library have their source names") {
    const Library library(GCC_COMPILER, "foreign.cpp", "-O2 -DCALLS_FORTRAN_RUNTIME");
    for (const Path& file : {library.with_debug_info, library.without_debug_info}) {
        check_probe_names(file, {{"rust_legacy", "<words::HashCounter as words::Counter>::count_words"},
                                 {"rust_v0", "str::is_empty"},
                                 {"fortran_module", "heat_solver::relax_grid"},
                                 {"fortran_external", "free_step"}});
    }
    check_probe_names(Library(GCC_COMPILER, "foreign.cpp", "-O2").without_debug_info,
                      {{"fortran_external", "free_step_"}});
}

TEST_CASE("coroutine bodies and OpenMP regions have the name of their function") {
    const std::string compiler = GENERATE(GCC_COMPILER, CLANG_COMPILER);
    const std::string flags = GENERATE("-O0", "-O2", "-O2 -g1");
    CAPTURE(compiler, flags);
    const Library library(compiler, "outlined.cpp", "-fopenmp " + flags);
    for (const Path& file : {library.with_debug_info, library.without_debug_info}) {
        check_probe_names(file, {{"method_coroutine", "server::Session::read_request"},
                                 {"template_coroutine", "server::decode_body"},
                                 {"parallel_loop", "server::sum_rows"},
                                 {"nested_task", "server::spawn_tasks"},
                                 {"c_region", "scale_rows"}});
        CHECK_HAS(get_probe_frames(file, "lambda_coroutine").back().name, "server::start_timer::lambda");
        CHECK_HAS(get_probe_frames(file, "coroutine_lambda").back().name, "server::decode_body::lambda");
    }
}

TEST_CASE("code that a linker folded is named for all of its functions") {
    const std::string linker = GENERATE("lld", "gold");
    CAPTURE(linker);
    if (shell(Scratch(), "command -v ld." + linker).status != 0) SKIP_ALOUD("ld." + linker + " is not installed");
    const Library library(GCC_COMPILER, "folded.cpp", "-O2 -fno-ipa-icf -ffunction-sections -fvisibility=protected",
                          "-fuse-ld=" + linker + " -Wl,--icf=all");
    for (const Path& file : {library.with_debug_info, library.without_debug_info}) {
        CAPTURE(file.filename());
        CHECK(get_function_frame(file, "_Z10sum_pricesv") ==
              Named{.name = "count_errors or sum_prices",
                    .full_name = "identical code: count_errors() or sum_prices()",
                    .owner = wick::model::Owner::user});
        CHECK(get_function_frame(file, "write_footer").name == "read_header or write_footer");
        CHECK(get_function_frame(file, "_Z6step_dv").name == "step_a or step_b or 2 others");
        const Named instance = get_function_frame(file, "_Z10reset_itemIiEvv");
        CHECK(instance.name == "reset_item");
        CHECK(instance.full_name == "identical code: void reset_item<int>() or void reset_item<long>()");

        CHECK(get_function_frame(file, "_ZN4CartC1Ev").full_name == "Cart::Cart()");
        CHECK(get_function_frame(file, "_ZN4CartD1Ev").full_name == "Cart::~Cart()");
        CHECK(get_function_frame(file, "reserve").name == "allocate");
    }
    CHECK(get_function_frame(library.with_debug_info, "parse").name == "parse or parse_fast");
    CHECK(get_function_frame(library.with_debug_info, "_ZL.*open_(left|right)v").name == "open_left or open_right");
}

TEST_CASE("code that GCC folded is named for all of its functions") {
    const Library library(GCC_COMPILER, "folded.cpp", "-O2", "-fuse-ld=bfd");
    for (const Path& file : {library.with_debug_info, library.without_debug_info}) {
        CHECK(get_function_frame(file, "_ZL9open_leftv").name == "open_left or open_right");
        CHECK(get_function_frame(file, "_ZN4CartC1Ev").full_name == "Cart::Cart()");
        CHECK(get_function_frame(file, "reserve").name == "allocate");
    }
}
