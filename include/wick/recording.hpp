#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <wick/drawing.hpp>
#include <wick/export.hpp>
#include <wick/filter.hpp>
#include <wick/format.hpp>
#include <wick/totals.hpp>
#include <wick/trust.hpp>

namespace wick {

namespace model {
struct Data;
}

/// A finished profile: samples with named stacks. It never changes, so copies are cheap and threads can share it.
class WICK_API Recording {
public:
    /// A recording with no samples.
    Recording();

    Recording(const Recording&) = default;             ///< Shares the samples.
    Recording& operator=(const Recording&) = default;  ///< Shares the samples.
    ~Recording() = default;                            ///< The last copy frees the samples.

    /// Copies, so `other` stays valid and unchanged.
    Recording(Recording&& other) noexcept : data_(other.data_) {}  // NOLINT(performance-move-constructor-init)

    /// Copies, so `other` stays valid and unchanged.
    Recording& operator=(Recording&& other) noexcept { return *this = other; }

    /// Writes the file in the format that its extension picks. If that fails it throws `Error`, and an earlier file
    /// stays whole. In the path, `%p` is the pid, `%t` the time, `%n` the recording's name and `%%` a percent sign.
    /// Returns the path that it wrote.
    std::filesystem::path save(const std::filesystem::path& path, const Drawing& drawing = {}) const;

    /// The same in a given format, whatever the extension. `/dev/stdout` and `/dev/fd/N` write to that descriptor.
    std::filesystem::path save(const std::filesystem::path& path, Format format, const Drawing& drawing = {}) const;

    /// After a failed save: writes it as pprof into a new folder among the temporary files, and returns that path.
    [[nodiscard]] std::filesystem::path rescue() const;

    /// Writes to a stream. Throws `Error` if the stream fails.
    void write(std::ostream& out, Format format, const Drawing& drawing = {}) const;

    /// What was seen and missed. A profile that another tool took has none.
    [[nodiscard]] const std::optional<Trust>& trust() const;

    /// `trust()` as the one line that the outputs carry, or nothing where there is none.
    [[nodiscard]] std::string trust_line() const;

    /// The part that `filter` keeps. Throws `Error` for a bad filter, or one that asks for what is not recorded.
    [[nodiscard]] Recording filtered(const Filter& filter) const;

    /// Whether it has no samples.
    [[nodiscard]] bool empty() const;

    /// What all samples weigh, in `unit()`.
    [[nodiscard]] double total() const;

    /// The unit of its amounts: "nanoseconds" for time that wick sampled, "count", "bytes" and so on.
    [[nodiscard]] const std::string& unit() const;

    /// What was measured, such as "cpu" or "cycles". Amounts and widths are of the first: see `Filter::metric`.
    [[nodiscard]] std::vector<std::string> metrics() const;

    /// The iterations of a benchmark's loop, or 0 for any other recording.
    [[nodiscard]] std::uint64_t iterations() const;

    /// Every function, ranked by self.
    [[nodiscard]] std::vector<FunctionTotal> functions() const;

    /// The function with exactly this name. Its amounts are 0 if no sample has it.
    [[nodiscard]] FunctionTotal function(std::string_view name) const;

    /// What `function` weighs under each of its direct callers, ranked by total. It is a name, or else an expression
    /// whose matches are taken as one function. Throws `Error` if nothing matches.
    [[nodiscard]] std::vector<FunctionTotal> callers(const std::string& function) const;

    /// What each function weighs when `function`, as for `callers`, calls it. Ranked by total.
    [[nodiscard]] std::vector<FunctionTotal> callees(const std::string& function) const;

    /// The source lines of `function`, as for `callers`. Ranked by self.
    [[nodiscard]] std::vector<FunctionTotal> lines(const std::string& function) const;

    /// The threads that have samples, the heaviest first.
    [[nodiscard]] std::vector<ThreadTotal> threads() const;

    /// The steps, each before those inside it, and otherwise in the order of their starts.
    [[nodiscard]] std::vector<StepTotal> steps() const;

    /// For wick's own use: wraps its inner form.
    explicit Recording(model::Data&& data);

    /// For wick's own use: its inner form.
    [[nodiscard]] const model::Data& data() const { return *data_; }

private:
    std::shared_ptr<const model::Data> data_;
};

/// Several recordings as one. Their timelines line up by the time of day, and their lines of trust add up. Throws
/// `Error` for unlike units.
WICK_API Recording merge(const std::vector<Recording>& parts);

}  // namespace wick
