// It links wick and never mentions it.
#include "work.hpp"

int main() { consumer_work(); }
