#include <wick/recording.hpp>

#include "model/builder.hpp"
#include "model/text.hpp"

namespace wick {

Recording::Recording() : Recording(model::Builder({model::Metric{"samples", "count"}}).finish()) {}

Recording::Recording(model::Data&& data) : data_(std::make_shared<const model::Data>(std::move(data))) {}

const std::optional<Trust>& Recording::trust() const { return data_->trust; }

std::string Recording::trust_line() const { return model::trust_line(*data_); }

}  // namespace wick
