#pragma once

#include <string>

#include <wick/error.hpp>

namespace wick::test {

// The message of the `Error` that `act` throws.
template <class Act>
std::string error_of(const Act& act) {
    try {
        act();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

}  // namespace wick::test
