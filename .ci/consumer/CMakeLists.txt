# A user's project. CI copies it out of the checkout, and adds the README's program as main.cpp,
# and the digits example with its data.
cmake_minimum_required(VERSION 3.21...3.25)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(traintap GIT_REPOSITORY "file://${CHECKOUT}" GIT_TAG "${COMMIT}")
  FetchContent_MakeAvailable(traintap)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory("${CHECKOUT}" traintap)
endif()

add_subdirectory(plugin)

if(WAY STREQUAL "find_package")
  # The plugin's folder has found it once already.
  find_package(traintap 0.1 REQUIRED)
  find_package(traintap 0.1 REQUIRED)
endif()

if(NOT TARGET traintap::native)
  message(FATAL_ERROR "traintap::native is missing")
endif()

add_executable(header_only main.cpp)
target_link_libraries(header_only PRIVATE traintap::traintap)

add_executable(compiled main.cpp)
target_link_libraries(compiled PRIVATE traintap::compiled)

add_executable(precompiled main.cpp)
target_link_libraries(precompiled PRIVATE traintap::traintap)
target_precompile_headers(precompiled PRIVATE <traintap/traintap.hpp>)
target_compile_options(precompiled PRIVATE -Wall -Wextra -Werror)

add_executable(digits_header_only digits.cpp)
target_link_libraries(digits_header_only PRIVATE traintap::traintap)

add_executable(digits_compiled digits.cpp)
target_link_libraries(digits_compiled PRIVATE traintap::compiled)

set_source_files_properties(digits.cpp PROPERTIES
  COMPILE_DEFINITIONS TRAINTAP_EXAMPLES_DIR="${PROJECT_SOURCE_DIR}")
