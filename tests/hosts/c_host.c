// A C program, so that its exception runtime comes only with its C++ plugin, and after all that wick brings.
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int fail(const char* reason) {
    fprintf(stderr, "FAIL c_with_plugin: %s\n", reason);
    return 1;
}

int main(int argc, char** argv) {
    if (argc < 2 || strcmp(argv[1], "c_with_plugin") != 0) return puts("c_with_plugin plain brief by_variable") < 0;
    void* plugin = dlopen(HOSTS_PLUGIN, RTLD_NOW);
    if (plugin == NULL) return fail(dlerror());
    bool (*throw_inside)(int) = (bool (*)(int))dlsym(plugin, "throw_inside");
    void* (*exit_thread)(void*) = (void* (*)(void*))dlsym(plugin, "exit_thread");

    const double end = (double)clock() + (argc > 2 ? atof(argv[2]) : 1) * CLOCKS_PER_SEC;
    while ((double)clock() < end) {
        for (int round = 0; round < 500; ++round) {
            if (!throw_inside(0)) return fail("an exception skips a destructor");
        }
        pthread_t thread;
        bool destroyed = false;
        if (pthread_create(&thread, NULL, exit_thread, &destroyed) != 0) return fail("pthread_create fails");
        pthread_join(thread, NULL);
        if (!destroyed) return fail("pthread_exit skips a destructor");
    }
    return puts("ok c_with_plugin") < 0;
}
