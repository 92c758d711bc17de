include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/rowcol)
install(TARGETS rowcol rowcol_io EXPORT rowcol)
install(TARGETS rowcol_command)
install(DIRECTORY include/rowcol TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT rowcol NAMESPACE rowcol:: FILE rowcolConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(rowcolConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/rowcolConfigVersion.cmake DESTINATION ${package_dir})

# Its paths are relative to the file itself, so the prefix may be chosen at install time.
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/rowcol.pc.in rowcol.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/rowcol.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
