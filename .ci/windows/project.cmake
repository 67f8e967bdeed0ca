# The windows stage adds this to the tests' build tree.

# The README's program as a user would build it, with nothing but a target to link.
add_executable(header_only EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/windows_h_first.cpp")
target_link_libraries(header_only PRIVATE traintap::traintap)

# The time that MinGW's archiver and linker take grows with the square of an object's functions, and
# the library is not optimised here. So all further targets use LLVM's. Debian's MinGW ignores
# -fuse-ld, but it looks for collect2, which starts the linker, in the folder that -B names.
set(CMAKE_AR llvm-ar-16)
set(CMAKE_RANLIB llvm-ranlib-16)
file(GENERATE OUTPUT lld/collect2 CONTENT "#!/bin/sh\nexec ld.lld-14 \"$@\"\n"
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
add_link_options("-B${CMAKE_BINARY_DIR}/lld/" -fno-use-linker-plugin)

add_executable(compiled EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/windows_h_last.cpp")
target_link_libraries(compiled PRIVATE traintap::compiled)

set_target_properties(header_only compiled PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_BINARY_DIR}")
