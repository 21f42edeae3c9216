wick_part(symbols
    SOURCES debug_files.cpp debug_info.cpp debug_readers.cpp demangle.cpp die_names.cpp die_tree.cpp dwarf_file.cpp
        elf_file.cpp folded_code.cpp fortran_names.cpp mapping.cpp module.cpp openmp_regions.cpp owner.cpp plt.cpp
        rust_names.cpp short_name.cpp source_files.cpp symbol_table.cpp syscall_wrappers.cpp
    USES wick_model PkgConfig::WICK_DW ZLIB::ZLIB fmt::fmt tsl::robin_map wick_iberty)

# libiberty is a static library with default visibility. Exported, it would replace the copy in a host such as GDB.
cmake_path(GET WICK_IBERTY_LIBRARY FILENAME iberty_archive)
target_link_options(wick_symbols INTERFACE LINKER:--exclude-libs,${iberty_archive})
