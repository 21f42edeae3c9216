#pragma once

#include <stdexcept>

#include <wick/export.hpp>

namespace wick {

/// What wick throws. The message names the cause and, where there is one, the remedy.
class WICK_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace wick
