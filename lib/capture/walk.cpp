#include "capture/walk.hpp"

#include <sys/syscall.h>

#include <algorithm>

#include "capture/handler.hpp"
#include "capture/rule_cache.hpp"
#include "capture/rule_finder.hpp"

namespace wick::capture {

constinit Roots roots;

namespace {

// A frame during a walk.
struct Cursor {
    Registers registers;
    bool returned_to = false;      // Its instruction pointer is a return address, and so lies past its instruction.
    bool may_skip_frames = false;  // A step without unwind data has led here, and could not be verified.

    [[nodiscard]] std::uint64_t instruction() const { return registers.ip() - (returned_to ? 1 : 0); }
};

// A step that a frame's unwind data prescribes, whether or not it has led to a caller.
struct Return {
    std::uint64_t address;       // What the frame returns to. 0 if that is unreadable.
    std::uint64_t caller_stack;  // The canonical frame address. 0 if it could not be computed.
    std::uint64_t stack;         // The frame's stack pointer.
    std::size_t depth;           // Of the trace, with the frame as its last.
    bool is_leaf;
};

enum class Stop : std::uint8_t { none, root, no_rule, no_frame_pointer, lost };

class Walker {
public:
    Walker(Memory& memory, StackBounds thread_stack) : memory_(memory), thread_stack_(thread_stack) {}

    // True if it reached the root.
    bool walk(Cursor cursor, Trace& trace) {
        leave_unstarted_handlers(cursor);
        if (walk_from(cursor, trace)) return true;
        // Where the first step went astray, the second frame is whatever a register held.
        if (trace.places().size() > 2 || !step_over_forgotten_pushes(cursor)) return false;
        trace.keep_innermost();
        return walk_from(cursor, trace);
    }

private:
    // The kernel sets up a frame for each pending signal before it returns to user mode. So when a timer of the host's
    // expires on the same tick, the sample is at the entry of a handler that has not run yet.
    void leave_unstarted_handlers(Cursor& cursor) {
        for (int count = 0; count < NSIG && is_handler_entry(cursor); ++count) {
            if (!load_interrupted_registers(cursor.registers, memory_)) return;
        }
    }

    bool is_handler_entry(const Cursor& cursor) {
        const int signal_number = get_entered_signal(cursor.registers);
        if (signal_number == 0) return false;
        Action action;
        system_call(SYS_rt_sigaction, signal_number, nullptr, &action, sizeof action.mask);
        if (reinterpret_cast<std::uint64_t>(action.handler) == cursor.registers.ip()) return true;
        // With SA_RESETHAND, the kernel has already replaced the action.
        std::uint64_t return_address = 0;
        Rule rule;
        RuleRange range;
        return memory_.read(cursor.registers.sp(), return_address) && look_up(return_address - 1, rule) &&
               rule.kind == Rule::Kind::signal && look_up(cursor.instruction(), rule) && find_function(cursor, range) &&
               range.function_start == cursor.registers.ip();
    }

    bool walk_from(Cursor cursor, Trace& trace) {
        Stop stop = follow(cursor, &trace, false);
        if (stop == Stop::no_rule && bridge_code_without_rule(cursor)) stop = follow(cursor, &trace, true);
        if (stop == Stop::no_frame_pointer && recover_frame_pointer(cursor)) stop = follow(cursor, &trace, true);
        return stop == Stop::root && !cursor.may_skip_frames;
    }

    // Leaves the cursor at the last frame that it has added to `trace`.
    Stop follow(Cursor& cursor, Trace* trace, bool use_frame_records) {
        return_count_ = 0;
        const Stop stop = follow_rules(cursor, trace, use_frame_records);
        if (stop == Stop::root) return stop;
        memory_.distrust();
        if (cursor.may_skip_frames) return stop;
        // Unwinding goes on for a few frames past a return address that no call has pushed.
        for (std::size_t index = return_count_ - std::min(return_count_, returns_.size()); index < return_count_;
             ++index) {
            const Return& step = returns_[index % returns_.size()];
            if (step.caller_stack == 0 || is_return_address(step.address, memory_)) continue;
            const bool is_root =
                is_fiber_entry(step, use_frame_records) && (trace == nullptr || trace->shrink(step.depth));
            return is_root ? Stop::root : stop;
        }
        return stop == Stop::no_rule && is_fiber_trampoline(cursor) ? Stop::root : stop;
    }

