#include <wick/wick.hpp>

#include "work.hpp"

int main() {
    const wick::Profile profile{"scope.svg"};
    const wick::Step step("work");
    consumer_work();
}
