#include "symbols/module.hpp"

#include <map>
#include <optional>
#include <utility>

#include "symbols/debug_files.hpp"
#include "symbols/debug_readers.hpp"
#include "symbols/demangle.hpp"
#include "symbols/folded_code.hpp"
#include "symbols/fortran_names.hpp"
#include "symbols/openmp_regions.hpp"
#include "symbols/owner.hpp"
#include "symbols/plt.hpp"
#include "symbols/symbol_table.hpp"
#include "symbols/syscall_wrappers.hpp"

namespace wick::symbols {
namespace {

// All that has been read from a module's files. It grows with the code that is asked about, never with the calls.
class Reader {
public:
    Reader(const ModuleSource& source, const ElfFile* own, const Crew& crew)
        : debug_file_(own != nullptr && own->has_dwarf() && own->has_symtab() ? nullptr : find_debug_file(source, own)),
          symbols_({own, debug_file_.get()}),
          plt_(own, symbols_),
          regions_(own, symbols_),
          is_system_(module_owner(source.path, source.is_program) == model::Owner::system),
          linker_folds_(own != nullptr && has_folding_linker(*own)) {
        if (own != nullptr && is_system_) syscall_wrappers_ = find_syscall_wrappers(*own, symbols_);
        const ElfFile* file = own != nullptr && own->has_dwarf() ? own : debug_file_.get();
        if (file == nullptr || !file->has_dwarf()) return;
        // The C library is in every profile, and inflating its DWARF would take longer than all other names together.
        if (is_system_ && file->has_compressed_dwarf()) return;
        dwarf_.emplace(*file, source, crew);
    }

    [[nodiscard]] bool intact() const {
        return (!debug_file_ || debug_file_->intact()) && (!dwarf_ || dwarf_->intact());
    }

    // The calls are outermost first, and there is none for unknown code.
    std::vector<DebugReaders::Query> find(std::span<const std::uint64_t> addresses) {
        std::vector<DebugReaders::Query> queries = find_calls(addresses);
        for (DebugReaders::Query& query : queries) {
            if (query.symbol == nullptr) continue;
            if (is_anonymous_region(query.symbol)) {
                rename_region(query);
            } else if (const Function* merged = find_merged_function(query)) {
                // Lines and inlined calls describe only the function that the linker kept.
                query.calls = {{merged}};
            }
        }
        return queries;
    }

    bool is_syscall_wrapper(std::uint64_t address) { return syscall_wrappers_.find(address) != nullptr; }

private:
    std::vector<DebugReaders::Query> find_calls(std::span<const std::uint64_t> addresses) {
        std::vector<DebugReaders::Query> queries;
        queries.reserve(addresses.size());
        for (const std::uint64_t address : addresses) queries.push_back({address, symbols_.find(address)});
        if (dwarf_) dwarf_->answer(queries);
        for (auto& [address, symbol, calls] : queries) {
            if (calls.empty()) calls.emplace_back();
            const Function*& outermost = calls[0].function;
            if (outermost == nullptr) outermost = function(symbol, false);
            if (outermost == nullptr) outermost = function(plt_.target(address), true);
            if (outermost == nullptr) calls.clear();
        }
        return queries;
    }

    // Replaces the outermost calls, which are the region's, by the function that launches the region.
    void rename_region(DebugReaders::Query& query) {
        const std::optional<std::uint64_t> launch_address = regions_.find_launch_address(query.address);
        if (!launch_address) return;
        const auto [entry, is_new] = launchers_.try_emplace(*launch_address);
        if (is_new) entry->second = find_calls({&*launch_address, 1})[0].calls.back().function;
        auto& calls = query.calls;
        while (calls.size() > 1 && is_anonymous_region(calls[1].function->name)) calls.erase(calls.begin());
        calls[0].function = entry->second;
    }

    // Returns null unless several functions share the code of `query.symbol`.
    const Function* find_merged_function(const DebugReaders::Query& query) {
        // The C library has hundreds of aliases with unrelated names, and is not linked with folding.
        if (is_system_) return nullptr;
        const auto [entry, is_new] = merged_functions_.try_emplace(query.symbol);
        if (is_new)
            entry->second = merge_folded_functions(find_folded_functions(query.address), query.calls[0].function->file);
        return entry->second ? &*entry->second : nullptr;
    }

