#include <wick/profile.hpp>

#include "os/per_process.hpp"
#include "scope/at_exit.hpp"
#include "scope/call_stack.hpp"
#include "scope/request.hpp"

namespace wick {
namespace {

scope::Origin origin_of(const Options& options) {
    // Deep enough to get out of std::make_unique and its like in a build without inlining.
    return options.name.empty() ? scope::Origin{.places = scope::call_stack(8)} : scope::Origin{options.name};
}

}  // namespace

Profile::Profile(const Options& options)
    : open_(std::make_shared<scope::OpenProfile>(scope::request_for(options), origin_of(options), std::nullopt)) {}

Profile::Profile(const std::filesystem::path& path, const Options& options, const Drawing& drawing)
    : open_(std::make_shared<scope::OpenProfile>(scope::request_for(options), origin_of(options),
                                                 scope::Output::checked(path, drawing, options.name))) {
    scope::finish_at_exit(open_);
}

Profile::Profile(Profile&& other) noexcept = default;

Profile& Profile::operator=(Profile&& other) noexcept {
    Profile ending(std::move(other));
    std::swap(open_, ending.open_);
    return *this;
}

Profile::~Profile() {
    if (!open_) return;
    if (!open_->subscription().is_of_this_process()) {
        // The parent's collector may have been changing it at the fork.
        os::abandon(new std::shared_ptr(std::move(open_)));
        return;
    }
    open_->finish();
    scope::cancel_finish_at_exit(open_);
}

Recording Profile::stop() { return open_ ? open_->stop() : Recording(); }

Recording Profile::take() { return open_ ? open_->take() : Recording(); }

void Profile::pause() {
    if (open_) open_->subscription().pause();
}

void Profile::resume() noexcept {
    if (open_) open_->subscription().resume();
}

}  // namespace wick
