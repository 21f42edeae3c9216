#include "render/table_top.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <wick/error.hpp>

#include "model/groups.hpp"
#include "model/ratio.hpp"
#include "model/text.hpp"
#include "model/totals.hpp"
#include "render/table.hpp"

namespace wick::render {
namespace {

constexpr const char* line_heading = "line";

std::string time_text(std::chrono::duration<double, std::nano> time) {
    return model::amount(time.count(), "nanoseconds");
}

std::string ratio_or_dash(std::optional<double> ratio) { return ratio ? model::ratio_text(*ratio) : "-"; }

// What follows an amount: " of CPU time", " cycles".
std::string metric_words(const model::Metric& metric) {
    if (metric.name == "cpu") return " of CPU time";
    if (metric.name == "wall") return " of wall time";
    if (metric.name.empty() || metric.name == metric.unit) return "";
    return (metric.unit.empty() || metric.unit == "count" ? " " : " of ") + metric.name;
}

class TopPage {
public:
    TopPage(const model::Data& data, const Top& tables, const Terminal& terminal)
        : data_(data), tables_(tables), page_(terminal), whole_(model::grand_total(data)) {
        if (data.ratio) ratio_name_ = model::RatioScale(data).name();
    }

    std::string text() && {
        const bool is_default = tables_.is_default();
        add_heading();
        if (is_default) add_functions("", in_order(model::function_totals(data_)), "function");
        if (!tables_.callers.empty()) {
            const model::Subject subject(data_, tables_.callers);
            add_functions("Callers of " + subject.title(), subject.callers(), "when called by");
        }
        if (!tables_.callees.empty()) {
            const model::Subject subject(data_, tables_.callees);
            add_functions("Callees of " + subject.title(), subject.callees(), "callee");
        }
        if (!tables_.lines.empty()) add_lines(model::Subject(data_, tables_.lines));
        if (tables_.threads) add_threads();
        if (tables_.steps || (is_default && !data_.steps.empty())) add_steps();
        return std::move(page_).text();
    }

private:
    [[nodiscard]] std::string amount(double value) const { return model::amount(value, data_.metrics.front().unit); }

    [[nodiscard]] std::string share(double value) const {
        return fmt::format("{:.1f}%", whole_.total != 0 ? 100 * value / whole_.total : 0);
    }

    [[nodiscard]] std::string each_iteration(double value) const {
        return amount(value / static_cast<double>(data_.iterations));
    }

    [[nodiscard]] std::vector<FunctionTotal> in_order(std::vector<FunctionTotal> rows) const {
        if (tables_.by_total) std::ranges::stable_sort(rows, std::greater(), &FunctionTotal::total);
        return rows;
    }

    void add_heading() {
        std::string line = "Total: " + amount(whole_.total) + metric_words(data_.metrics.front());
        if (data_.iterations != 0) {
            line += fmt::format(", {} for each of {} iterations", each_iteration(whole_.total),
                                model::with_commas(static_cast<double>(data_.iterations)));
        }
        if (data_.ratio) line += fmt::format("; {}: {}", ratio_name_, ratio_or_dash(whole_.total_ratio));
        page_.add(data_.title, Ink::bold);
        page_.add(line, Ink::bold);
        page_.add(model::trust_line(data_), Ink::faint);
    }

    // `fill` makes the row of one of `entries`.
    template <class Entry, class Fill>
    void add_table(const std::string& title, Table table, const std::vector<Entry>& entries, const Fill& fill) {
        page_.add_gap();
        if (entries.empty()) return page_.add(title.empty() ? "No samples." : title + ": none.");
        const std::size_t shown = rows_shown(entries.size(), tables_.rows);
        for (std::size_t i = 0; i < shown; ++i) table.rows.push_back(fill(entries[i]));
        table.left_out = entries.size() - shown;
        page_.add(title);
        page_.add(table);
    }

    void add_functions(const std::string& title, const std::vector<FunctionTotal>& rows, const std::string& heading) {
        Table table{.name_heading = heading, .names_functions = heading != line_heading};
        for (const std::string part : {"self", "total"}) {
            const int spare = part == "self" ? 1 : 2;
            table.columns.push_back({part, spare + 2});
            table.columns.push_back({part + "%"});
            if (data_.iterations != 0) table.columns.push_back({part + "/iter", spare});
            if (data_.ratio) table.columns.push_back({ratio_name_ == "CPI" ? "CPI" : "ratio", spare});
        }
        add_table(title, table, rows, [&](const FunctionTotal& row) {
            Table::Row line{.name = row.name};
            for (const auto& [value, ratio] : {std::pair(row.self, row.self_ratio), {row.total, row.total_ratio}}) {
                line.figures.push_back(amount(value));
                line.figures.push_back(share(value));
                if (data_.iterations != 0) line.figures.push_back(each_iteration(value));
                if (data_.ratio) line.figures.push_back(ratio_or_dash(ratio));
            }
            // What is worth a look stands out from what is not.
            const double weight = tables_.by_total ? row.total : std::max(row.self, title.empty() ? 0 : row.total);
            if (weight >= whole_.total / 10) line.ink = Ink::red;
            return line;
        });
    }

    void add_lines(const model::Subject& subject) {
        std::vector<FunctionTotal> rows = in_order(subject.lines());
        if (!rows.empty() && std::ranges::all_of(rows, [](const FunctionTotal& row) { return row.line == 0; })) {
            throw Error(fmt::format("the profile has no line numbers for {}: build with -g, and save it as .pb.gz",
                                    subject.title()));
        }
        const bool several =
            !std::ranges::all_of(rows, [&](const FunctionTotal& row) { return row.name == rows[0].name; });
        for (FunctionTotal& row : rows) {
            const std::string place =
                fmt::format("{}:{}", row.file.empty() ? "?" : row.file, row.line == 0 ? "?" : std::to_string(row.line));
            row.name = several ? row.name + " at " + place : place;
        }
        add_functions("Lines of " + subject.title(), rows, line_heading);
    }

    void add_threads() {
        add_table("Threads", {{{"total", 1}, {"total%"}}, "thread"}, model::thread_totals(data_),
                  [&](const ThreadTotal& row) {
                      return Table::Row{{amount(row.total), share(row.total)}, model::thread_title(row.name, row.tid)};
                  });
    }

    void add_steps() {
        const Table table{{{"start", 3}, {"count", 1}, {"duration"}, {"self"}, {"mean", 4}, {"sampled", 2}}, "step"};
        add_table("Steps", table, model::step_totals(data_), [&](const StepTotal& row) {
            const auto count = static_cast<double>(row.count);
            const auto exact = [&](auto time) { return row.count == 0 ? "-" : time_text(time); };
            return Table::Row{{time_text(row.start), model::with_commas(count), exact(row.duration), exact(row.self),
                               exact(row.duration / std::max(count, 1.0)), amount(row.sampled)},
                              std::string(2 * row.depth, ' ') + row.name};
        });
    }

    const model::Data& data_;
    const Top& tables_;
    Page page_;
    FunctionTotal whole_;
    std::string ratio_name_;
};

}  // namespace

std::string top_text(const model::Data& data, const Top& tables, const Terminal& terminal) {
    return TopPage(data, tables, terminal).text();
}

}  // namespace wick::render
