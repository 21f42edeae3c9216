// The list of the files that wick has written for a series, kept as a hidden file beside them. It is how the files of
// workers that have ended, and of earlier runs, are told from anyone else's. It is for wick's own threads.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "os/descriptor.hpp"

namespace wick::scope {

// It is locked against other processes while it exists. Each member throws `Error`.
class Ledger {
public:
    Ledger(const std::filesystem::path& folder, std::string_view series);

    // Files with an equal `interval` cover the same time, in several processes.
    void add(const std::filesystem::path& file, std::int64_t interval);

    // Deletes the files of all other intervals, and writes the list.
    void keep_newest(std::size_t intervals);

private:
    struct Entry {
        std::int64_t interval = 0;
        std::string identity;
        std::string name;
    };

    [[noreturn]] void fail(const std::string& cause) const;

    std::filesystem::path folder_, path_;
    os::Descriptor file_;
    std::vector<Entry> entries_;  // As they were written, since the time of day can go back.
};

}  // namespace wick::scope
