# Defines traintap::compiled, for the source tree and for the installed package alike. It is built in
# the user's tree, and only if something links it.
cmake_policy(VERSION 3.21...3.25)

# Generates the translation units from the sources in `folder`, and sets `result` to their paths.
function(traintap_generate_units folder result)
  # Each row is one unit: its optimisation level, and then the sources that it merges. Merged sources
  # parse their common headers once, and separate ones build in parallel. A source that no row names
  # is a unit of its own, at -O2.
  set(rows
    "-O2 training core tape operations layers losses"
    "-O2 data capture callbacks analysis report"
    "-O1 testing diagnosis model_files"
    "-O2 replay blame")

  if(traintap_IS_TOP_LEVEL)
    set(watch CONFIGURE_DEPENDS)
  else()
    set(watch "")
  endif()
  file(GLOB sources ${watch} RELATIVE "${folder}" "${folder}/*.cpp")
  list(TRANSFORM sources REPLACE "[.]cpp$" "")

  # Our own checks set this to -O0, where the speed of the build matters more than that of the code.
  # One unit is then the quickest, but it would be too large for MinGW's assembler.
  if(TRAINTAP_COMPILED_OPTIMIZATION AND NOT MINGW)
    string(JOIN " " rows ${TRAINTAP_COMPILED_OPTIMIZATION} ${sources})
  endif()

  string(REPLACE " " ";" listed "${rows}")
  list(REMOVE_ITEM sources ${listed})
  list(TRANSFORM sources PREPEND "-O2 ")

  set(units "")
  foreach(row IN LISTS rows sources)
    string(REPLACE " " ";" names "${row}")
    list(POP_FRONT names level)
    if(TRAINTAP_COMPILED_OPTIMIZATION)
      set(level ${TRAINTAP_COMPILED_OPTIMIZATION})
    endif()
    list(GET names 0 first)
    set(unit "${CMAKE_CURRENT_BINARY_DIR}/traintap-units/${first}.cpp")
    list(TRANSFORM names REPLACE "(.+)" "#include <traintap/detail/compiled/\\1.cpp>\n")
    string(JOIN "" includes ${names})
    file(CONFIGURE OUTPUT "${unit}" CONTENT "${includes}")
    # A source's own options come last on the command line, so this overrides the build type.
    set_source_files_properties("${unit}" PROPERTIES
      COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:${level}>")
    list(APPEND units "${unit}")
  endforeach()
  set(${result} "${units}" PARENT_SCOPE)
endfunction()

# `include_folder` is the one that holds traintap/traintap.hpp. A second call does nothing.
function(traintap_add_compiled_library include_folder)
  if(TARGET traintap::compiled)
    return()
  endif()
  traintap_generate_units("${include_folder}/traintap/detail/compiled" units)

  add_library(traintap_compiled STATIC EXCLUDE_FROM_ALL ${units})
  set_target_properties(traintap_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(traintap_compiled PUBLIC traintap::traintap)

  # Eigen's inline functions depend on -march and on the EIGEN_* macros, and the linker keeps one
  # copy of each. With the namespace renamed, the library and the program have none in common.
  target_compile_definitions(traintap_compiled PUBLIC TRAINTAP_COMPILED PRIVATE Eigen=traintap_eigen)

  # The first lets position-independent code inline its own functions. The second keeps what a
  # backtrace needs, and spares the time that full debug information takes.
  set(gcc_or_clang "$<CXX_COMPILER_ID:GNU,Clang,AppleClang>")
  target_compile_options(traintap_compiled PRIVATE
    "$<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>"
    "$<$<AND:${gcc_or_clang},$<CONFIG:Debug,RelWithDebInfo>>:-g1>")

  if(NOT traintap_IS_TOP_LEVEL)
    # The user's warnings and editor tools are meant for the user's own code.
    target_compile_options(traintap_compiled PRIVATE "$<${gcc_or_clang}:-w>")
    set_target_properties(traintap_compiled PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()

  # This is not an alias, because install(EXPORT) refuses a target that links a library of the same
  # build which is in no export set. It accepts an imported one, and writes down its name.
  add_library(traintap::compiled INTERFACE IMPORTED GLOBAL)
  target_link_libraries(traintap::compiled INTERFACE traintap_compiled)
endfunction()
