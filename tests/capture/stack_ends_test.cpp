// Where a walk starts and ends, and when it is complete. Each sample is the context of a real signal.
#include <pthread.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <vector>

#include "capture/walk.hpp"
#include "sampler/capture_setup.hpp"
#include "support/catch.hpp"

using namespace wick::capture;

// Defines `name` and the label `name_end`. In `body`, `int3; nop` takes a sample.
#define ASSEMBLY_FUNCTION(name, body)                                                                               \
    extern "C" void name();                                                                                         \
    extern "C" const char name##_end[];                                                                             \
    asm(".pushsection .text; .fill 16, 1, 0x90; .globl " #name ", " #name "_end; .type " #name ", @function;" #name \
        ": " body "; " #name "_end: .popsection")
#define WITH_CFI(body) ".cfi_startproc; " body "; .cfi_endproc"
#define ENTER_FRAME "push %rbp; mov %rsp, %rbp; "
#define CALL_WITH_FRAME_POINTER(callee)                                                                         \
    WITH_CFI(                                                                                                   \
        "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16; mov %rsp, %rbp; .cfi_def_cfa_register %rbp;" \
        "call " #callee "; pop %rbp; .cfi_def_cfa %rsp, 8; ret")
#define CALL_WITH_CFI(callee) \
    WITH_CFI("sub $8, %rsp; .cfi_def_cfa_offset 16; call " #callee "; add $8, %rsp; .cfi_def_cfa_offset 8; ret")

// Chains of three functions, of which only the outermost has unwind data.
ASSEMBLY_FUNCTION(frameless_leaf, "int3; nop; ret");
ASSEMBLY_FUNCTION(frameless_middle, "push $0; call frameless_leaf; pop %rax; ret");
ASSEMBLY_FUNCTION(call_frameless_middle, CALL_WITH_FRAME_POINTER(frameless_middle));
ASSEMBLY_FUNCTION(leaf_with_locals, "push $0; int3; nop; pop %rax; ret");
ASSEMBLY_FUNCTION(call_leaf_with_locals, CALL_WITH_FRAME_POINTER(leaf_with_locals));
ASSEMBLY_FUNCTION(framed_leaf, ENTER_FRAME "int3; nop; leave; ret");
// Its locals hold stale return addresses.
ASSEMBLY_FUNCTION(framed_middle, ENTER_FRAME
                  "sub $16, %rsp; mov 8(%rbp), %rax; mov %rax, (%rsp); mov %rax, 8(%rsp);"
                  "call framed_leaf; leave; ret");
ASSEMBLY_FUNCTION(call_framed_middle, CALL_WITH_FRAME_POINTER(framed_middle));
ASSEMBLY_FUNCTION(call_frameless_leaf, CALL_WITH_CFI(frameless_leaf));

ASSEMBLY_FUNCTION(call_frameless_middle_indirectly, "lea frameless_middle(%rip), %rax; jmp call_indirectly");

// Its unwind data omits two pushes, so that it seems to return to null.
ASSEMBLY_FUNCTION(leaf_with_wrong_cfi, WITH_CFI("push $0; push $0; int3; nop; add $16, %rsp; ret"));
ASSEMBLY_FUNCTION(call_leaf_with_wrong_cfi, "lea leaf_with_wrong_cfi(%rip), %rax; jmp call_indirectly");
ASSEMBLY_FUNCTION(call_indirectly, CALL_WITH_CFI(*% rax));

// A fiber's functions. `run_fiber` keeps its stack pointer in R15, by which they return to it.
#define LEAVE_FIBER "mov %r15, %rsp; pop %r15; pop %rbp; ret"
ASSEMBLY_FUNCTION(fiber_leaf, WITH_CFI("int3; nop; " LEAVE_FIBER));
ASSEMBLY_FUNCTION(fiber_entry, CALL_WITH_CFI(fiber_leaf));
ASSEMBLY_FUNCTION(fiber_leaf_with_wrong_cfi, WITH_CFI("push $0; push $0; int3; nop; " LEAVE_FIBER));
ASSEMBLY_FUNCTION(fiber_entry_to_wrong_cfi, "lea fiber_leaf_with_wrong_cfi(%rip), %rax; jmp call_indirectly");
ASSEMBLY_FUNCTION(fiber_middle_without_cfi, "push $0; lea fiber_leaf(%rip), %rax; call *%rax; ud2");
ASSEMBLY_FUNCTION(fiber_entry_to_missing_cfi, CALL_WITH_CFI(fiber_middle_without_cfi));
// What an entry function returns to. As in Boost.Context, this one follows a jump and has no unwind data.
ASSEMBLY_FUNCTION(finish_after_jump, "jmp *%rbx; xor %edi, %edi; hlt");
// This one is a function's start, and the byte before it belongs to another function with unwind data.
ASSEMBLY_FUNCTION(finish_after_function, WITH_CFI("nop; nop; nop; nop; nop; nop; nop; ret") "; " WITH_CFI("hlt"));
ASSEMBLY_FUNCTION(trampoline_without_cfi, "pop %rax; lea fiber_entry(%rip), %rax; call *%rax; ud2");
ASSEMBLY_FUNCTION(trampoline_with_cfi, WITH_CFI(".cfi_undefined %rip; pop %rax; call fiber_entry; ud2"));

extern "C" void run_fiber(std::uint64_t* stack_pointer, void (*entry)());
asm(".pushsection .text; .globl run_fiber; run_fiber: push %rbp; push %r15; mov %rsp, %r15; mov %rdi, %rsp;"
    "xor %ebp, %ebp; jmp *%rsi; .popsection");

ASSEMBLY_FUNCTION(empty_handler, WITH_CFI("nop; ret"));
ASSEMBLY_FUNCTION(handler_without_cfi, "nop; ret");
ASSEMBLY_FUNCTION(sampled_handler, WITH_CFI("int3; nop; ret"));

namespace {

struct CodeRange {
    void (*start)();
    const char* end;
};
#define CODE_RANGE(name) (CodeRange{name, name##_end})

Trace sampled_trace;
StackBounds thread_stack;

void sample_context(int, siginfo_t*, void* context) {
    Memory memory;
    sampled_trace = {};
    walk(registers_of(*static_cast<ucontext_t*>(context)), memory, sampled_trace, thread_stack);
}

class ScopedAction {
public:
    ScopedAction(int signal_number, void (*handler)(), int flags = 0) : signal_number_(signal_number) {
        struct sigaction action{};
        action.sa_handler = reinterpret_cast<void (*)(int)>(handler);
        action.sa_flags = flags;
        sigaction(signal_number, &action, &previous_);
    }
    ScopedAction(const ScopedAction&) = delete;
    ScopedAction& operator=(const ScopedAction&) = delete;
    ~ScopedAction() { sigaction(signal_number_, &previous_, nullptr); }

private:
    int signal_number_;
    struct sigaction previous_{};
};

// While it exists, SIGTRAP and SIGUSR2 fill `sampled_trace`.
struct Sampler {
    ScopedAction trap{SIGTRAP, reinterpret_cast<void (*)()>(sample_context), SA_SIGINFO};
    ScopedAction user_signal{SIGUSR2, reinterpret_cast<void (*)()>(sample_context), SA_SIGINFO};

    Sampler() {
        [[maybe_unused]] static const bool is_prepared = [] {
            wick::sampler::ask_loader();
            wick::sampler::prepare_capture();
            return true;
        }();
        pthread_attr_t attributes;
        void* low = nullptr;
        std::size_t size = 0;
        pthread_getattr_np(pthread_self(), &attributes);
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
        thread_stack = {reinterpret_cast<std::uint64_t>(low), reinterpret_cast<std::uint64_t>(low) + size};
        sampled_trace = {};
    }
};

bool is_frame_in(std::size_t index, CodeRange range) {
    Memory memory;
    const auto start = reinterpret_cast<std::uint64_t>(range.start);
    const Place first = find_mapping(start, memory).place_of(start);
    return index < sampled_trace.places().size() &&
           sampled_trace.places()[index] - first < reinterpret_cast<std::uint64_t>(range.end) - start;
}

// `ranges` are innermost first.
void check_innermost_frames(const std::vector<CodeRange>& ranges) {
    for (std::size_t index = 0; index < ranges.size(); ++index) {
        CAPTURE(index);
        CHECK(is_frame_in(index, ranges[index]));
    }
}

void check_whole_stack(const std::vector<CodeRange>& ranges) {
    CHECK(sampled_trace.is_whole());
    CHECK(sampled_trace.places().size() == ranges.size());
    check_innermost_frames(ranges);
}

struct alignas(16) FiberStack {
    // Room for the signal handler, and then unused words above the stack's top.
    static constexpr std::size_t top_index = 32 << 10;
    std::array<std::uint64_t, top_index + page_size / 8> words{};

    void run(void (*entry)(), std::uint64_t return_address) {
        words[top_index - 1] = return_address;
        run_fiber(&words[top_index - 1], entry);
    }
};

std::uint64_t get_boost_return_address() { return reinterpret_cast<std::uint64_t>(finish_after_jump) + 2; }
std::uint64_t get_function_return_address() { return reinterpret_cast<std::uint64_t>(finish_after_function) + 8; }

}  // namespace

TEST_CASE("a guess that skips frames without unwind data gives an incomplete stack") {
    const Sampler sampler;
    GENERATE(call_frameless_middle, call_frameless_middle_indirectly, call_leaf_with_locals)();
    CHECK_FALSE(sampled_trace.places().empty());
    CHECK_FALSE(sampled_trace.is_whole());
}

TEST_CASE("frame pointers without unwind data give a complete stack") {
    const Sampler sampler;
    call_framed_middle();
    CHECK(sampled_trace.is_whole());
    check_innermost_frames({CODE_RANGE(framed_leaf), CODE_RANGE(framed_middle), CODE_RANGE(call_framed_middle)});
}

TEST_CASE("a leaf with neither a frame nor unwind data gives a complete stack") {
    const Sampler sampler;
    call_frameless_leaf();
    CHECK(sampled_trace.is_whole());
    check_innermost_frames({CODE_RANGE(frameless_leaf), CODE_RANGE(call_frameless_leaf)});
}

TEST_CASE("a fiber's stack is complete at its entry function") {
    const Sampler sampler;
    static FiberStack stack;
    const std::uint64_t return_address = GENERATE(std::uint64_t{0}, std::uint64_t{0xdeadbeefdeadbeef},
                                                  get_boost_return_address(), get_function_return_address());
    CAPTURE(return_address);
    stack.run(fiber_entry, return_address);
    check_whole_stack({CODE_RANGE(fiber_leaf), CODE_RANGE(fiber_entry)});
    stack.run(fiber_leaf, return_address);
    check_whole_stack({CODE_RANGE(fiber_leaf)});
}

TEST_CASE("a fiber's stack is complete at the trampoline that calls its entry function") {
    const Sampler sampler;
    static FiberStack stack;
    for (const CodeRange trampoline : {CODE_RANGE(trampoline_without_cfi), CODE_RANGE(trampoline_with_cfi)}) {
        stack.run(trampoline.start, 0);
        check_whole_stack({CODE_RANGE(fiber_leaf), CODE_RANGE(fiber_entry), trampoline});
    }
}

TEST_CASE("a fiber's stack may be an array on the thread's stack") {
    const Sampler sampler;
    FiberStack stack;
    stack.run(fiber_entry, GENERATE(std::uint64_t{0}, get_boost_return_address()));
    check_whole_stack({CODE_RANGE(fiber_leaf), CODE_RANGE(fiber_entry)});
}

TEST_CASE("wrong or missing unwind data is not taken for a fiber's entry") {
    const Sampler sampler;
    static FiberStack stack;
    SECTION("wrong, on the thread's stack") { call_leaf_with_wrong_cfi(); }
    SECTION("wrong, on a fiber's stack") { stack.run(fiber_entry_to_wrong_cfi, 0); }
    SECTION("missing, on a fiber's stack") { stack.run(fiber_entry_to_missing_cfi, 0); }
    CHECK_FALSE(sampled_trace.places().empty());
    CHECK_FALSE(sampled_trace.is_whole());
}

TEST_CASE("a sample at a signal handler's entry has the stack of the interrupted code") {
    const Sampler sampler;
    // The kernel delivers the lower signal first, so SIGUSR2 interrupts the entry of the other handlers.
    const auto sample_after = [](const std::vector<int>& signal_numbers) {
        sigset_t pending;
        sigemptyset(&pending);
        for (const int signal_number : signal_numbers) sigaddset(&pending, signal_number);
        pthread_sigmask(SIG_BLOCK, &pending, nullptr);
        for (const int signal_number : signal_numbers) raise(signal_number);
        pthread_sigmask(SIG_UNBLOCK, &pending, nullptr);
        return std::vector(sampled_trace.places().begin(), sampled_trace.places().end());
    };
    const auto [handler, flags] = GENERATE(table<void (*)(), int>(
        {{empty_handler, 0}, {empty_handler, static_cast<int>(SA_RESETHAND)}, {handler_without_cfi, 0}}));
    std::vector<std::vector<Place>> stacks;
    for (const std::vector<int>& signal_numbers :
         {std::vector{SIGUSR2}, std::vector{SIGUSR1, SIGUSR2}, std::vector{SIGHUP, SIGUSR1, SIGUSR2}}) {
        const ScopedAction first(SIGHUP, handler, flags), second(SIGUSR1, handler, flags);
        stacks.push_back(sample_after(signal_numbers));
        CHECK(sampled_trace.is_whole());
    }
    CHECK(stacks[1] == stacks[0]);
    CHECK(stacks[2] == stacks[0]);
}

TEST_CASE("a sample after a signal handler's first instruction stays in the handler") {
    const Sampler sampler;
    const ScopedAction action(SIGUSR1, sampled_handler);
    raise(SIGUSR1);
    CHECK(sampled_trace.is_whole());
    check_innermost_frames({CODE_RANGE(sampled_handler)});
}
