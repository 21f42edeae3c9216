#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <wick/basis.hpp>
#include <wick/export.hpp>
#include <wick/recording.hpp>
#include <wick/terminal.hpp>

namespace wick {

/// How a function changed, with all that it calls. Amounts follow the basis: they are in `Recording::unit`, in that
/// unit for each iteration, or shares from 0 to 1.
struct FunctionChange {
    std::string name;                  ///< Empty for the total.
    double before = 0;                 ///< 0 for new code.
    double after = 0;                  ///< 0 for code that vanished.
    double self_delta = 0;             ///< The part of `after - before` that is in its own code.
    Verdict verdict = Verdict::noise;  ///< Whether `after - before` stands out from sampling noise.
};

/// Two recordings compared by the names of their functions.
class WICK_API Diff {
public:
    /// With no basis given, two benchmarks compare for each iteration, and all else in absolute terms. Throws `Error`
    /// for unlike units.
    Diff(const Recording& before, const Recording& after, std::optional<Basis> basis = std::nullopt);

    /// From a recording that is a diff already, such as folded text with two columns. Throws `Error` for any other.
    explicit Diff(Recording recording);

    /// To save or write. Pictures of it are red and blue.
    [[nodiscard]] const Recording& recording() const { return recording_; }

    /// What is compared.
    [[nodiscard]] Basis basis() const;

    /// The change of the whole.
    [[nodiscard]] const FunctionChange& total() const { return total_; }

    /// Changes beyond noise come first, and the largest first among both kinds.
    [[nodiscard]] const std::vector<FunctionChange>& functions() const { return functions_; }

    /// The total and the functions that grew beyond noise by more than `percent` of the earlier total. Throws `Error`
    /// if `percent` is negative or not a number.
    [[nodiscard]] std::vector<FunctionChange> regressions(double percent) const;

    /// One change in words, such as "parse: 120 ms → 310 ms, +190 ms (2.58×)".
    [[nodiscard]] std::string describe(const FunctionChange& change) const;

    /// The text that `wick diff` prints, with at most `rows` functions. 0 gives all.
    [[nodiscard]] std::string table(std::size_t rows = 25, const Terminal& terminal = {}) const;

private:
    Recording recording_;
    FunctionChange total_;
    std::vector<FunctionChange> functions_;
};

}  // namespace wick
