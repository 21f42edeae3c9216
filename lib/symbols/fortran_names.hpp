// Decodes the symbols of Fortran procedures.
#pragma once

#include <string>
#include <string_view>

namespace wick::symbols {

// Returns `module::procedure` for gfortran's `__module_MOD_procedure` and Flang's `_QMmodulePprocedure`, or an empty
// string for any other `symbol`.
std::string demangle_fortran_symbol(std::string_view symbol);

// Returns `procedure` for the symbol of an external procedure, `procedure_`, and any other `symbol` unchanged. A C
// function can have such a name too, so this is only for modules that contain Fortran code.
std::string_view trim_fortran_underscore(std::string_view symbol);

// Whether `name`, a symbol or a source file in a module's symbol table, shows that the module contains Fortran code.
bool indicates_fortran(std::string_view name, bool is_source_file);

}  // namespace wick::symbols
