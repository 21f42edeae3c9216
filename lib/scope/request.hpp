// From the user's options to what the sampler is asked for.
#pragma once

#include <wick/options.hpp>

#include "sampler/sink.hpp"

namespace wick::scope {

// Throws `Error` for a bad option, and for an event that this machine cannot count.
sampler::Request request_for(const Options& options);

}  // namespace wick::scope
