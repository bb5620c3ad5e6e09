# Every file here is a program of its own, and a test that it runs to its end.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE hyperplane::compiled)
  target_compile_definitions(example_${name} PRIVATE HYPERPLANE_DATA_DIR="${PROJECT_SOURCE_DIR}/data")
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()

add_subdirectory(cli)
add_subdirectory(serve)
