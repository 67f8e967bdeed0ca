# How our own programs are built: tests, examples, benchmarks and fuzzers. None of it reaches users.
option(TRAINTAP_WARNINGS_AS_ERRORS "Fail our own targets on a warning" ON)
option(TRAINTAP_BUILD_ADAPTERS "Build what needs Parquet, libtorch or MPI, where it is found" ON)
option(TRAINTAP_TEST_HEADER_ONLY "Build the tests header-only, not on traintap::compiled" OFF)
set(TRAINTAP_SANITIZE "" CACHE STRING "Sanitizers for the tests and the library, such as address")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

if(TRAINTAP_SANITIZE)
  add_compile_options(-fsanitize=${TRAINTAP_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TRAINTAP_SANITIZE})
  if(NOT TRAINTAP_COMPILED_OPTIMIZATION)
    set(TRAINTAP_COMPILED_OPTIMIZATION -O0) # Optimising instrumented code takes minutes.
  endif()
endif()

if(MSVC)
  set(traintap_warnings /W3 /utf-8)
else()
  set(traintap_warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    $<$<BOOL:${TRAINTAP_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

traintap_add_compiled_library("${PROJECT_SOURCE_DIR}/include")
target_compile_options(traintap_compiled PRIVATE ${traintap_warnings})

if(TRAINTAP_TEST_HEADER_ONLY)
  set(traintap_tested_library traintap::traintap)
else()
  set(traintap_tested_library traintap::compiled)
endif()

add_library(traintap_development INTERFACE)
target_include_directories(traintap_development INTERFACE tests examples)
target_compile_definitions(traintap_development INTERFACE
  TRAINTAP_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests"
  TRAINTAP_EXAMPLES_DIR="${PROJECT_SOURCE_DIR}/examples")
target_compile_options(traintap_development INTERFACE ${traintap_warnings})
# Without this Clang refuses a precompiled header that ccache has restored.
target_compile_options(traintap_development INTERFACE
  "$<$<CXX_COMPILER_ID:Clang,AppleClang>:SHELL:-Xclang -fno-pch-timestamp>")

# Each optional dependency that is found becomes a target traintap_with_<name>. The link directory
# lets the system's compiler find the newer libstdc++ that a conda prefix's libraries need.
function(traintap_optional_dependency name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" BESIDE LINK)
  message(STATUS "traintap: building what needs ${name}")
  add_library(traintap_with_${name} INTERFACE)
  target_link_libraries(traintap_with_${name} INTERFACE ${_LINK})
  if(_BESIDE)
    target_link_directories(traintap_with_${name} INTERFACE "$<TARGET_FILE_DIR:${_BESIDE}>")
  endif()
endfunction()

find_package(ZLIB QUIET)
if(ZLIB_FOUND)
  traintap_optional_dependency(zlib LINK ZLIB::ZLIB)
endif()

if(TRAINTAP_BUILD_ADAPTERS)
  find_package(Arrow QUIET)
  find_package(Parquet QUIET)
  if(Arrow_FOUND AND Parquet_FOUND)
    traintap_optional_dependency(parquet
      LINK Parquet::parquet_shared Arrow::arrow_shared BESIDE Arrow::arrow_shared)
  endif()

  find_package(Torch QUIET)
  if(Torch_FOUND)
    traintap_optional_dependency(torch LINK ${TORCH_LIBRARIES} BESIDE torch)
  endif()

  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_FOUND)
    traintap_optional_dependency(mpi LINK MPI::MPI_CXX)
  endif()
endif()

# Sets `result` to the optional dependency that a program's name or includes call for, if any.
function(traintap_dependency_of source result)
  cmake_path(GET source STEM name)
  file(STRINGS "${source}" includes REGEX "^#include")
  set(${result} "" PARENT_SCOPE)
  if("${name};${includes}" MATCHES "(^|adapters/)(parquet|torch|mpi)")
    set(${result} ${CMAKE_MATCH_2} PARENT_SCOPE)
  elseif(includes MATCHES "fashion_mnist[.]hpp|zlib[.]h")
    set(${result} zlib PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the files that match the patterns and whose dependencies were found.
function(traintap_find_programs result)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(buildable "")
  foreach(source IN LISTS sources)
    traintap_dependency_of("${source}" dependency)
    if(NOT dependency OR TARGET traintap_with_${dependency})
      list(APPEND buildable "${source}")
    elseif(TRAINTAP_BUILD_ADAPTERS)
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
      message(STATUS "traintap: leaving out ${source}, which needs ${dependency}")
    endif()
  endforeach()
  set(${result} "${buildable}" PARENT_SCOPE)
endfunction()

# Builds one source file into `folder`, under the file's own name. `library` is one of the
# traintap:: targets.
function(traintap_add_program target source folder library)
  cmake_path(GET source STEM name)
  traintap_dependency_of("${source}" dependency)
  add_executable(${target} "${source}")
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "$<1:${folder}>")
  target_link_libraries(${target} PRIVATE
    ${library} traintap_development $<TARGET_NAME_IF_EXISTS:traintap_with_${dependency}>)
endfunction()

# Builds a program that the tests run, on the library and the precompiled header that they use.
function(traintap_add_tested_program target source folder)
  traintap_add_program(${target} "${source}" "${folder}" ${traintap_tested_library})
  traintap_dependency_of("${source}" dependency)
  if(NOT dependency MATCHES "parquet|torch|mpi") # These bring flags that the header was not built with.
    target_precompile_headers(${target} REUSE_FROM precompiled)
  endif()
endfunction()

# The same for a program that trains for long. Header-only, running it unoptimised would take longer
# than optimising it does.
function(traintap_add_training_program target source folder)
  if(TRAINTAP_TEST_HEADER_ONLY)
    traintap_add_program(${target} "${source}" "${folder}" traintap::traintap)
    target_compile_options(${target} PRIVATE "$<$<AND:$<CONFIG:>,$<NOT:$<CXX_COMPILER_ID:MSVC>>>:-O1>")
  else()
    traintap_add_tested_program(${target} "${source}" "${folder}")
  endif()
endfunction()

# Adds a test that runs a command in a folder of its own.
function(traintap_add_test name)
  set(scratch "${PROJECT_BINARY_DIR}/scratch/${name}")
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" "-DSCRATCH=${scratch}" "-DCOMMAND=${ARGN}"
    -P "${PROJECT_SOURCE_DIR}/.cmake/run-in-scratch.cmake")
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

set(traintap_on_ranks bash "${PROJECT_SOURCE_DIR}/.ci/on-ranks")
