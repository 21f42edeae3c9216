#include "render/plumbing.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace wick::render {
namespace {

using namespace std::string_view_literals;

constexpr std::array wrapper_names{
    "_start"sv,
    "__libc_start_main"sv,
    "__libc_start_main_impl"sv,
    "__libc_start_call_main"sv,
    "start_thread"sv,
    "clone"sv,
    "clone3"sv,
    "__clone"sv,
    "__clone3"sv,
    "__GI___clone"sv,
    "__GI___clone3"sv,
    "execute_native_thread_routine"sv,
    "pthread_once"sv,
    "__pthread_once"sv,
    "___pthread_once"sv,
    "__pthread_once_slow"sv,
    "__gthread_once"sv,
    "__once_proxy"sv,
};

// What follows `std::` and any inline namespace, in libstdc++ and then in libc++.
constexpr std::array standard_starts{
    "invoke"sv,
    "__invoke"sv,
    "apply"sv,
    "__apply"sv,
    "call_once"sv,
    "once_flag::_Prepare_execution"sv,
    "function::operator()"sv,
    "move_only_function::operator()"sv,
    "move_only_function::_S_invoke"sv,
    "_Function_handler::_M_invoke"sv,
    "reference_wrapper::operator()"sv,
    "_Bind::"sv,
    "_Bind_result::"sv,
    "_Bind_front::"sv,
    "_Mem_fn_base::operator()"sv,
    "thread::_State_impl::_M_run"sv,
    "thread::_Invoker::"sv,
    "packaged_task::operator()"sv,
    "__future_base::_Task_state::_M_run"sv,
    "__future_base::_Task_setter::"sv,
    "__future_base::_State_baseV2::_M_do_set"sv,
    "__future_base::_State_baseV2::_M_set_result"sv,
    "__future_base::_Async_state_impl::_M_run"sv,
    "__future_base::_Deferred_state::_M_complete_async"sv,
    "visit"sv,
    "__do_visit"sv,
    "__detail::__variant::__gen_vtable_impl::__visit_invoke"sv,
    "__function::__func::operator()"sv,
    "__function::__alloc_func::operator()"sv,
    "__function::__value_func::operator()"sv,
    "__thread_proxy"sv,
    "__thread_execute"sv,
    "__bind::operator()"sv,
    "__call_once"sv,
    "__packaged_task_func::operator()"sv,
    "__packaged_task_function::operator()"sv,
    "__async_assoc_state::__execute"sv,
    "__async_func::"sv,
};

constexpr std::array unnamed_runtimes{"[libc.so"sv, "[libstdc++.so"sv, "[libc++.so"sv, "[libwick"sv};

bool is_plumbing(std::string_view name) {
    if (!name.starts_with("std::"))
        return std::ranges::find(wrapper_names, name.substr(0, name.find('@'))) != wrapper_names.end();
    name.remove_prefix(name.starts_with("std::__1::") ? 10 : 5);
    return std::ranges::any_of(standard_starts, [&](std::string_view start) { return name.starts_with(start); });
}

// wick's own work stays in sight. Its wrappers are the functions that start a thread, or have the user's code above
// them.
void mark_wrappers(const model::Data& data, std::vector<bool>& plumbing) {
    std::vector<bool> calls_user(data.stacks.size());
    for (std::size_t stack = data.stacks.size(); --stack > model::empty_stack;) {
        const auto [callers, frame] = data.stacks[stack];
        const model::Owner owner = data.function_of(frame).owner;
        if (calls_user[stack] || owner == model::Owner::user) calls_user[callers] = true;
        if (owner == model::Owner::library && data.name_of(frame).starts_with("wick::") &&
            (calls_user[stack] || data.name_of(data.stacks[callers].frame) == "start_thread")) {
            plumbing[data.frames[frame].function] = true;
        }
    }
}

}  // namespace

std::vector<bool> plumbing_functions(const model::Data& data) {
    std::vector<bool> plumbing;
    plumbing.reserve(data.functions.size());
    for (const model::Function& function : data.functions) {
        const bool is_code = function.owner != model::Owner::unknown && function.owner != model::Owner::marker;
        plumbing.push_back(is_code && is_plumbing(data.strings[function.name]));
    }
    mark_wrappers(data, plumbing);
    return plumbing;
}

std::vector<bool> plumbing_stacks(const model::Data& data) {
    const std::vector<bool> functions = plumbing_functions(data);
    std::vector<bool> plumbing(data.stacks.size());
    std::vector<bool> starting(data.stacks.size());  // Nothing but groups and plumbing so far.
    starting[model::empty_stack] = true;
    for (model::StackId stack = 1; stack < data.stacks.size(); ++stack) {
        const auto [callers, frame] = data.stacks[stack];
        const model::Owner owner = data.function_of(frame).owner;
        const std::string& name = data.name_of(frame);
        const bool is_runtime = owner == model::Owner::system || owner == model::Owner::library;
        const auto starts_name = [&](std::string_view start) { return name.starts_with(start); };
        plumbing[stack] = functions[data.frames[frame].function] ||
                          (starting[callers] && is_runtime && std::ranges::any_of(unnamed_runtimes, starts_name));
        starting[stack] = starting[callers] &&
                          (plumbing[stack] || (owner == model::Owner::marker && name != model::incomplete_marker));
    }
    return plumbing;
}

bool knows_owners(const model::Data& data) {
    return std::ranges::any_of(data.functions, [](const model::Function& function) {
        return function.owner == model::Owner::user || function.owner == model::Owner::library;
    });
}

}  // namespace wick::render