    // Whether the frame of `step`, which does not return to a call, is a fiber's first. Otherwise its unwind data is
    // wrong, as it can be in assembly code, which is mostly a leaf. The true return address then lies farther up.
    bool is_fiber_entry(const Return& step, bool is_after_guess) {
        if (step.caller_stack - step.stack > largest_usual_frame) return false;
        // A context switch stores null, or the address of code that ends the fiber, or leaves the slot uninitialized.
        const bool is_initialized = step.address == 0 || find_mapping(step.address, memory_).holds(step.address);
        if (thread_stack_.excludes(step.stack)) {
            if (is_initialized && !step.is_leaf) return true;
            return !contains_return_address(step.caller_stack, is_initialized ? saved_registers_size : page_size);
        }
        // A fiber's stack may be an array on the thread's stack, where the mistake is more likely.
        return is_initialized && !step.is_leaf && !is_after_guess && step.caller_stack % stack_alignment == 0 &&
               !contains_return_address(step.caller_stack, saved_registers_size);
    }

    // Whether the frame at `cursor`, which has no unwind data, is the code that calls a fiber's entry function.
    bool is_fiber_trampoline(const Cursor& cursor) {
        const Registers& registers = cursor.registers;
        return cursor.returned_to && thread_stack_.excludes(registers.sp()) &&
               (call_before(registers.ip(), memory_).target == 0 || is_trap(registers.ip(), memory_)) &&
               !contains_return_address(registers.sp(), page_size);
    }

    // Searches `size` bytes of a stack from `start`, or up to the end of its mapping.
    bool contains_return_address(std::uint64_t start, std::uint64_t size) {
        std::uint64_t word = 0;
        for (std::uint64_t offset = 0; offset < size && memory_.read(start + offset, word); offset += sizeof word) {
            if (word < page_size || thread_stack_.contains(word)) continue;
            budget_ -= cost_of_probe;
            if (is_return_address(word, memory_)) return true;
        }
        return false;
    }

    Stop follow_rules(Cursor& cursor, Trace* trace, bool use_frame_records) {
        Rule rule;
        // Recursion needs one lookup.
        for (std::uint64_t ruled = 0; --budget_ > 0;) {
            if (cursor.registers.ip() == roots.fiber_return && cursor.returned_to) return Stop::root;
            const std::uint64_t address = cursor.instruction();
            const bool ready = address == ruled || look_up(ruled = address, rule);
            if (trace != nullptr) trace->push(mapping_.place_of(address));
            if (!ready) return Stop::lost;
            if (rule.kind == Rule::Kind::root) return Stop::root;
            if (rule.kind != Rule::Kind::none) {
                Return& attempt = returns_[return_count_++ % returns_.size()];
                attempt = {0, 0, cursor.registers.sp(), trace != nullptr ? trace->get_depth() : 0, !cursor.returned_to};
                const Stop stop = step(rule, cursor, rule.kind == Rule::Kind::call ? &attempt : nullptr);
                if (stop != Stop::none) return stop;
            } else if (roots.first_stack - cursor.registers.sp() <= frame_record_size) {
                return Stop::root;
            } else if (!use_frame_records || !step_by_frame_record(cursor, trace != nullptr)) {
                return Stop::no_rule;
            }
        }
        return Stop::lost;
    }

    bool look_up(std::uint64_t address, Rule& rule) {
        if (!mapping_.holds(address)) {
            std::swap(mapping_, earlier_mapping_);
            if (!mapping_.holds(address)) mapping_ = find_mapping(address, memory_);
        }
        if (mapping_.unwind_table == 0) {
            rule = {};
            return true;
        }
        return find_cached_rule(mapping_.place_of(address), rule) || learn(address, rule);
    }

    [[gnu::noinline]] bool learn(std::uint64_t address, Rule& rule) {
        budget_ -= cost_of_miss;
        RuleRange range;
        if (!find_rule(mapping_, address, memory_, range)) return false;
        cache_rule(mapping_, address, range);
        rule = range.rule;
        return true;
    }

    bool evaluate(const Rule::Value& value, const Registers& registers, std::uint64_t stack, std::uint64_t& result) {
        if (value.base != caller_stack && !registers.has(value.base)) return false;
        result = (value.base == caller_stack ? stack : registers.values[value.base]) + value.offset;
        return !value.loaded || memory_.read(result, result);
    }

