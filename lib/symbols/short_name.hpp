// Shortens C++ names. It knows text alone.
#pragma once

#include <string>
#include <string_view>

namespace wick::symbols {

constexpr std::string_view anonymous_namespace = "(anonymous namespace)";
constexpr std::string_view unnamed_class = "(unnamed)";

// `std::vector::push_back` for a demangled `void std::vector<int>::push_back(int&&)`: no return type, template or call
// arguments, ABI tags or versioning namespaces. A function's second lambda is `function::lambda#2`.
// Empty if the brackets do not match.
std::string short_name(std::string_view demangled);

// Whether `name`, inside the short name `outer`, is one of the inline namespaces by which libraries mark their version.
bool is_version_namespace(std::string_view outer, std::string_view name);

// `function::lambda:42` for the short name of a lambda, however deeply it is nested. Other names stay.
std::string with_lambda_line(std::string name, unsigned line);

}  // namespace wick::symbols
