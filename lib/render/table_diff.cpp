#include "render/table_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "model/diff.hpp"
#include "model/noise.hpp"
#include "model/sums.hpp"
#include "model/text.hpp"
#include "render/plumbing.hpp"
#include "render/table.hpp"

namespace wick::render {
namespace {

struct Look {
    std::string_view word;
    Ink ink;
};

Look look_of(Verdict verdict) {
    constexpr std::array<Look, 3> looks{{{"noise", Ink::faint}, {"grew", Ink::red}, {"shrank", Ink::blue}}};
    return looks.at(static_cast<std::size_t>(verdict));
}

// Start-up code and wrappers would fill the table with copies of their callees' change.
std::vector<const FunctionChange*> worth_listing(const model::Data& diff, std::span<const FunctionChange> functions) {
    const std::vector<bool> is_plumbing = plumbing_functions(diff);
    std::set<std::string_view> plumbing;
    for (std::size_t i = 0; i < is_plumbing.size(); ++i) {
        if (is_plumbing[i]) plumbing.insert(diff.strings[diff.functions[i].name]);
    }
    std::vector<const FunctionChange*> listed;
    for (const FunctionChange& change : functions) {
        const bool is_own_change = 2 * std::abs(change.self_delta) > std::abs(change.after - change.before);
        if (is_own_change || !plumbing.contains(change.name)) listed.push_back(&change);
    }
    return listed;
}

std::string summary(std::span<const FunctionChange* const> listed) {
    const auto count = [&](Verdict verdict) { return std::ranges::count(listed, verdict, &FunctionChange::verdict); };
    const auto grew = count(Verdict::grew);
    const auto shrank = count(Verdict::shrank);
    if (grew + shrank == 0) return "No function changed beyond noise.";
    return fmt::format("Of {} function{}, {} grew and {} shrank beyond noise.",
                       model::with_commas(static_cast<double>(listed.size())), listed.size() == 1 ? "" : "s",
                       model::with_commas(static_cast<double>(grew)), model::with_commas(static_cast<double>(shrank)));
}

std::string noise_line(const model::Data& diff) {
    const model::Noise noise(diff);
    if (noise.source() == model::Noise::Source::none) {
        return "The weights are not numbers of samples and their noise cannot be told, so every difference counts.";
    }
    std::string line;
    if (noise.source() == model::Noise::Source::scatter) {
        line = "The weights are not numbers of samples, so noise is judged from how the functions scatter. ";
    }
    const double before = model::total_of(diff, model::before_metric);
    if (diff.comparison->basis == Basis::share || before <= 0) return line;
    const double percent = 100 * noise.margin() / before;
    return line + fmt::format("Noise can hide a change in the total of about {:.{}f}%.", percent, percent < 10 ? 1 : 0);
}

}  // namespace

std::string diff_text(const model::Data& diff, const FunctionChange& total, std::span<const FunctionChange> functions,
                      std::size_t rows, const Terminal& terminal) {
    const Basis basis = diff.comparison->basis;
    Page page(terminal);
    if (basis == Basis::share) {
        page.add("Shares of each profile's total", Ink::bold);
    } else {
        page.add("Total: " + model::describe_on_basis(diff, {total.before, total.after, total.verdict}),
                 total.verdict == Verdict::noise ? Ink::bold : look_of(total.verdict).ink);
    }
    if (!diff.comparison->trust_before.empty()) page.add("Before: " + diff.comparison->trust_before, Ink::faint);
    if (diff.trust) page.add("After: " + model::trust_line(diff), Ink::faint);
    page.add(noise_line(diff), Ink::faint);

    const std::vector<const FunctionChange*> listed = worth_listing(diff, functions);
    page.add(summary(listed));
    if (listed.empty()) return std::move(page).text();

    Table table{{{"before", 2}, {"after", 2}, {"change"}, {"by", 1}, {"in self", 3}, {"verdict"}}, "function"};
    table.names_functions = true;
    for (const FunctionChange* change : std::span(listed).first(rows_shown(listed.size(), rows))) {
        const Look look = look_of(change->verdict);
        table.rows.push_back({{model::figure_text(diff, change->before), model::figure_text(diff, change->after),
                               model::delta_text(diff, change->after - change->before),
                               model::relative_text(change->before, change->after),
                               model::delta_text(diff, change->self_delta), std::string(look.word)},
                              change->name,
                              look.ink});
    }
    table.left_out = listed.size() - table.rows.size();
    page.add_gap();
    page.add(table);
    return std::move(page).text();
}

}  // namespace wick::render