    Stop step(const Rule& rule, Cursor& cursor, Return* attempt = nullptr) {
        Registers& registers = cursor.registers;
        if (!registers.has(rule.stack_base)) {
            return rule.stack_base == frame_pointer ? Stop::no_frame_pointer : Stop::lost;
        }
        std::uint64_t stack = registers.values[rule.stack_base] + rule.stack_offset, next = 0;
        if (stack - registers.sp() > largest_usual_frame) memory_.distrust();
        if (rule.stack_loaded && !memory_.read(stack, stack)) return Stop::lost;
        if (stack - registers.sp() > largest_usual_frame) memory_.distrust();
        stack += rule.stack_addend;
        if (rule.kind == Rule::Kind::signal) {
            budget_ -= cost_of_miss;
        } else if (stack < registers.sp() + (cursor.returned_to ? 1 : 0)) {
            return Stop::lost;
        }
        if (!evaluate(rule.return_address, registers, stack, next)) next = 0;
        if (attempt != nullptr && rule.return_address.base == caller_stack) {
            attempt->address = next;
            attempt->caller_stack = stack;
        }
        if (next < page_size) return Stop::lost;

        std::array<std::uint64_t, kept_registers.size()> kept{};
        std::uint32_t known = 0;
        for (std::size_t index = 0; index < kept.size(); ++index) {
            if (evaluate(rule.kept[index], registers, stack, kept[index])) known |= 1U << kept_registers[index];
        }
        for (std::size_t index = 0; index < kept.size(); ++index) registers.values[kept_registers[index]] = kept[index];
        registers.known = known;
        registers.set(stack_pointer, stack);
        registers.set(instruction_pointer, next);
        cursor.returned_to = rule.kind != Rule::Kind::signal;
        return Stop::none;
    }

    // Takes a step that no unwind data vouches for, so it must at least come back to a call.
    bool try_step(const Rule& rule, Cursor& cursor) {
        Cursor next = cursor;
        if (step(rule, next) != Stop::none || !call_before(next.registers.ip(), memory_).found) return false;
        cursor = next;
        return true;
    }

    // A function that keeps no frame pointer leaves its caller's in the register, and the step then skips frames.
    // Their return addresses lie below the record, so it is the function's own if there is none.
    bool step_by_frame_record(Cursor& cursor, bool should_verify) {
        static constexpr Rule record{.stack_offset = frame_record_size,
                                     .stack_base = frame_pointer,
                                     .kind = Rule::Kind::call,
                                     .return_address = {-8, caller_stack, true},
                                     .kept = {{{-16, caller_stack, true}, {}}}};
        const std::uint64_t stack = cursor.registers.sp();
        if (!try_step(record, cursor)) return false;
        if (should_verify && !cursor.may_skip_frames && !matches_prologue(stack, cursor)) {
            const std::uint64_t size = cursor.registers.sp() - frame_record_size - stack;
            cursor.may_skip_frames = size > max_searched_frame_size || contains_return_address(stack, size);
        }
        return true;
    }

    // Whether the function that `caller` has called fills the stack down to `stack`, which leaves no room for another
    // frame. This holds whatever stale return addresses its locals contain.
    bool matches_prologue(std::uint64_t stack, const Cursor& caller) {
        return has_frame_of_size(call_before(caller.registers.ip(), memory_).target,
                                 caller.registers.sp() - frame_record_size - stack, memory_);
    }

    bool reaches_root(Cursor cursor) { return follow(cursor, nullptr, true) == Stop::root; }

    // Also by way of a frame pointer that has to be found, as for a thread that waits inside posix_spawn's clone.
    bool can_reach_root(Cursor cursor) {
        const Stop stop = follow(cursor, nullptr, true);
        return stop == Stop::root || (stop == Stop::no_frame_pointer && recover_frame_pointer(cursor));
    }

