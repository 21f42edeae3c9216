// A host's ThreadSanitizer sees wick's calls of libc but not its atomics, and it knows one table of descriptors where
// wick's threads each have their own. It would take both for races, and fail the host.
#pragma once

extern "C" {
[[gnu::weak]] void AnnotateIgnoreWritesBegin(const char* file, int line);
[[gnu::weak]] void AnnotateIgnoreWritesEnd(const char* file, int line);
}

namespace wick::os {

// While it lasts, the sanitizer checks no read and no write on this thread.
class Unchecked {
public:
    Unchecked() {
        if (AnnotateIgnoreWritesBegin != nullptr) AnnotateIgnoreWritesBegin("", 0);
    }
    Unchecked(const Unchecked&) = delete;
    Unchecked& operator=(const Unchecked&) = delete;
    ~Unchecked() {
        if (AnnotateIgnoreWritesEnd != nullptr) AnnotateIgnoreWritesEnd("", 0);
    }
};

// A sanitized build of wick is to be checked, and exempts its descriptors alone.
#ifdef WICK_SANITIZED
struct [[maybe_unused]] UncheckedInHost {};
#else
using UncheckedInHost = Unchecked;
#endif

}  // namespace wick::os
