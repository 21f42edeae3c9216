#include <wick/step.hpp>

#include "sampler/step_stack.hpp"

namespace wick {

Context Context::current() {
    Context context;
    context.bytes_ = sampler::copy_own_context();
    return context;
}

InContext::InContext(const Context& context) noexcept
    : entry_(detail::push(detail::EntryKind::carried, {}, context.bytes_)) {}

InContext::~InContext() { detail::pop(entry_); }

}  // namespace wick
