#pragma once

/// Marks a name that the shared library exports.
#define WICK_API __attribute__((visibility("default")))
