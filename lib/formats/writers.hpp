// A writer for each data format. Each throws `Error` for a profile that its format cannot hold.
#pragma once

#include <iosfwd>
#include <vector>

#include <wick/pprof.hpp>

#include "model/data.hpp"

namespace wick::formats {

void write_folded(const model::Data& data, std::ostream& out);
void write_speedscope(const model::Data& data, std::ostream& out);
void write_csv(const model::Data& data, std::ostream& out);
void write_pprof(const model::Data& data, std::ostream& out);

// As `wick::pprof_bodies`.
std::vector<PprofBody> plain_pprof(const model::Data& data, const PprofLimits& limits);

}  // namespace wick::formats
