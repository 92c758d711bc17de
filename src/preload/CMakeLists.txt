# The library that `rowcol run` preloads. Every process of a program loads it, so it needs nothing but libc: the
# system's C++ runtime would displace a newer one that the program brings.
add_library(rowcol_preload MODULE)
rowcol_add_unit(rowcol_preload preload.cpp counts.cpp entry_points.cpp interception.cpp)
target_include_directories(rowcol_preload PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_include_directories(rowcol_preload SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(rowcol_preload PRIVATE -fno-exceptions -fno-threadsafe-statics -ftls-model=initial-exec)
target_compile_definitions(rowcol_preload PRIVATE
  ROWCOL_LIBRARY="$<TARGET_SONAME_FILE_NAME:rowcol>")
target_link_libraries(rowcol_preload PRIVATE ${CMAKE_DL_LIBS})
target_link_options(rowcol_preload PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map LINKER:-z,defs LINKER:--as-needed)

# A folder of their own, since it goes on Python's path.
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/rowcol-run)
set_target_properties(rowcol_preload PROPERTIES
  LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${folder} LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
configure_file(sitecustomize.py ${folder}/sitecustomize.py COPYONLY)
add_dependencies(rowcol_command rowcol_preload)

set(destination ${CMAKE_INSTALL_LIBDIR}/rowcol-run)
if(SKBUILD)
  set(destination rowcol/lib/rowcol-run)
endif()
install(TARGETS rowcol_preload DESTINATION ${destination})
install(FILES sitecustomize.py DESTINATION ${destination})
