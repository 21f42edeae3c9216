// libunwind applies a frame's unwind data to registers that hold markers, and what comes out tells the rule. So its
// expressions (PLT stubs, signal frames, realigned stacks) need no code here.
#include "capture/rule_finder.hpp"

#include <sys/syscall.h>

#include <atomic>
#include <limits>

#include "capture/libunwind.hpp"

namespace wick::capture {

constinit Libunwind libunwind{};

namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local bool forking = false;
std::atomic<int> forks, finders;

// A symbol is a register, or the result of a load. Markers lie far from any real address.
struct Term {
    static constexpr std::uint64_t first_marker = 1ULL << 62;
    static constexpr int spacing = 40;

    std::uint64_t symbol;
    std::int64_t offset;

    static Term of(std::uint64_t value) {
        const std::uint64_t symbol = (value - first_marker + (1ULL << (spacing - 1))) >> spacing;
        return {symbol, static_cast<std::int64_t>(value - marker(symbol))};
    }
    static std::uint64_t marker(std::uint64_t symbol) { return first_marker + (symbol << spacing); }
    [[nodiscard]] bool is_register() const { return symbol < register_count; }
    bool operator==(const Term&) const = default;
};

// libunwind's dwarf_reg_state. It is read only to refuse what libunwind would abort on, or index out of bounds by.
struct State {
    static constexpr char in_register = 3, by_expression = 4;

    std::uint64_t return_column;
    std::array<char, register_count + 2> where;
    std::array<std::uint64_t, register_count + 2> operand;

    [[nodiscard]] bool is_sound() const {
        for (unsigned number = 0; number < register_count; ++number) {
            if (where[number] == in_register && operand[number] >= register_count) return false;
        }
        return return_column < register_count &&
               (where[register_count] == in_register || where[register_count] == by_expression);
    }
};

struct Search {
    const Mapping& mapping;
    std::uint64_t address;
    Memory& memory;
    RuleRange& range;
    unw_cursor_t* cursor = nullptr;
    int reads_left = 200'000;  // Ends an expression that loops.
    bool used_address = false;
    std::size_t load_count = 0;
    std::array<Term, 8> loads{};

    [[nodiscard]] const Term* load_of(const Term& term) const {
        return term.symbol - register_count < load_count ? &loads[term.symbol - register_count] : nullptr;
    }
};

int access_memory(unw_addr_space_t, unw_word_t address, unw_word_t* value, int write, void* argument) {
    Search& search = *static_cast<Search*>(argument);
    if (write != 0 || --search.reads_left < 0) return -UNW_EINVAL;
    if (address >= search.mapping.unwind_table && address < search.mapping.unwind_end) {
        *value = *reinterpret_cast<const unw_word_t*>(address & ~unw_word_t{7});
        return address % 8 == 0 ? 0 : -UNW_EINVAL;
    }
    const Term term = Term::of(address);
    if (!term.is_register() && search.load_of(term) == nullptr) {
        return search.memory.read(address, *value) ? 0 : -UNW_EINVAL;
    }
    // An expression loads a word byte by byte, and each time has to find the same marker.
    std::size_t load = 0;
    while (load < search.load_count && search.loads[load] != term) ++load;
    if (load == search.loads.size()) return -UNW_EINVAL;
    if (load == search.load_count) search.loads[search.load_count++] = term;
    *value = Term::marker(register_count + load);
    return 0;
}

int access_register(unw_addr_space_t, unw_regnum_t number, unw_word_t* value, int write, void* argument) {
    Search& search = *static_cast<Search*>(argument);
    if (write != 0 || number < 0 || number >= register_count) return -UNW_EBADREG;
    search.used_address |= number == instruction_pointer;
    *value = number == instruction_pointer ? search.address : Term::marker(static_cast<std::uint64_t>(number));
    return 0;
}

int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t* procedure, int whole, void* argument) {
    Search& search = *static_cast<Search*>(argument);
    const std::uint64_t table = search.mapping.unwind_table;
    // Version 1 with the encodings that every linker writes, which are the only ones that libunwind searches.
    constexpr std::uint32_t sorted_table = 0x3b031b01;
    std::uint64_t header = 0, count = 0;
    if (!search.memory.read(table, header) || static_cast<std::uint32_t>(header) != sorted_table) return -UNW_ENOINFO;
    if (!search.memory.read(table + 8, count)) return -UNW_ENOINFO;

    unw_dyn_info_t info{};
    info.start_ip = search.mapping.start;
    info.end_ip = search.mapping.end;
    info.format = UNW_INFO_FORMAT_REMOTE_TABLE;
    info.u.rti = {.segbase = table, .table_len = static_cast<std::uint32_t>(count), .table_data = table + 12};
    return libunwind.search_unwind_table(space, address, &info, procedure, whole, argument);
}

