#include "model/groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "model/rewrite.hpp"

namespace wick::model {
namespace {

// A process goes by the name of its first thread.
std::map<std::int64_t, std::string> process_titles(const Data& data, bool ids) {
    std::map<std::int64_t, std::string> titles;
    for (const Thread& thread : data.threads) {
        const std::string id = ids && thread.pid != 0 ? fmt::format("pid {}", thread.pid) : "";
        titles.try_emplace(thread.pid, id.empty() ? "[process]" : "[" + id + "]");
        if (thread.pid != 0 && thread.tid == thread.pid && thread.name != no_string) {
            titles[thread.pid] = data.strings[thread.name] + (ids ? " (" + id + ")" : "");
        }
    }
    return titles;
}

std::string label_title(const Data& data, const Context& context, const std::string& key) {
    const auto label = std::ranges::find_if(context.labels, [&](auto pair) { return data.strings[pair.first] == key; });
    return label == context.labels.end() ? "[no " + key + "]" : key + "=" + data.strings[label->second];
}

// Maps the name of each root frame that has an id to the same name without it.
std::map<std::string, std::string> get_root_renames(const Data& data) {
    std::map<std::string, std::string> thread_titles, renames;
    for (const Thread& thread : data.threads) {
        const std::string& name = data.strings[thread.name];
        if (thread.tid != 0) thread_titles.emplace(thread_title(name, thread.tid), thread_title(name, 0));
    }
    constexpr std::string_view pid_prefix = " (pid ";
    for (const Function& function : data.functions) {
        const std::string& name = data.strings[function.name];
        // A process root is recognized by its name alone, since folded text has neither owners nor threads.
        const std::size_t start = name.ends_with(')') ? name.rfind(pid_prefix) : std::string::npos;
        if (start != std::string::npos &&
            name.find_first_not_of("0123456789", start + pid_prefix.size()) == name.size() - 1) {
            renames.emplace(name, name.substr(0, start));
        } else if (function.owner == Owner::marker && thread_titles.contains(name)) {
            renames.emplace(name, thread_titles.at(name));
        }
    }
    return renames;
}

}  // namespace

void merge_threads_by_name(Data& data) {
    std::map<StringId, ThreadId> index_by_name;
    std::vector<ThreadId> new_indexes;
    new_indexes.reserve(data.threads.size());
    for (const Thread& thread : std::exchange(data.threads, {})) {
        const auto [it, is_new] = index_by_name.try_emplace(thread.name, static_cast<ThreadId>(data.threads.size()));
        if (is_new) data.threads.push_back({.name = thread.name});
        new_indexes.push_back(it->second);
    }
    for (Sample& sample : data.samples) sample.thread = new_indexes[sample.thread];
    for (StepRun& run : data.steps) run.thread = new_indexes[run.thread];
}

Data remove_ids(Data data) {
    const Rewrite rewrite{.stacks = {.renamed = get_root_renames(data)}};
    merge_threads_by_name(data);
    if (rewrite.stacks.renamed.empty()) return data;
    return rewritten(data, rewrite);
}

std::string thread_title(std::string_view name, std::int64_t tid) {
    if (name.empty()) return tid == 0 ? "[thread]" : fmt::format("[thread {}]", tid);
    return tid == 0 ? std::string(name) : fmt::format("{} ({})", name, tid);
}

std::function<std::vector<std::string>(const Sample&)> group_roots(const Data& data, const Filter& filter) {
    return [&data, &filter, processes = process_titles(data, filter.ids)](const Sample& sample) {
        const Thread& thread = data.threads[sample.thread];
        const Context& context = data.contexts[sample.context];
        std::vector<std::string> roots;
        for (const Group& group : filter.groups) {
            switch (group.by) {
                case By::process:
                    roots.push_back(processes.at(thread.pid));
                    break;
                case By::thread:
                    roots.push_back(thread_title(data.strings[thread.name], filter.ids ? thread.tid : 0));
                    break;
                case By::step:
                    if (context.steps.empty()) roots.emplace_back("[no step]");
                    for (const StringId step : context.steps) roots.push_back("[" + data.strings[step] + "]");
                    break;
                case By::label:
                    roots.push_back(label_title(data, context, group.label));
                    break;
                case By::state:
                    roots.push_back(fmt::format("[{}]", state_names.at(static_cast<std::size_t>(sample.state))));
                    break;
            }
        }
        return roots;
    };
}

}  // namespace wick::model
