// Built twice, with names of one length, so that the two libraries differ in little else.
[[gnu::noinline]] void NAME(void (*spin)(double)) {
    spin(0.4);
    asm volatile("");
}

extern "C" void work(void (*spin)(double)) { NAME(spin); }
