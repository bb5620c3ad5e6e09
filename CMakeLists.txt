cmake_minimum_required(VERSION 3.21...3.25)
project(hyperplane VERSION 0.1.0 DESCRIPTION "Header-only linear classifiers on Eigen" LANGUAGES CXX)

option(HYPERPLANE_BUILD_EXAMPLES "Build the examples and the command line" ${PROJECT_IS_TOP_LEVEL})
option(HYPERPLANE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HYPERPLANE_BUILD_PYTHON "Build the Python package's extension module, as pip does" OFF)
option(HYPERPLANE_TOOL_TESTS "Add the tests that need other compilers, MPI, LIBLINEAR and Python's peers" OFF)
option(HYPERPLANE_INSTALL "Add the install and CPack rules" ${PROJECT_IS_TOP_LEVEL})
option(HYPERPLANE_MPI "Find MPI, and let the command line run under mpirun" ${HYPERPLANE_TOOL_TESTS})

include(FetchContent)

# Takes a header-only dependency from the parent project, else from the system, else from its pinned release.
macro(hyperplane_require package target include_folder url sha256)
  if(NOT TARGET ${target})
    find_package(${package} QUIET NO_MODULE)
  endif()
  if(NOT TARGET ${target})
    message(STATUS "Fetching ${package} from ${url}")
    FetchContent_Declare(hyperplane_${package} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(hyperplane_${package})
    FetchContent_GetProperties(hyperplane_${package} SOURCE_DIR hyperplane_fetched)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE ${hyperplane_fetched}/${include_folder})
  endif()
endmacro()

hyperplane_require(Eigen3 Eigen3::Eigen . https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
                   8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72)
find_package(Threads REQUIRED)
if(HYPERPLANE_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

# What only some headers or platforms need is taken if it is there. The installed package runs the same lines.
set(find_optional_dependencies [[
function(hyperplane_find_headers target variable header)
  find_path(${variable} ${header})
  if(${variable} AND NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${variable}})
  endif()
endfunction()
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json QUIET NO_MODULE)
endif()
hyperplane_find_headers(protozero::protozero HYPERPLANE_PROTOZERO_DIR protozero/pbf_writer.hpp)
# libc++ cannot read floating point with from_chars before version 20, nor on all versions of macOS.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(_LIBCPP_VERSION version HYPERPLANE_HAS_LIBCXX)
if(HYPERPLANE_HAS_LIBCXX)
  hyperplane_find_headers(FastFloat::fast_float HYPERPLANE_FAST_FLOAT_DIR fast_float/fast_float.h)
endif()
]])
cmake_language(EVAL CODE "${find_optional_dependencies}")
if(HYPERPLANE_BUILD_EXAMPLES OR HYPERPLANE_BUILD_TESTS OR HYPERPLANE_BUILD_PYTHON)
  hyperplane_require(nlohmann_json nlohmann_json::nlohmann_json include
                     https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
                     d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d)
endif()
if(HYPERPLANE_BUILD_EXAMPLES OR HYPERPLANE_BUILD_TESTS)
  hyperplane_require(protozero protozero::protozero include
                     https://github.com/mapbox/protozero/archive/refs/tags/v1.7.1.tar.gz
                     27e0017d5b3ba06d646a3ec6391d5ccc8500db821be480aefd2e4ddc3de5ff99)
endif()

