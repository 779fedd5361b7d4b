include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The program, its tables and its manual.
install(TARGETS uopscope)
# Not "results": under the prefix ~/.local, that is where the user's own tables are.
install(DIRECTORY results/ DESTINATION ${CMAKE_INSTALL_DATADIR}/uopscope/shipped)
install(DIRECTORY docs/ examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES cli/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME uopscope)
add_custom_command(OUTPUT uopscope.1 COMMAND uopscope --man-page > uopscope.1 DEPENDS uopscope)
add_custom_target(man_page ALL DEPENDS uopscope.1)
install(FILES ${PROJECT_BINARY_DIR}/uopscope.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# The library. It is static, so its package has to find what it links.
set(exported uopscope_library uopscope_bench uopscope_analysis uopscope_jit uopscope_instr_db
             uopscope_support)
get_target_property(asmjit_is_imported asmjit::asmjit IMPORTED)
if(NOT asmjit_is_imported)
  list(APPEND exported asmjit)
endif()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/uopscope)
install(TARGETS ${exported} EXPORT uopscope-targets
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/uopscope
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY bench/include/ TYPE INCLUDE)
install(EXPORT uopscope-targets NAMESPACE uopscope:: DESTINATION ${package_folder})
configure_file(cmake/uopscope-config.cmake.in package/uopscope-config.cmake @ONLY)
write_basic_package_version_file(package/uopscope-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The uopscope authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Measures x86 instructions in core cycles, keeps a table for each
microarchitecture, and names bottlenecks. Includes the C++ library.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# No scan of the program finds these: it runs the assembler, and loads libpfm4 with dlopen.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "binutils, libpfm4")
# What find_package(uopscope) and its header for Google Benchmark need.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bash-completion, libasmjit-dev, libbenchmark-dev, \
libfmt-dev, libhwloc-dev, libpugixml-dev, libsimdjson-dev, libzydis-dev, pkgconf")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "llvm-22 | llvm-19")
include(CPack)
