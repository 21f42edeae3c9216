// Matching users' patterns against the names in a profile.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/data.hpp"

namespace wick::model {

// Throws `Error` unless `pattern` is an RE2 expression.
void check_expression(const std::string& pattern);

// For each of `data.functions`: whether its name is one of `patterns`, or holds a match of one.
std::vector<bool> matching_functions(const Data& data, std::span<const std::string> patterns, bool full_names = false);

// Whether `text` is `pattern`, or matches it whole with the shell's wildcards.
bool matches_wildcard(const std::string& pattern, const std::string& text);

}  // namespace wick::model
