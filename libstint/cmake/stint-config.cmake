# find_package(stint) gives two targets:
#
#   stint::stint     stint.h, TAU.h, pshmem.h, and TAU's Fortran calls
#   stint::fortran   those and `use stint`, if the project has enabled Fortran

set(stint_RUNTIME_DIR "@RUNTIME@")

if(NOT TARGET stint::stint)
  add_library(stint::stint SHARED IMPORTED)
  set_target_properties(stint::stint PROPERTIES
    IMPORTED_LOCATION "${stint_RUNTIME_DIR}/libstint.so.1"
    IMPORTED_SONAME libstint.so.1
    INTERFACE_LINK_OPTIONS "-Wl,-rpath,@SEARCH_PATH@"
    INTERFACE_INCLUDE_DIRECTORIES "${stint_RUNTIME_DIR}/include"
    INTERFACE_COMPILE_DEFINITIONS __GASP_PSHMEM__
    # Only -I, not -isystem, puts pshmem.h ahead of Open MPI's.
    IMPORTED_NO_SYSTEM ON)
endif()

# A module's file suits one compiler only, so the project's own builds it.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET stint_fortran)
  add_library(stint_fortran STATIC EXCLUDE_FROM_ALL "${stint_RUNTIME_DIR}/fortran/stint.f90")
  set_target_properties(stint_fortran PROPERTIES
    Fortran_FORMAT FREE
    Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/stint_fortran"
    POSITION_INDEPENDENT_CODE ON)
  target_include_directories(stint_fortran PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/stint_fortran")
  target_link_libraries(stint_fortran PUBLIC stint::stint)
  add_library(stint::fortran ALIAS stint_fortran)
endif()
