// The profile as the viewer's page reads it. viewer/payload.js describes each field.
#pragma once

#include <string>

#include <wick/drawing.hpp>

#include "model/data.hpp"

namespace wick::render {

// JSON.
std::string viewer_payload(const model::Data& data, const Drawing& drawing);

}  // namespace wick::render