    // A stub has only its return address on the stack, and generated code mostly keeps frame records.
    bool bridge_code_without_rule(Cursor& cursor) {
        static constexpr Rule stub{.stack_offset = 8,
                                   .stack_base = stack_pointer,
                                   .kind = Rule::Kind::call,
                                   .return_address = {-8, caller_stack, true},
                                   .kept = {{{0, frame_pointer}, {0, base_register}}}};
        Cursor by_record = cursor;
        const bool has_record = step_by_frame_record(by_record, true);
        const bool has_own_record = has_record && matches_prologue(cursor.registers.sp(), by_record);
        if (Cursor next = cursor;
            !has_own_record && !cursor.returned_to && try_step(stub, next) && can_reach_root(next)) {
            // The word at the stack pointer may be left over from a call to another function.
            const std::uint64_t target = call_before(next.registers.ip(), memory_).target;
            next.may_skip_frames =
                target != 0 && cursor.registers.ip() - target >= page_size && !is_plt_stub(target, memory_);
            cursor = next;
            return true;
        }
        if (!has_record || !reaches_root(by_record)) return false;
        cursor = by_record;
        return true;
    }

    // Assembly code may save registers without a word in its unwind data, as glibc's does for printing doubles.
    bool step_over_forgotten_pushes(Cursor& cursor) {
        RuleRange range;
        mapping_ = find_mapping(cursor.instruction(), memory_);
        if (!find_function(cursor, range)) return false;
        Rule rule{.stack_base = stack_pointer, .kind = Rule::Kind::call, .return_address = {-8, caller_stack, true}};
        for (std::uint64_t pushed = 8; pushed <= saved_registers_size; pushed += 8) {
            rule.stack_offset = static_cast<std::int32_t>(pushed + 8);
            Cursor next = cursor;
            if (step(rule, next) != Stop::none) continue;
            if (call_before(next.registers.ip(), memory_).target != range.function_start) continue;
            if (!can_reach_root(next)) continue;
            cursor = next;
            return true;
        }
        return false;
    }

    // False for code without unwind data, whose function's start is unknown.
    bool find_function(const Cursor& cursor, RuleRange& range) {
        return mapping_.unwind_table != 0 && find_rule(mapping_, cursor.instruction(), memory_, range) &&
               range.function_start != 0;
    }

    // The kernel tells a blocked thread's stack and instruction pointers alone. The frame's record lies past its
    // locals, which may hold stale records. So the search starts where the prologue says that they end.
    bool recover_frame_pointer(Cursor& cursor) {
        RuleRange range;
        if (!find_function(cursor, range)) return false;
        const std::uint64_t first =
            cursor.registers.sp() + size_of_locals(range.function_start, cursor.instruction(), memory_);
        const std::uint64_t last = first + saved_registers_size;

        const auto search = [&](std::uint64_t from, std::uint64_t to, bool must_call_this) {
            std::uint64_t return_address = 0;
            for (std::uint64_t record = from; record <= to && memory_.read(record + 8, return_address); record += 8) {
                if (!find_mapping(return_address, memory_).holds(return_address)) continue;
                if (must_call_this && call_before(return_address, memory_).target != range.function_start) continue;
                Cursor next = cursor;
                next.registers.set(frame_pointer, record);
                if (!try_step(range.rule, next) || !reaches_root(next)) continue;
                cursor = next;
                return true;
            }
            return false;
        };
        // Farther away, as after alloca, only a direct call to this very function is proof enough.
        return search(first, last, true) || search(first, last, false) || search(last + 8, last + (64 << 10), true);
    }

    static constexpr int cost_of_miss = 128;
    static constexpr int cost_of_probe = 16;
    static constexpr std::uint64_t max_searched_frame_size = 1024;
    static constexpr std::uint64_t largest_usual_frame = 64 << 10;

    Memory& memory_;
    StackBounds thread_stack_;
    Mapping mapping_, earlier_mapping_;
    std::array<Return, 4> returns_;  // The last steps of `follow_rules`, as a ring.
    std::size_t return_count_ = 0;
    int budget_ = 1 << 18;  // In frames.
};

}  // namespace

void Trace::finish(bool reached_root) {
    whole_ = reached_root;
    if (!is_cut()) return;
    // The outer half is a ring. Three reversals turn it, where std::rotate would call memmove.
    const auto outer = places_.begin() + half, oldest = outer + (depth_ - half) % half;
    std::reverse(outer, oldest);
    std::reverse(oldest, places_.end());
    std::reverse(outer, places_.end());
}

void walk(const Registers& registers, Memory& memory, Trace& trace, StackBounds thread_stack) {
    trace.finish(Walker(memory, thread_stack).walk({registers}, trace));
}

}  // namespace wick::capture
