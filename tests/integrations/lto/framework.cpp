#include <cstdio>

extern "C" void print_name() { std::puts("framework"); }
