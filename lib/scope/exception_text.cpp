#include "scope/exception_text.hpp"

#include <cxxabi.h>

#include <boost/core/demangle.hpp>
#include <exception>
#include <new>
#include <typeinfo>

namespace wick::scope {
namespace {

std::string get_exception_message() {
    try {
        throw;
    } catch (const std::exception& failure) {
        return failure.what() != nullptr ? failure.what() : "";
    } catch (const std::string& message) {
        return message;
    } catch (const char* message) {
        return message != nullptr ? message : "";
    } catch (...) {
        return {};
    }
}

}  // namespace

std::string describe_current_exception() noexcept {
    try {
        // Another language's exception has no C++ type to ask for.
        if (!std::current_exception()) return "a callback threw an exception that is not from C++";
        if (std::string message = get_exception_message(); !message.empty()) return message;
        return "a callback threw an exception of type " +
               boost::core::demangle(abi::__cxa_current_exception_type()->name());
    } catch (const std::bad_alloc&) {
        return "out of memory";  // Short enough to need no allocation.
    }
}

}  // namespace wick::scope
