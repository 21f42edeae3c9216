#include "timed_work.hpp"

#include "sampler/workloads.hpp"

void set_up(double seconds) { wick::test::spin(seconds); }
void timed_work(double seconds) { wick::test::spin(seconds); }
void other_work(double seconds) { wick::test::spin(seconds); }
