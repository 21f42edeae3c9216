#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <wick/export.hpp>
#include <wick/step_stack.hpp>

namespace wick {

/// Names this thread's work from its construction to its destruction. Steps nest. Samples carry them, and each open
/// profile times them exactly. They may end in any order and on any thread, but not inside a signal handler.
class WICK_API Step {
public:
    /// Copies the first 500 bytes of `name`.
    [[nodiscard, gnu::always_inline]] explicit Step(std::string_view name) noexcept
        : entry_(detail::push(detail::EntryKind::step, {}, name)) {}
    Step(const Step&) = delete;                              ///< It cannot be copied.
    Step& operator=(const Step&) = delete;                   ///< It cannot be copied.
    [[gnu::always_inline]] ~Step() { detail::pop(entry_); }  ///< Ends the step.

private:
    detail::Entry entry_;
};

/// Gives this thread's samples and steps a key and a value while it lasts. An inner label hides an outer one of its
/// key.
class WICK_API Label {
public:
    /// Copies the first 500 bytes of each.
    [[nodiscard, gnu::always_inline]] Label(std::string_view key, std::string_view value) noexcept
        : entry_(detail::push(detail::EntryKind::label, key, value)) {}
    Label(const Label&) = delete;                             ///< It cannot be copied.
    Label& operator=(const Label&) = delete;                  ///< It cannot be copied.
    [[gnu::always_inline]] ~Label() { detail::pop(entry_); }  ///< Takes the label off.

private:
    detail::Entry entry_;
};

/// A copy of a thread's steps and labels, to hand on to another thread. By default it has none.
class WICK_API Context {
public:
    /// Those of the calling thread.
    [[nodiscard]] static Context current();

private:
    friend class InContext;
    std::string bytes_;
};

/// While it lasts, this thread has the steps and labels of a `Context` in place of its own. That is no new run of them.
class WICK_API InContext {
public:
    /// Copies `context`.
    [[nodiscard]] explicit InContext(const Context& context) noexcept;
    InContext(const InContext&) = delete;             ///< It cannot be copied.
    InContext& operator=(const InContext&) = delete;  ///< It cannot be copied.
    ~InContext();                                     ///< Brings back the thread's own.

private:
    detail::Entry entry_;
};

/// Wraps `task`, so that it runs with the steps and labels that the calling thread has now, wherever it is called.
template <class Task>
[[nodiscard]] auto carry(Task task) {
    // The result's type is spelled out, so that `std::jthread` and its like can ask what it takes.
    return [context = Context::current(), task = std::move(task)](
               auto&&... arguments) mutable -> std::invoke_result_t<Task&, decltype(arguments)...> {
        const InContext inside(context);
        return std::invoke(task, std::forward<decltype(arguments)>(arguments)...);
    };
}

}  // namespace wick
