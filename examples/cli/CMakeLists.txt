hyperplane_require(CLI11 CLI11::CLI11 include https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz
                   26291377e892ba0e5b4972cdfd4a2ab3bf53af8dac1f4ea8fe0d1376b625c8cb)

# Two translation units, which compile side by side: the commands that fit or draw, and the others.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB fitting_sources CONFIGURE_DEPENDS train*.cpp evaluate.cpp)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP applying)
set_source_files_properties(${fitting_sources} PROPERTIES UNITY_GROUP fitting)

add_executable(hyperplane_cli ${sources})
set_target_properties(hyperplane_cli PROPERTIES OUTPUT_NAME hyperplane RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_definitions(hyperplane_cli PRIVATE HYPERPLANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(hyperplane_cli PRIVATE hyperplane::compiled hyperplane::model_file hyperplane::onnx CLI11::CLI11)
# Windows has neither of these. Without them, .gz files and --encoding are refused.
foreach(package IN ITEMS ZLIB Iconv)
  find_package(${package})
  if(${package}_FOUND)
    string(TOUPPER HYPERPLANE_CLI_${package} definition)
    target_compile_definitions(hyperplane_cli PRIVATE ${definition})
    target_link_libraries(hyperplane_cli PRIVATE ${package}::${package})
  endif()
endforeach()
if(MINGW)
  target_link_options(hyperplane_cli PRIVATE -municode)
endif()
if(HYPERPLANE_MPI)
  target_link_libraries(hyperplane_cli PRIVATE hyperplane::mpi)
  target_compile_definitions(hyperplane_cli PRIVATE HYPERPLANE_CLI_MPI)
endif()