add_library(hyperplane INTERFACE)
add_library(hyperplane::hyperplane ALIAS hyperplane)
target_compile_features(hyperplane INTERFACE cxx_std_20)
target_include_directories(hyperplane INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(hyperplane INTERFACE Eigen3::Eigen Threads::Threads)
if(HYPERPLANE_HAS_LIBCXX)
  hyperplane_require(FastFloat FastFloat::fast_float include
                     https://github.com/fastfloat/fast_float/archive/v8.0.2.tar.gz
                     e14a33089712b681d74d94e2a11362643bd7d769ae8f7e7caefe955f57f7eacd)
  target_link_libraries(hyperplane INTERFACE $<BUILD_INTERFACE:FastFloat::fast_float>)
endif()
# The headers are UTF-8, and their templates need more sections than a plain Windows object file has.
target_compile_options(hyperplane INTERFACE "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/utf-8;/bigobj>"
                       "$<$<AND:$<PLATFORM_ID:Windows>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:-Wa,-mbig-obj>")

# A dependency that is absent troubles only those who link its target.
function(hyperplane_opt_in name)
  add_library(hyperplane_${name} INTERFACE)
  add_library(hyperplane::${name} ALIAS hyperplane_${name})
  set_target_properties(hyperplane_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(hyperplane_${name} INTERFACE hyperplane ${ARGN})
endfunction()

hyperplane_opt_in(model_file nlohmann_json::nlohmann_json)
hyperplane_opt_in(onnx nlohmann_json::nlohmann_json protozero::protozero)
hyperplane_opt_in(mpi MPI::MPI_CXX)
target_compile_definitions(hyperplane_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    add_compile_options(-Wall -Wextra -Wconversion)
    if(NOT CMAKE_BUILD_TYPE)
      add_compile_options(-O2 -DNDEBUG)
    endif()
  endif()
endif()

# hyperplane::compiled is built by the project that links it, with that project's flags, so the installed package runs
# these lines too. Its sources are the files that implementation.hpp includes, in a few units that compile side by side.
set(add_compiled_target [[
add_library(hyperplane_compiled STATIC EXCLUDE_FROM_ALL)
add_library(hyperplane::compiled ALIAS hyperplane_compiled)
set_target_properties(hyperplane_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(hyperplane_compiled PUBLIC HYPERPLANE_SEPARATE_COMPILATION)
target_link_libraries(hyperplane_compiled PUBLIC hyperplane::hyperplane)
set(hyperplane_units "classifiers|evaluation" "core|math|model" "data|pipeline|plot")
if(TARGET nlohmann_json::nlohmann_json)
  target_link_libraries(hyperplane_compiled PRIVATE nlohmann_json::nlohmann_json)
  list(APPEND hyperplane_units io)
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hyperplane_implementation})
foreach(hyperplane_unit IN LISTS hyperplane_units)
  file(STRINGS ${hyperplane_implementation} hyperplane_lines REGEX "^#include <hyperplane/(${hyperplane_unit})/")
  list(JOIN hyperplane_lines "\n" hyperplane_lines)
  string(MAKE_C_IDENTIFIER ${hyperplane_unit} hyperplane_unit)
  file(CONFIGURE OUTPUT hyperplane_units/${hyperplane_unit}.cpp CONTENT "${hyperplane_lines}\n")
  target_sources(hyperplane_compiled PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/hyperplane_units/${hyperplane_unit}.cpp)
endforeach()
]])
set(hyperplane_implementation ${PROJECT_SOURCE_DIR}/include/hyperplane/implementation.hpp)
cmake_language(EVAL CODE "${add_compiled_target}")

if(HYPERPLANE_BUILD_TESTS)
  enable_testing()
endif()
if(HYPERPLANE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(HYPERPLANE_BUILD_PYTHON)
  add_subdirectory(examples/python)
endif()
if(HYPERPLANE_BUILD_TESTS)
  add_subdirectory(tests)
endif()

if(NOT HYPERPLANE_INSTALL)
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/hyperplane)
set(pkg_config_folder ${CMAKE_INSTALL_DATADIR}/pkgconfig)

file(RELATIVE_PATH package_to_headers ${CMAKE_INSTALL_FULL_DATADIR}/cmake/hyperplane ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT hyperplane-config.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
if(NOT TARGET Eigen3::Eigen)
  find_dependency(Eigen3 NO_MODULE)
endif()
find_dependency(Threads)
if("mpi" IN_LIST hyperplane_FIND_COMPONENTS)
  find_dependency(MPI COMPONENTS CXX)
endif()
@find_optional_dependencies@
include(${CMAKE_CURRENT_LIST_DIR}/hyperplane-targets.cmake)
if(TARGET FastFloat::fast_float)
  target_link_libraries(hyperplane::hyperplane INTERFACE FastFloat::fast_float)
endif()
if(NOT TARGET hyperplane::compiled)
set(hyperplane_implementation ${CMAKE_CURRENT_LIST_DIR}/@package_to_headers@/hyperplane/implementation.hpp)
@add_compiled_target@
endif()
]])
write_basic_package_version_file(hyperplane-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

file(RELATIVE_PATH way_to_headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT hyperplane.pc @ONLY CONTENT [[
Name: hyperplane
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Requires: eigen3
Cflags: -I${pcfiledir}/@way_to_headers@ -pthread
Libs: -pthread
]])

install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY data/ DESTINATION ${CMAKE_INSTALL_DATADIR}/hyperplane)
install(FILES LICENSE TYPE DOC)
install(TARGETS hyperplane hyperplane_model_file hyperplane_onnx hyperplane_mpi EXPORT hyperplane-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT hyperplane-targets NAMESPACE hyperplane:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/hyperplane-config.cmake ${PROJECT_BINARY_DIR}/hyperplane-config-version.cmake
        DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/hyperplane.pc DESTINATION ${pkg_config_folder})
if(TARGET hyperplane_cli)
  install(TARGETS hyperplane_cli)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/build" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