    std::vector<Function> find_folded_functions(std::uint64_t address) {
        DebugInfo* info = dwarf_ ? dwarf_->find_reader(address) : nullptr;
        // gold removes the local symbols of folded functions, and lld removes their addresses from DWARF.
        std::vector<Function> functions;
        if (info != nullptr && linker_folds_) functions = info->find_folded_functions(address);
        const std::vector<SymbolTable::Symbol> symbols = symbols_.find_all(address);
        if (symbols.size() < 2) return functions;
        const std::vector<const char*> names = remove_aliases(symbols, linker_folds_, [&](std::string_view name) {
            return info != nullptr && info->defines_function(address, name);
        });
        if (names.size() < functions.size()) return functions;
        functions.clear();
        for (const char* name : names) functions.push_back(*function(name, false));
        return functions;
    }

    const Function* function(const char* symbol, bool is_stub) {
        if (symbol == nullptr) return nullptr;
        const auto [entry, is_new] = functions_.try_emplace({symbol, is_stub});
        Function& found = entry->second;
        if (is_new) found = function_of_symbol(symbol);
        if (is_new && symbols_.has_fortran_code()) found.name = std::string(trim_fortran_underscore(found.name));
        if (is_new && is_stub) found = {found.name + "@plt", found.full_name + "@plt"};
        return &found;
    }

    std::unique_ptr<ElfFile> debug_file_;
    SymbolTable symbols_;
    Plt plt_;
    OpenMpRegions regions_;
    bool is_system_;
    bool linker_folds_;
    RangeIndex<std::uint64_t> syscall_wrappers_;
    std::optional<DebugReaders> dwarf_;
    std::map<std::pair<const void*, bool>, Function> functions_;
    std::map<std::uint64_t, const Function*> launchers_;               // By the address that launches a region.
    std::map<const void*, std::optional<Function>> merged_functions_;  // By symbol.
};

// Enters one module's frames in one profile.
class FrameWriter {
public:
    FrameWriter(const ModuleSource& source, model::Builder& builder)
        : path_(source.path), owner_(module_owner(source.path, source.is_program)), builder_(builder) {}

    model::FrameId frame(const DebugInfo::Call& call, bool inlined) {
        const Function& function = *call.function;
        // With line tables alone, only its code tells a function's file.
        const std::string_view file = function.file.empty() ? call.position.file : function.file;
        model::FunctionId& id = ids_[{&function, file.data()}];
        if (id == 0) {
            id = builder_.function({.name = builder_.string(function.name),
                                    .full_name = builder_.string(
                                        function.full_name != function.name ? function.full_name : std::string_view()),
                                    .file = builder_.string(file),
                                    .module = builder_.string(path_),
                                    .line = function.line,
                                    .owner = function_owner(owner_, function.name, file)});
        }
        return builder_.frame({id, call.position.file == file ? call.position.line : 0, inlined});
    }

    model::FrameId unknown_frame() {
        const std::string name = path_.starts_with('[') ? path_ : '[' + path_.substr(path_.rfind('/') + 1) + ']';
        return builder_.frame(
            {builder_.function({.name = builder_.string(name), .module = builder_.string(path_), .owner = owner_})});
    }

private:
    const std::string& path_;
    model::Owner owner_;
    model::Builder& builder_;
    std::map<std::pair<const void*, const void*>, model::FunctionId> ids_;
};

}  // namespace

struct Module::Inner {
    ModuleSource source;
    Crew crew;
    std::unique_ptr<ElfFile> own_file;
    std::optional<Reader> reader;

    // A file that was written over in place has changed beneath its mapping, and has to be looked for again.
    Reader& fresh_reader() {
        const bool overwritten = own_file && !own_file->intact();
        if (overwritten || (reader && !reader->intact())) reader.reset();
        if (overwritten) own_file = find_own_file(source);
        return reader ? *reader : reader.emplace(source, own_file.get(), crew);
    }
};

Module::Module(ModuleSource source, const Crew& crew) : inner_(std::make_unique<Inner>()) {
    inner_->own_file = find_own_file(source);
    inner_->source = std::move(source);
    inner_->crew = crew;
}
Module::Module(Module&&) noexcept = default;
Module& Module::operator=(Module&&) noexcept = default;
Module::~Module() = default;

std::vector<Module::Place> Module::name(std::span<const std::uint64_t> addresses, model::Builder& builder) {
    if (addresses.empty()) return {};
    Reader& reader = inner_->fresh_reader();
    FrameWriter writer(inner_->source, builder);
    std::vector<Place> places;
    places.reserve(addresses.size());
    for (const auto& [address, symbol, calls] : reader.find(addresses)) {
        Place& place = places.emplace_back(
            Place{.named = !calls.empty(), .is_syscall_wrapper = reader.is_syscall_wrapper(address)});
        place.frames.reserve(calls.size());
        for (const auto& call : calls) place.frames.push_back(writer.frame(call, !place.frames.empty()));
        if (!place.named) place.frames.push_back(writer.unknown_frame());
    }
    return places;
}

}  // namespace wick::symbols
