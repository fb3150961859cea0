cmake_minimum_required(VERSION 3.13)
project(user C Fortran)

find_package(stint 1.0 REQUIRED)

add_executable(from_c timed.c)
target_link_libraries(from_c stint::stint)

add_executable(from_fortran ../module.f90)
target_link_libraries(from_fortran stint::fortran)
