# Files are found by where they are and what they are called; docs/contributing.md lists the rules.
set(TRAINTAP_TEST_BATCH 16 CACHE STRING
  "How many files of unit_tests are merged into one translation unit; 0 merges none")
set(TRAINTAP_TEST_TAG "" CACHE STRING "Build and run only the test cases with this Catch2 tag")
set(TRAINTAP_TEST_FILES "" CACHE STRING "Build only the test files whose paths match this pattern")
set(TRAINTAP_PYTHON "" CACHE FILEPATH "A Python with the packages that docs/contributing.md lists")

traintap_find_programs(benchmarks benchmarks/*.cpp)
if(TRAINTAP_BUILD_BENCHMARKS)
  foreach(source IN LISTS benchmarks)
    cmake_path(GET source STEM name)
    traintap_add_program(benchmark_${name} "${source}" "${CMAKE_CURRENT_BINARY_DIR}/benchmarks"
      traintap::traintap)
  endforeach()
endif()

traintap_find_programs(fuzzers fuzz/*.cpp)
if(TRAINTAP_BUILD_FUZZERS)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "The fuzzers need Clang's libFuzzer. Set CXX to clang++.")
  endif()
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM name)
    traintap_add_program(fuzz_${name} "${source}" "${CMAKE_CURRENT_BINARY_DIR}/fuzz"
      traintap::traintap)
    target_compile_options(fuzz_${name} PRIVATE
      -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  endforeach()
endif()

if(NOT TRAINTAP_BUILD_TESTS)
  return()
endif()

include("${PROJECT_SOURCE_DIR}/.cmake/catch2.cmake")

file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(precompiled OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp")
target_link_libraries(precompiled PRIVATE
  ${traintap_tested_library} traintap_development traintap_catch2)
target_precompile_headers(precompiled PRIVATE support/precompiled.hpp)

# Never run and not built by default: these are here for clang-tidy to read.
foreach(source IN LISTS benchmarks fuzzers)
  cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
  string(MAKE_C_IDENTIFIER "unused_${name}" name)
  traintap_add_tested_program(${name} "${source}" "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()

# The Catch2 binaries alone, without the examples and the scripts' programs.
add_custom_target(catch2_tests)

function(add_catch2_test target)
  target_link_libraries(${target} PRIVATE traintap_catch2_main)
  add_dependencies(catch2_tests ${target})
  traintap_add_cases(${target} "${TRAINTAP_TEST_TAG}")
endfunction()

function(add_standalone_test source)
  cmake_path(GET source STEM name)
  traintap_dependency_of("${source}" dependency)
  if(dependency AND NOT TARGET traintap_with_${dependency})
    message(STATUS "traintap: leaving out ${name}, which needs ${dependency}")
    return()
  elseif(TRAINTAP_SANITIZE AND name STREQUAL "allocation_test")
    return() # It replaces operator new, which the sanitizers need for themselves.
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}")
  if(name MATCHES "^fast_math") # Header-only, so that the flag reaches the library's code too.
    traintap_add_program(${name} "${source}" "${folder}" traintap::traintap)
    target_compile_options(${name} PRIVATE -O1 -ffast-math)
  elseif(name MATCHES "^column_major") # The library and the precompiled header lack the macro.
    traintap_add_program(${name} "${source}" "${folder}" traintap::compiled)
    target_compile_definitions(${name} PRIVATE XTENSOR_DEFAULT_LAYOUT=xt::layout_type::column_major)
  else()
    traintap_add_training_program(${name} "${source}" "${folder}")
  endif()

  if(dependency STREQUAL "mpi") # All ranks must run the same cases, so these are not listed apart.
    target_link_libraries(${name} PRIVATE traintap_catch2)
    foreach(ranks 1 2 3)
      traintap_add_test(${name}_${ranks} ${traintap_on_ranks} ${ranks} $<TARGET_FILE:${name}>)
      set_tests_properties(${name}_${ranks} PROPERTIES
        PROCESSORS ${ranks} LABELS integration/adapters)
    endforeach()
  else()
    add_catch2_test(${name})
  endif()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
if(TRAINTAP_TEST_FILES)
  list(FILTER sources INCLUDE REGEX "${TRAINTAP_TEST_FILES}")
endif()
set(unit_sources "")
foreach(source IN LISTS sources)
  file(READ "${source}" text)
  string(FIND "${text}" "${TRAINTAP_TEST_TAG}" tag_position)
  if(TRAINTAP_TEST_TAG AND tag_position EQUAL -1)
    continue()
  elseif(source MATCHES "/(standalone/[^/]*|adapters/(parquet|torch|mpi)[^/]*)$")
    add_standalone_test("${source}")
  else()
    list(APPEND unit_sources "${source}")
  endif()
endforeach()

if(unit_sources)
  add_executable(unit_tests ${unit_sources})
  if(TRAINTAP_TEST_BATCH GREATER 0)
    set_target_properties(unit_tests PROPERTIES
      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${TRAINTAP_TEST_BATCH})
  endif()
  target_link_libraries(unit_tests PRIVATE ${traintap_tested_library} traintap_development)
  # signatures_test.cpp hides hooks on purpose. GCC 13 reports that beyond the reach of its pragma.
  target_compile_options(unit_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-overloaded-virtual>)
  target_precompile_headers(unit_tests REUSE_FROM precompiled)
  add_catch2_test(unit_tests)

  # The listed cases run on the processor's widest kernels, and these runs on the narrower ones.
  foreach(set baseline avx2)
    traintap_add_test(unit_tests_on_${set} "${CMAKE_COMMAND}" -E env TRAINTAP_TEST_KERNELS=${set}
      ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:unit_tests>)
    set_tests_properties(unit_tests_on_${set} PROPERTIES LABELS kernels COST 100)
  endforeach()
endif()

if(TRAINTAP_PYTHON)
  set(programs_folder "${CMAKE_CURRENT_BINARY_DIR}/programs")
  traintap_find_programs(programs integration/programs/*.cpp)
  foreach(source IN LISTS programs)
    cmake_path(GET source STEM name)
    traintap_add_tested_program(program_${name} "${source}" "${programs_folder}")
  endforeach()

  # Optimised, and on a library that has no debug information: the printers' hardest case.
  traintap_add_program(program_debugged "${CMAKE_CURRENT_SOURCE_DIR}/integration/gdb/debugged.cpp"
    "${programs_folder}" traintap::compiled)
  target_compile_options(program_debugged PRIVATE
    -O2 -g "$<$<CXX_COMPILER_ID:Clang,AppleClang>:-fstandalone-debug>")

  file(GLOB scripts CONFIGURE_DEPENDS integration/scripts/*_test.py)
  if(NOT TRAINTAP_BUILD_CLI)
    message(STATUS "traintap: leaving out the scripts named cli_*, which need TRAINTAP_BUILD_CLI")
    list(FILTER scripts EXCLUDE REGEX "/cli_[^/]*$")
  endif()
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    traintap_add_test(script_${name} "${TRAINTAP_PYTHON}" "${script}" "${programs_folder}")
    set_tests_properties(script_${name} PROPERTIES LABELS integration/scripts)
  endforeach()
else()
  message(STATUS "traintap: leaving out tests/integration/scripts, which need TRAINTAP_PYTHON")
endif()
