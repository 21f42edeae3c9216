// Runs one of the workloads of the tests, and prints the CPU seconds of its three parts and of the process.
#include <cstdio>
#include <string>

#include "sampler/workloads.hpp"

int main(int argc, char** argv) {
    for (const wick::test::Workload& workload : wick::test::workloads()) {
        if (argc != 4) {
            std::puts(std::string(workload.name).c_str());
        } else if (workload.name == argv[1]) {
            const auto [a, b, c] = workload.run(std::stod(argv[3]), std::stoi(argv[2]));
            std::printf("%f %f %f %f\n", a, b, c, wick::test::process_seconds());
        }
    }
}
