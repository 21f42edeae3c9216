#include "model/pattern.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <re2/re2.h>

#include <wick/error.hpp>

namespace wick::model {
namespace {

void check(const RE2& expression) {
    if (expression.ok()) return;
    throw Error(fmt::format(R"('{0}' is not a regular expression ({1}); to match it as plain text, write '\Q{0}\E')",
                            expression.pattern(), expression.error()));
}

}  // namespace

void check_expression(const std::string& pattern) {
    if (pattern.empty()) throw Error("a pattern for functions is empty; '.' matches every function");
    check(RE2(pattern, RE2::Quiet));
}

std::vector<bool> matching_functions(const Data& data, std::span<const std::string> patterns, bool full_names) {
    std::vector<bool> matching(data.functions.size());
    for (const std::string& pattern : patterns) {
        const RE2 expression(pattern, RE2::Quiet);
        check(expression);
        for (std::size_t i = 1; i < matching.size(); ++i) {
            const Function& function = data.functions[i];
            const bool is_full = full_names && function.full_name != no_string;
            const std::string& name = data.strings[is_full ? function.full_name : function.name];
            matching[i] = matching[i] || name == pattern || RE2::PartialMatch(name, expression);
        }
    }
    return matching;
}

bool matches_wildcard(const std::string& pattern, const std::string& text) {
    return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace wick::model
