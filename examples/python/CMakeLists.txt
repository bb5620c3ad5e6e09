# The extension module of the Python package. pip configures the whole project, with the options in pyproject.toml.
set(HYPERPLANE_PREBUILT "" CACHE FILEPATH "Another build's hyperplane::compiled, to link in place of a new one")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS binding/module.cpp)
target_compile_options(nanobind-static PRIVATE -w)  # its sources are not written for this project's warnings
target_compile_definitions(_core PRIVATE HYPERPLANE_SEPARATE_COMPILATION)
target_link_libraries(_core PRIVATE hyperplane::model_file)
if(HYPERPLANE_PREBUILT)
  target_link_libraries(_core PRIVATE ${HYPERPLANE_PREBUILT})
else()
  target_link_libraries(_core PRIVATE hyperplane::compiled)
endif()

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION hyperplane)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
endif()
