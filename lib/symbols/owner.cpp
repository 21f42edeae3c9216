#include "symbols/owner.hpp"

#include <algorithm>
#include <initializer_list>

namespace wick::symbols {
namespace {

using model::Owner;
using Texts = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Texts starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

bool holds_any(std::string_view text, Texts parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// Where package managers put headers, sources and libraries.
bool is_third_party(std::string_view path) {
    return starts_with_any(path, {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/libexec/", "/usr/include/",
                                  "/usr/local/lib/", "/usr/local/lib64/", "/usr/local/include/", "/usr/local/cuda",
                                  "/nix/store/", "/opt/rh/"}) ||
           holds_any(path, {"/_deps/", "/vcpkg/", "/vcpkg_installed/", "/.conan/", "/.conan2/", "/site-packages/"});
}

// A compiler's own files, wherever it is installed or was built.
bool is_toolchain(std::string_view file) {
    return holds_any(file, {"/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/", "/libstdc++-v3/"});
}

bool has_library_name(std::string_view name) {
    return starts_with_any(name,
                           {"std::",      "__gnu_cxx::",  "__gnu_debug::",   "__cxxabiv1::", "__pstl::",  "__cxa_",
                            "__gthread_", "operator new", "operator delete", "boost::",      "absl::",    "fmt::",
                            "nlohmann::", "Eigen::",      "folly::",         "spdlog::",     "tbb::",     "asio::",
                            "google::",   "benchmark::",  "testing::",       "Catch::",      "doctest::", "re2::"});
}

// What the linker adds to a program.
bool has_system_name(std::string_view name) {
    return name == "_start" || name.ends_with("@plt") || starts_with_any(name, {"__libc_", "_dl_", "_Unwind_"});
}

}  // namespace

Owner module_owner(std::string_view path, bool is_program) {
    if (is_program) return Owner::user;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    if (starts_with_any(name, {"[vdso]", "libc.so", "ld-linux", "ld-musl", "libm.so", "libmvec.so", "libgcc_s.so",
                               "libpthread.so", "libdl.so", "librt.so", "libresolv.so", "libnss_"})) {
        return Owner::system;
    }
    const bool is_runtime = starts_with_any(name, {"libstdc++.so", "libc++.so", "libc++abi.so", "libwick.so"});
    return is_runtime || is_third_party(path) ? Owner::library : Owner::user;
}

Owner function_owner(Owner module, std::string_view name, std::string_view file) {
    if (module != Owner::user) return module;
    if (has_system_name(name)) return Owner::system;
    // The file goes before the name: a user may specialise std::hash, or be the author of fmt.
    const bool is_library = file.empty() ? has_library_name(name) : is_third_party(file) || is_toolchain(file);
    return is_library ? Owner::library : Owner::user;
}

}  // namespace wick::symbols
