#include <cstdio>

extern "C" void __real_print_name();

extern "C" [[gnu::used]] void __wrap_print_name() {
    std::fputs("wrapped ", stdout);
    __real_print_name();
}
