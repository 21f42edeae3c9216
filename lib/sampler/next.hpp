// The function that one of wick's hooks stands in front of.
#pragma once

#include <dlfcn.h>

#include <atomic>

// Starts the definition of a hook.
#define WICK_HOOK extern "C" __attribute__((visibility("default")))

namespace wick::sampler {

template <class Function>
class Next {
public:
    // `version` is required for a symbol whose versions in glibc are different functions.
    constexpr explicit Next(const char* name, const char* version = nullptr) noexcept
        : name_(name), version_(version) {}

    // The first call takes the loader's lock, so a library makes it at load time. Hooks can run even before that.
    Function* get() {
        if (function_.load(std::memory_order_relaxed) == nullptr) {
            function_.store(reinterpret_cast<Function*>(find_symbol()), std::memory_order_relaxed);
        }
        return function_.load(std::memory_order_relaxed);
    }

private:
    // Before glibc 2.36, dlsym(RTLD_NEXT) returns the oldest version. dlvsym alone would skip an unversioned
    // interposer, such as a sanitizer's, so its result is used only if both are in the same library.
    [[nodiscard]] void* find_symbol() const {
        void* symbol = dlsym(RTLD_NEXT, name_);
        if (version_ == nullptr) return symbol;
        void* versioned_symbol = dlvsym(RTLD_NEXT, name_, version_);
        return find_library(symbol) == find_library(versioned_symbol) ? versioned_symbol : symbol;
    }

    static const void* find_library(const void* symbol) {
        Dl_info info{};
        return dladdr(symbol, &info) != 0 ? info.dli_fbase : nullptr;
    }

    const char* name_;
    const char* version_;
    std::atomic<Function*> function_ = nullptr;
};

}  // namespace wick::sampler
