#include "history.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <sstream>

#include <wick/error.hpp>
#include <wick/read.hpp>

namespace wick::remote {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t capacity = 64 << 20, block_size = 64 << 10, page_size = 4096;
constexpr auto silence = 5s;  // After which a process is taken for gone.

// Followed by its piece, as pprof.
struct Header {
    History::Time to;
    std::uint32_t size = 0;
    pid_t pid = 0;
    bool last = false;
};

class Lock {
public:
    explicit Lock(pthread_mutex_t& mutex) : mutex_(mutex) {
        timespec deadline{};
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += 2;
        const int error = pthread_mutex_timedlock(&mutex, &deadline);
        if (error == EOWNERDEAD && pthread_mutex_consistent(&mutex) == 0) return;
        if (error != 0) throw Error("cannot reach the profile to serve: a stopped process holds it");
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { pthread_mutex_unlock(&mutex_); }

private:
    pthread_mutex_t& mutex_;
};

}  // namespace

struct History::Ring {
    pthread_mutex_t mutex;
    // Positions count bytes from the start. Each moves in one step, and only past whole entries.
    std::atomic<std::uint64_t> oldest, end;
    Time crowded_out;  // The end of the newest piece that has gone before its time.
    alignas(page_size) std::array<char, capacity> bytes;

    void put(std::uint64_t position, const void* from, std::size_t size) {
        const std::size_t at = position % capacity, first = std::min(size, capacity - at);
        std::memcpy(&bytes[at], from, first);
        std::memcpy(bytes.data(), static_cast<const char*>(from) + first, size - first);
    }

    void get(std::uint64_t position, void* to, std::size_t size) const {
        const std::size_t at = position % capacity, first = std::min(size, capacity - at);
        std::memcpy(to, &bytes[at], first);
        std::memcpy(static_cast<char*>(to) + first, bytes.data(), size - first);
    }

    // Gives `use` each header and the position of its piece, while it returns true.
    template <class Use>
    void each(Use use) const {
        for (std::uint64_t at = oldest, stop = std::min<std::uint64_t>(end, at + capacity); at < stop;) {
            Header header;
            get(at, &header, sizeof header);
            at += sizeof header;
            if (at + header.size > stop || !use(header, at)) return;
            at += header.size;
        }
    }

    void make_room(std::size_t size, Time expired) {
        const std::uint64_t first_block = oldest / block_size;
        each([&](const Header& header, std::uint64_t at) {
            // A block's worth stays free, so that the block before the oldest entry holds nothing new.
            if (header.to > expired && end + size + block_size <= oldest + capacity) return false;
            if (header.to > expired) crowded_out = std::max(crowded_out, header.to);
            oldest = at + header.size;
            return true;
        });
        for (std::uint64_t block = first_block; block < oldest / block_size; ++block) {
            madvise(&bytes[block * block_size % capacity], block_size, MADV_REMOVE);
        }
    }
};

History::History()
    : ring_(static_cast<Ring*>(
          mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (ring_ == MAP_FAILED) throw Error("cannot serve: there is no address space for 64 MiB of history");
    madvise(ring_, sizeof(Ring), MADV_DONTDUMP);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&ring_->mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

History::~History() { munmap(ring_, sizeof(Ring)); }

void History::add(const Piece& piece) {
    std::ostringstream out;
    piece.recording.write(out, Format::pprof);
    const std::string bytes = std::move(out).str();
    if (bytes.size() > capacity / 2) throw Error("a piece of the profile is too large to serve: lower the rate");
    const Header header{piece.to, static_cast<std::uint32_t>(bytes.size()), getpid(), piece.last};

    const Lock lock(ring_->mutex);
    ring_->make_room(sizeof header + bytes.size(), piece.to - length - silence);
    ring_->put(ring_->end, &header, sizeof header);
    ring_->put(ring_->end + sizeof header, bytes.data(), bytes.size());
    ring_->end += sizeof header + bytes.size();
}

bool History::is_past(Time time) const {
    std::map<pid_t, bool> past;
    const Lock lock(ring_->mutex);
    ring_->each([&](const Header& header, std::uint64_t) {
        if (header.to > time - silence) past[header.pid] = header.last || header.to > time;
        return true;
    });
    return !past.empty() && std::ranges::all_of(past, [](const auto& process) { return process.second; });
}

History::Stretch History::between(Time from, Time to) const {
    Stretch stretch;
    std::vector<std::string> saved;
    {
        const Lock lock(ring_->mutex);
        stretch.whole = ring_->crowded_out <= from;
        ring_->each([&](const Header& header, std::uint64_t at) {
            if (header.to <= from || header.to > to) return true;
            ring_->get(at, saved.emplace_back(header.size, '\0').data(), header.size);
            return true;
        });
    }
    // Each piece has its own copy of the names, so they are merged as they come.
    constexpr std::size_t batch_size = 64;
    std::vector<Recording> batch;
    for (std::size_t index = 0; index < saved.size(); ++index) {
        std::istringstream in(std::move(saved[index]));
        batch.push_back(read(in, "a piece of the profile").recording);
        if (batch.size() < batch_size && index + 1 < saved.size()) continue;
        stretch.pieces.push_back(merge(batch));
        batch.clear();
    }
    return stretch;
}

}  // namespace wick::remote
