# Like the modules that older projects carry, this sets variables and defines no target.
find_path(EIGEN3_INCLUDE_DIR signature_of_eigen3_matrix_library PATH_SUFFIXES eigen3)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Eigen3 DEFAULT_MSG EIGEN3_INCLUDE_DIR)
