// The noise of a diff whose weights are not numbers of samples: milliseconds, cycles, bytes.
//
// If one observation weighs w, a function's own weight has a variance of w times itself. Most functions do not change
// between two runs, or change alike, so their scatter gives w.
#pragma once

#include "model/data.hpp"

namespace wick::model {

// An estimate of w that errs on the high side. 0 if the functions are too few to tell.
double weight_by_scatter(const Data& diff);

// Whether hits that were taken from the weights are plainly not numbers of samples. A hit weighs `hit_weight`.
bool scatters_beyond_counts(const Data& diff, double hit_weight);

}  // namespace wick::model
