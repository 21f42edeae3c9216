// What is decided from text alone: short names and owners.
#include <string>
#include <utility>

#include "support/catch.hpp"
#include "symbols/demangle.hpp"
#include "symbols/owner.hpp"
#include "symbols/short_name.hpp"

using namespace wick::symbols;
using wick::model::Owner;
using Examples = std::initializer_list<std::pair<std::string, std::string>>;

TEST_CASE("a short name is the path to the function") {
    for (const auto& [whole, wanted] : Examples{
             {"main", "main"},
             {"void std::vector<int, std::allocator<int> >::push<int&>(int&) &&", "std::vector::push"},
             {"std::__cxx11::basic_string<char>::~basic_string()", "std::basic_string::~basic_string"},
             {"nlohmann::json_abi_v3_11_2::detail::lexer<int>::scan()", "nlohmann::detail::lexer::scan"},
             {"std::chrono::_V2::steady_clock::now()", "std::chrono::steady_clock::now"},
             {"fmt::v9::vformat[abi:cxx11](int)", "fmt::vformat"},
             {"api::v2::get()", "api::v2::get"},
             {"std::__detail::_Executor<true>::_M_dfs(long)", "std::__detail::_Executor::_M_dfs"},
             {"(anonymous namespace)::A* (anonymous namespace)::make<int>()", "(anonymous namespace)::make"},
             {"unsigned long const& f<int>(void (*)(int))", "f"},
             {"void (*pick<int>(int))(char)", "pick"},
             {"decltype ({parm#1}->x<(3)) get<A>(A)", "get"},
             {"decltype(auto) A::call<int>(int)", "A::call"},
             {"std::enable_if<(1)<(2), void>::type f<1>()", "f"},
             {"std::enable_if<(2)>=(1), void>::type f<1>()", "f"},
             {"void f<&A::operator<, &A::operator-> >()", "f"},
             {"non-virtual thunk to A::run()", "A::run"},
             {"f(int) const::Local::run()", "f::Local::run"},
             {"A::{unnamed type#1}::run()", "A::(unnamed)::run"},
             {"größe::messen()", "größe::messen"},
             {"f<int(", ""},
         }) {
        CHECK(short_name(whole) == wanted);
    }
}

TEST_CASE("operators survive shortening") {
    for (const auto& [whole, wanted] : Examples{
             {"A<int>::operator->() const", "A::operator->"},
             {"std::ostream& operator<< <char>(std::ostream&, char)", "operator<<"},
             {"bool operator< <int>(A<int>, A<int>)", "operator<"},
             {"operator<<int>", "operator<"},
             {"operator<<<int>", "operator<<"},
             {"bool operator><int>(A<int>, A<int>)", "operator>"},
             {"auto A::operator<=>(A const&) const", "A::operator<=>"},
             {"void A::operator()<int>(int)", "A::operator()"},
             {"A::operator[](int)", "A::operator[]"},
             {"operator new[](unsigned long)", "operator new[]"},
             {"A::operator char const*() const", "A::operator char const*"},
             {"A::operator std::__cxx11::basic_string<char>[abi:cxx11]() const", "A::operator std::basic_string"},
             {"A::operator void (*)(int)() const", "A::operator void (*)(int)"},
             {"operator\"\" _km(long double)", "operator\"\" _km"},
             {"operators::my_operator(int)", "operators::my_operator"},
         }) {
        CHECK(short_name(whole) == wanted);
    }
}

TEST_CASE("a lambda has a number until its line is known") {
    CHECK(short_name("auto f(int)::{lambda(auto:1)#2}::operator()<int>(int) const") == "f::lambda#2");
    CHECK(short_name("f(int)::$_1::operator()() const") == "f::lambda#2");
    CHECK(with_lambda_line("f::lambda#2::lambda#1", 42) == "f::lambda:42");
    CHECK(with_lambda_line("f::lambda#2", 0) == "f::lambda#2");
    CHECK(with_lambda_line("f::lambda#2::Local::run", 42) == "f::lambda#2::Local::run");
}

TEST_CASE("symbols lose what changes from build to build") {
    for (const auto& [symbol, wanted] : Examples{
             {"parse.part.0.cold", "parse"},
             {"parse.lto_priv.3", "parse"},
             {"parse.llvm.1234567", "parse"},
             {"main._omp_fn.0", "main"},
             {"memcpy@@GLIBC_2.14", "memcpy"},
             {"_ZN1A3runEv.isra.0", "A::run"},
             {"runtime.mallocgc", "runtime.mallocgc"},
             {"i", "i"},
             {"_Z", "_Z"},
             {"_ZTW5count", "TLS wrapper function for count"},
         }) {
        CHECK(function_of_symbol(symbol).name == wanted);
    }
}

TEST_CASE("a symbol that the demangler refuses still gives a name") {
    const std::string many_ints(3000, 'i');
    CHECK(function_of_symbol("_ZN1A3runE" + many_ints).name == "A::run");
    CHECK(function_of_symbol("_ZN1AIiE3runIJ" + many_ints + "EEEvv").name == "A::run");
    // Clang 17 and later spell out a template's parameters, with `Tn`.
    CHECK(function_of_symbol("_ZNK1AIiEeqIiTnNSt9enable_ifILb1EiE4typeELi0EEEbT_").name == "A::operator==");
}

TEST_CASE("a module's owner follows from where it is") {
    CHECK(module_owner("/usr/bin/sqlite3", true) == Owner::user);
    CHECK(module_owner("/opt/shop/lib/libcart.so", false) == Owner::user);
    CHECK(module_owner("/usr/src/app/libcart.so", false) == Owner::user);
    CHECK(module_owner("/usr/lib/x86_64-linux-gnu/libcrypto.so.3", false) == Owner::library);
    CHECK(module_owner("/opt/gcc/lib64/libstdc++.so.6", false) == Owner::library);
    CHECK(module_owner("/shop/build/_deps/fmt-build/libfmt.so", false) == Owner::library);
    CHECK(module_owner("/lib/x86_64-linux-gnu/libm.so.6", false) == Owner::system);
    CHECK(module_owner("/lib64/ld-linux-x86-64.so.2", false) == Owner::system);
}

TEST_CASE("a function's owner follows from its file, or else from its name") {
    CHECK(function_owner(Owner::user, "std::hash::operator()", "/shop/cart.hpp") == Owner::user);
    CHECK(function_owner(Owner::user, "push_back", "/opt/gcc/include/c++/14/bits/stl_vector.h") == Owner::library);
    CHECK(function_owner(Owner::user, "parse", "/shop/vcpkg_installed/x64-linux/include/toml.hpp") == Owner::library);
    CHECK(function_owner(Owner::user, "parse", "/home/user/.conan2/p/toml/include/toml.hpp") == Owner::library);
    CHECK(function_owner(Owner::user, "std::sort", "") == Owner::library);
    CHECK(function_owner(Owner::user, "standard::sort", "") == Owner::user);
    CHECK(function_owner(Owner::user, "_start", "") == Owner::system);
    CHECK(function_owner(Owner::library, "sqlite3_step", "/build/sqlite3.c") == Owner::library);
}
