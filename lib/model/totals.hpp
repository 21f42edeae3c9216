// The rows of `wick top`. Rankings have the heaviest first, and equals in the order of their names.
#pragma once

#include <string>
#include <vector>

#include <wick/totals.hpp>

#include "model/data.hpp"

namespace wick::model {

// Ranked by self.
std::vector<FunctionTotal> function_totals(const Data& data);

// All samples as one row.
FunctionTotal grand_total(const Data& data);

// A function, or several taken as one.
class Subject {
public:
    // The function that is named `pattern`, or else all that match it. Throws `Error` if there is none.
    Subject(const Data& data, const std::string& pattern);

    // Its name, or how many they are.
    [[nodiscard]] const std::string& title() const { return title_; }

    // What it weighs under each direct caller, ranked by total.
    [[nodiscard]] std::vector<FunctionTotal> callers() const;
    // What each function weighs when it is called from here, ranked by total.
    [[nodiscard]] std::vector<FunctionTotal> callees() const;
    // Ranked by self.
    [[nodiscard]] std::vector<FunctionTotal> lines() const;

private:
    const Data& data_;
    std::vector<bool> names_;  // By `StringId`.
    std::string title_;
};

std::vector<ThreadTotal> thread_totals(const Data& data);

// Each step comes before those inside it, and neighbours are in the order of their starts.
std::vector<StepTotal> step_totals(const Data& data);

}  // namespace wick::model
