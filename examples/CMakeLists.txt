traintap_find_programs(examples *.cpp)

# One example is a Catch2 test. The tests have Catch2 already; without them, it is never downloaded.
if(NOT TARGET traintap_catch2_main)
  find_package(Catch2 QUIET NO_MODULE)
  if(Catch2_FOUND)
    include("${PROJECT_SOURCE_DIR}/.cmake/catch2.cmake")
  else()
    list(FILTER examples EXCLUDE REGEX "/catch2_test[.]cpp$")
  endif()
endif()

if(TRAINTAP_BUILD_EXAMPLES)
  foreach(source IN LISTS examples)
    cmake_path(GET source STEM name)
    traintap_add_program(example_${name} "${source}" "${CMAKE_CURRENT_BINARY_DIR}"
      traintap::compiled)
    # The library does the arithmetic, so the example itself is better compiled quickly.
    target_compile_options(example_${name} PRIVATE "$<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>")
  endforeach()
  if(TARGET example_catch2_test)
    target_link_libraries(example_catch2_test PRIVATE traintap_catch2_main)
  endif()
endif()

if(TRAINTAP_BUILD_TESTS)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/tested")
  foreach(source IN LISTS examples)
    cmake_path(GET source STEM name)
    traintap_add_training_program(tested_example_${name} "${source}" "${folder}")
    if(name MATCHES "^(fashion_|label_noise)")
      continue() # These train on Fashion-MNIST for minutes.
    elseif(name MATCHES "^(forecast_train|table)$")
      continue()
    elseif(name STREQUAL "forecast_predict") # It reads the weights that forecast_train writes.
      traintap_add_test(example_forecast
        sh -c "\"$0\" && \"$1\"" "${folder}/forecast_train" "${folder}/forecast_predict")
    elseif(name STREQUAL "table_predict")
      traintap_add_test(example_table sh -c "\"$0\" && \"$1\"" "${folder}/table" "${folder}/table_predict")
    elseif(name MATCHES "^mpi")
      traintap_add_test(example_${name} ${traintap_on_ranks} 2 "${folder}/${name}")
      set_tests_properties(example_${name} PROPERTIES PROCESSORS 2)
    else()
      traintap_add_test(example_${name} ${CMAKE_CROSSCOMPILING_EMULATOR} "${folder}/${name}")
    endif()
  endforeach()
  target_link_libraries(tested_example_catch2_test PRIVATE traintap_catch2_main)

  if(TRAINTAP_PYTHON AND NOT CMAKE_CROSSCOMPILING)
    traintap_add_test(manual_output "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_SOURCE_DIR}/.ci"
      "${TRAINTAP_PYTHON}" -m checks.manual_output "${folder}" "${PROJECT_BINARY_DIR}/tests/programs")
  endif()
  get_directory_property(tests TESTS)
  set_tests_properties(${tests} PROPERTIES LABELS examples)
endif()
