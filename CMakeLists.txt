cmake_minimum_required(VERSION 3.21...3.25)
project(traintap VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Train models and see, keep and test every real value of every step")

option(TRAINTAP_INSTALL "Generate the install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(TRAINTAP_BUILD_CLI "Build and install the traintap command" OFF)
option(TRAINTAP_BUILD_TESTS "Build the tests, and run the examples as tests" OFF)
option(TRAINTAP_BUILD_EXAMPLES "Give each example a target of its own" OFF)
option(TRAINTAP_BUILD_BENCHMARKS "Give each benchmark a target of its own" OFF)
option(TRAINTAP_BUILD_FUZZERS "Build the libFuzzer targets (Clang only)" OFF)

include(GNUInstallDirs)

add_library(traintap INTERFACE)
add_library(traintap::traintap ALIAS traintap)
target_compile_features(traintap INTERFACE cxx_std_20)
target_include_directories(traintap INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
include(.cmake/dependencies.cmake)

# An object file on Windows has room for fewer sections than unoptimised code needs.
# The package may be installed on another system than the one it is used on, so this is no if().
set(on_mingw "$<AND:$<PLATFORM_ID:Windows>,$<COMPILE_LANG_AND_ID:CXX,GNU>>")
target_compile_options(traintap INTERFACE
  "$<${on_mingw}:-Wa,-mbig-obj>" "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/bigobj>")

add_library(traintap_native INTERFACE)
add_library(traintap::native ALIAS traintap_native)
set_target_properties(traintap_native PROPERTIES EXPORT_NAME native)
target_link_libraries(traintap_native INTERFACE traintap)
target_compile_options(traintap_native INTERFACE
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-march=native>"
  # GCC does not align the stack for AVX on Windows, but writes instructions that need it aligned.
  "$<${on_mingw}:-Wa,-muse-unaligned-vector-move>")

include(.cmake/compiled.cmake)

if(TRAINTAP_INSTALL)
  include(.cmake/install.cmake)
endif()

if(TRAINTAP_BUILD_TESTS OR TRAINTAP_BUILD_EXAMPLES OR TRAINTAP_BUILD_BENCHMARKS
   OR TRAINTAP_BUILD_FUZZERS)
  include(.cmake/programs.cmake) # This adds the compiled libraries, with our own flags.
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
else()
  traintap_add_compiled_library("${PROJECT_SOURCE_DIR}/include")
endif()

if(TRAINTAP_BUILD_CLI)
  add_subdirectory(examples/cli)
endif()
