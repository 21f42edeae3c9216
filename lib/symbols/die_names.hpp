// A function's names, from the namespaces, classes and functions that enclose its DWARF entry.
#pragma once

#include <elfutils/libdw.h>

#include "symbols/die_tree.hpp"
#include "symbols/function.hpp"
#include "symbols/source_files.hpp"

namespace wick::symbols {

// `symbol` covers the function's code. It is null for an inlined function, or if there is none.
Function function_of_die(Dwarf_Die die, const char* symbol, DieTree& tree, SourceFiles& files);

}  // namespace wick::symbols
