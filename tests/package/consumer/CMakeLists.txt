# Another project, which takes hyperplane in the way that WAY names, from the place FROM.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(WAY STREQUAL find_package)
  find_package(hyperplane 0.1 REQUIRED COMPONENTS ${COMPONENTS} PATHS ${FROM} NO_DEFAULT_PATH)
elseif(WAY STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(hyperplane GIT_REPOSITORY file://${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(hyperplane)
else()
  # The parent's own Eigen, with a mark by which the program knows it.
  find_path(eigen Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE ${eigen})
  target_compile_definitions(Eigen3::Eigen INTERFACE EIGEN_OF_THE_PARENT)
  add_subdirectory(${FROM} hyperplane)
endif()

add_executable(consumer train.cpp predict.cpp)
set(LIBRARY hyperplane CACHE STRING "hyperplane or compiled")
target_link_libraries(consumer PRIVATE hyperplane::${LIBRARY})

if(COMPONENTS)
  add_executable(opt_in opt_in.cpp)
  target_link_libraries(opt_in PRIVATE hyperplane::${LIBRARY} hyperplane::model_file hyperplane::onnx hyperplane::mpi)
endif()
