// What the benchmarks under test spend their CPU time in.
#pragma once

void set_up(double seconds);
void timed_work(double seconds);
void other_work(double seconds);