template <class Narrow>
bool narrow(std::int64_t value, Narrow& result) {
    result = static_cast<Narrow>(value);
    return result == value;
}

bool read_stack_rule(const Search& search, Term stack, Rule& rule) {
    if (const Term* load = search.load_of(stack)) {
        if (!narrow(stack.offset, rule.stack_addend)) return false;
        rule.stack_loaded = true;
        stack = *load;
    }
    rule.stack_base = static_cast<std::uint8_t>(stack.symbol);
    return stack.is_register() && narrow(stack.offset, rule.stack_offset);
}

Rule::Value read_value(const Search& search, const Term& stack, unw_regnum_t number) {
    unw_word_t word = 0;
    if (libunwind.get_reg(search.cursor, number, &word) != 0) return {};
    Term term = Term::of(word);
    const Term* load = search.load_of(term);
    if (load != nullptr && term.offset != 0) return {};
    if (load != nullptr) term = *load;

    const bool from_stack = term.symbol == stack.symbol;
    Rule::Value value{.base = from_stack ? caller_stack : static_cast<std::uint8_t>(term.symbol),
                      .loaded = load != nullptr};
    const bool fits = narrow(term.offset - (from_stack ? stack.offset : 0), value.offset);
    return fits && (from_stack || term.is_register()) ? value : Rule::Value{};
}

Rule read_rule(Search& search, void* state) {
    const bool is_signal = libunwind.is_signal_frame(search.cursor) > 0;
    const int stepped = libunwind.apply_reg_state(search.cursor, state);
    if (stepped == 0) return {.kind = Rule::Kind::root};
    const bool used_address = search.used_address;

    Rule rule{.kind = is_signal ? Rule::Kind::signal : Rule::Kind::call};
    unw_word_t word = 0;
    if (stepped < 0 || libunwind.get_reg(search.cursor, stack_pointer, &word) != 0) return {};
    const Term stack = Term::of(word);
    if (!read_stack_rule(search, stack, rule)) return {};
    rule.return_address = read_value(search, stack, instruction_pointer);
    for (std::size_t index = 0; index < kept_registers.size(); ++index) {
        rule.kept[index] = read_value(search, stack, kept_registers[index]);
    }
    search.used_address = used_address;
    return rule;
}

int on_row(void* argument, void* state, std::size_t size, unw_word_t start, unw_word_t end) {
    Search& search = *static_cast<Search*>(argument);
    if (search.range.function_start == 0) search.range.function_start = start;
    if (search.address >= end) return 0;
    if (size == sizeof(State) && !static_cast<const State*>(state)->is_sound()) return -UNW_ESTOPUNWIND;

    search.used_address = false;
    search.range.rule = read_rule(search, state);
    // A PLT's rule computes on the address itself.
    if (!search.used_address) {
        search.range.start = start;
        search.range.end = end;
    }
    return -UNW_ESTOPUNWIND;
}

}  // namespace

constinit unw_accessors_t unwind_accessors{
    .find_proc_info = find_procedure,
    .put_unwind_info = [](unw_addr_space_t, unw_proc_info_t*, void*) {},
    .get_dyn_info_list_addr = [](unw_addr_space_t, unw_word_t*, void*) -> int { return -UNW_ENOINFO; },
    .access_mem = access_memory,
    .access_reg = access_register,
};

bool find_rule(const Mapping& mapping, std::uint64_t address, Memory& memory, RuleRange& range) {
    unw_addr_space_t space = libunwind.address_space;
    finders.fetch_add(1);
    const bool open = space != nullptr && forks.load() == (forking ? 1 : 0);
    if (open) {
        range = {.start = address, .end = address + 1};
        unw_cursor_t cursor;
        Search search{mapping, address, memory, range, &cursor};
        if (libunwind.init_remote(&cursor, space, &search) == 0) libunwind.reg_states_iterate(&cursor, on_row, &search);
    }
    finders.fetch_sub(1);
    return open;
}

void close_rule_finder_for_fork() {
    forking = true;
    forks.fetch_add(1);
    // A sleep lets a finder of lower priority finish, as a yield would not.
    for (const timespec moment{0, 20'000}; finders.load() != 0;) system_call(SYS_nanosleep, &moment, nullptr);
}

void open_rule_finder_in_parent() {
    forks.fetch_sub(1);
    forking = false;
}

void open_rule_finder_in_child() {
    forks.store(0);
    finders.store(0);
    forking = false;
}

}  // namespace wick::capture
