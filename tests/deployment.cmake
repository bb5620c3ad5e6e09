# The tests that run hyperplane against real tools. A tool that is missing fails its test.
set(HYPERPLANE_EIGEN5_DIR "" CACHE PATH "The folder that holds Eigen 5's Eigen/, for the compiler tests")
set(here ${CMAKE_CURRENT_LIST_DIR})

foreach(way IN ITEMS install tarball versions pkg-config fetch subdirectory include separate)
  add_test(NAME package_${way} COMMAND ${here}/package/ways ${PROJECT_BINARY_DIR} ${way})
endforeach()
# Each compiles the whole library, which Clang does in half the time.
set_tests_properties(package_install package_tarball package_pkg-config package_fetch PROPERTIES ENVIRONMENT CXX=clang++)
set_tests_properties(package_install package_tarball package_pkg-config PROPERTIES RESOURCE_LOCK install_manifest)

foreach(setting IN ITEMS gcc-fast-math clang-fast-math portable int-index aarch64)
  add_test(NAME compiler_${setting} COMMAND ${here}/package/compilers ${setting} "${HYPERPLANE_EIGEN5_DIR}")
endforeach()

foreach(compiler IN ITEMS g++ clang++)
  add_test(NAME mistakes_${compiler} COMMAND ${here}/package/mistakes ${compiler}
                                             "-isystem$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
endforeach()

add_executable(mpi_tests distributed/mpi_test.cpp)
target_link_libraries(mpi_tests PRIVATE hyperplane::compiled hyperplane::mpi doctest::doctest)
target_include_directories(mpi_tests PRIVATE ${here})

set(folders "$<FILTER:$<TARGET_PROPERTY:mpi_tests,INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$|^${PROJECT_SOURCE_DIR}/include$>")
add_test(NAME headers_alone COMMAND ${HYPERPLANE_PYTHON} ${here}/package/headers.py clang++ -DOMPI_SKIP_MPICXX
                                    "-isystem$<JOIN:${folders},;-isystem>" COMMAND_EXPAND_LISTS)
set_tests_properties(headers_alone PROPERTIES COST 100)  # the longest, so it starts first

foreach(script IN ITEMS io/export_tools pipeline/stream_tools distributed/mpi_tools)
  cmake_path(GET script FILENAME name)
  add_test(NAME ${name} COMMAND ${HYPERPLANE_PYTHON} -B ${here}/${script}.py)
  set_property(TEST ${name} PROPERTY ENVIRONMENT PYTHONPATH=${here}/support HYPERPLANE=$<TARGET_FILE:hyperplane_cli>
                                                 MPI_TESTS=$<TARGET_FILE:mpi_tests>)
endforeach()
