#include "sampler/run_environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

namespace wick::sampler {
namespace {

// It holds a digit for each of the items that were added.
constexpr std::string_view hidden_variable = "WICK_RUN_ADDED";

// An item of a variable that is a list, joined by colons.
struct Item {
    std::string_view name;
    std::string_view value;
    bool last_counts = false;  // Of several entries with its name. The loader differs from getenv in this.
};

std::array<Item, 3> items_of(const RunVariables& variables) {
    // AddressSanitizer refuses to start behind another library unless it is told to.
    return {{{"LD_PRELOAD", variables.preload, true},
             {"ASAN_OPTIONS", "verify_asan_link_order=0"},
             {invitation_variable, variables.invitation}}};
}

std::span<char* const> entries_of(char* const* environment) {
    std::size_t count = 0;
    while (environment != nullptr && environment[count] != nullptr) ++count;
    return {environment, count};
}

bool defines(std::string_view entry, std::string_view name) {
    return entry.starts_with(name) && entry.substr(name.size()).starts_with('=');
}

// The entry that the item's reader heeds, or `end`.
char** find_entry(char** first, char** end, const Item& item) {
    char** found = end;
    for (char** entry = first; entry != end; ++entry) {
        if (defines(*entry, item.name) && (found == end || item.last_counts)) found = entry;
    }
    return found;
}

char* write_entry(char*& room, std::initializer_list<std::string_view> parts) {
    char* entry = room;
    for (const std::string_view part : parts) room = std::ranges::copy(part, room).out;
    *room++ = '\0';
    return entry;
}

}  // namespace

std::size_t RunVariables::room_for(char* const* environment) const {
    std::size_t room = (entries_of(environment).size() + 5) * sizeof(char*) + hidden_variable.size() + 8;
    for (const Item& item : items_of(*this)) {
        room += item.name.size() + item.value.size() + 3;
        for (const char* entry : entries_of(environment)) room += defines(entry, item.name) ? std::strlen(entry) : 0;
    }
    return room;
}

char** RunVariables::apply(char* const* environment, void* room) const {
    const std::span given = entries_of(environment);
    char** const first = static_cast<char**>(room);
    char** end = std::ranges::copy(given, first).out;
    char* text = reinterpret_cast<char*>(end + 5);
    std::array<char, 4> added{};
    char* added_end = added.data();

    const std::array items = items_of(*this);
    for (const Item& item : std::span(items).first(reachable ? items.size() : 1)) {
        char** const found = find_entry(first, end, item);
        const std::string_view entry = found != end ? *found : "";
        const std::size_t at = entry.find(item.value);
        if (!reachable) {
            if (at != entry.npos)
                *found = write_entry(text, {entry.substr(0, at), entry.substr(at + item.value.size())});
            continue;
        }
        // Another invitation is that of a run inside this one.
        if (at != entry.npos || (found != end && item.name == invitation_variable)) continue;
        *found = found != end ? write_entry(text, {entry, ":", item.value})
                              : write_entry(text, {item.name, "=", item.value});
        if (found == end) ++end;
        *added_end++ = static_cast<char>('0' + (&item - items.data()));
    }
    if (hidden && added[0] != 0) *end++ = write_entry(text, {hidden_variable, "=", added.data()});
    *end = nullptr;
    return first;
}

// Without getenv and unsetenv, which a shell replaces by its own.
void RunVariables::remove_hidden() const {
    const auto find = [](const Item& item) { return find_entry(environ, environ + entries_of(environ).size(), item); };
    const auto erase = [](char** entry) { std::copy_n(entry + 1, entries_of(entry).size(), entry); };
    if (environ == nullptr || *find({hidden_variable}) == nullptr) return;
    const char* added = *find({hidden_variable});
    const std::array items = items_of(*this);
    for (std::size_t index = 0; index < items.size(); ++index) {
        const Item& item = items[index];
        char** const found = find(item);
        if (*found == nullptr || std::strchr(added, static_cast<char>('0' + index)) == nullptr) continue;
        char* value = *found + item.name.size() + 1;
        if (value == item.value) {
            erase(found);
        } else if (std::string_view(value).ends_with(item.value)) {
            value[std::strlen(value) - item.value.size() - 1] = '\0';
        }
    }
    erase(find({hidden_variable}));
}

}  // namespace wick::sampler
