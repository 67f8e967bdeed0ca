# A project that has a classic FindEigen3.cmake and an xtensor target of its own. It takes traintap
# from CHECKOUT if that is set, and else from the installed package.
cmake_minimum_required(VERSION 3.21...3.25)
project(own_dependencies LANGUAGES CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}")
find_package(Eigen3 REQUIRED)

find_path(xtensor_folder xtensor REQUIRED PATH_SUFFIXES include NO_SYSTEM_ENVIRONMENT_PATH)
add_library(xtensor INTERFACE)
target_include_directories(xtensor SYSTEM INTERFACE "${xtensor_folder}")
target_compile_definitions(xtensor INTERFACE OWN_XTENSOR)

set(CMAKE_DISABLE_FIND_PACKAGE_xtensor ON)
set(FETCHCONTENT_FULLY_DISCONNECTED ON)

if(CHECKOUT)
  add_subdirectory("${CHECKOUT}" traintap)
else()
  find_package(traintap 0.1 REQUIRED)
endif()

add_executable(program program.cpp)
target_link_libraries(program PRIVATE traintap::traintap)
