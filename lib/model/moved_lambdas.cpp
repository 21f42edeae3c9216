#include "model/moved_lambdas.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace wick::model {
namespace {

// By what is left of them without their lines.
std::map<std::string, std::set<std::string>> lambda_names(const Data& data) {
    const RE2 with_line(R"(\blambda:\d+)");
    std::map<std::string, std::set<std::string>> names;
    for (const Function& function : data.functions) {
        const std::string& name = data.strings[function.name];
        if (name.find("lambda:") == std::string::npos) continue;
        if (std::string bare = name; RE2::GlobalReplace(&bare, with_line, "lambda") > 0) names[bare].insert(name);
    }
    return names;
}

}  // namespace

std::map<std::string, std::string> moved_lambdas(const Data& before, const Data& after) {
    auto later_names = lambda_names(after);
    std::map<std::string, std::string> renamed;
    for (const auto& [bare, earlier] : lambda_names(before)) {
        const std::set<std::string>& later = later_names[bare];
        if (std::ranges::includes(earlier, later) || std::ranges::includes(later, earlier)) continue;
        for (const auto* names : {&earlier, &later}) {
            for (const std::string& name : *names) renamed.emplace(name, bare);
        }
    }
    return renamed;
}

}  // namespace wick::model
