// A program with steps, labels and events, which leaves from inside a step.
#include <cstdlib>

#include <wick/wick.hpp>

#include "sampler/workloads.hpp"

int main() {
    wick::Events queries("queries");
    const wick::Step serve("serve");
    for (int request = 0; request < 30; ++request) {
        const wick::Label route("route", request < 10 ? "/a" : "/b");
        const wick::Step step("request");
        queries.record();
        wick::test::spin(0.02);
    }
    queries.take().save("queries.folded");
    std::exit(0);
}
