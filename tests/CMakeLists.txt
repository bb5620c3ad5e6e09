hyperplane_require(doctest doctest::doctest . https://github.com/doctest/doctest/archive/refs/tags/v2.4.11.tar.gz
                   632ed2c05a7f53fa961381497bf8069093f0d6628c5f26286161fbd32a560186)

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC HYPERPLANE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                            DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# For long code that runs once, where more optimisation would cost more time than it saves.
if(CMAKE_BUILD_TYPE STREQUAL Checked)
  set(lightly_optimised -O0)
  if(TARGET hyperplane_cli)
    target_compile_options(hyperplane_cli PRIVATE -O0)
  endif()
elseif(NOT CMAKE_BUILD_TYPE AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  set(lightly_optimised -O1)
endif()

# One program from the given folders, as one translation unit so that the headers are read once.
function(hyperplane_suite name)
  list(TRANSFORM ARGN APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  if(NOT sources)
    return()
  endif()
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name} PRIVATE hyperplane::compiled test_main)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

hyperplane_suite(fitting_tests core math model solvers classifiers)
# The plain run takes the widest kernels that the CPU has. The thread count varies too.
foreach(set IN ITEMS avx2 baseline)
  add_test(NAME fitting_tests_${set} COMMAND fitting_tests)
endforeach()
set_tests_properties(fitting_tests_avx2 PROPERTIES ENVIRONMENT "HYPERPLANE_ISA=avx2;OMP_NUM_THREADS=3")
set_tests_properties(fitting_tests_baseline PROPERTIES ENVIRONMENT "HYPERPLANE_ISA=baseline;OMP_NUM_THREADS=1")

hyperplane_suite(workflow_tests data evaluation pipeline plot io)
target_link_libraries(workflow_tests PRIVATE hyperplane::model_file hyperplane::onnx)
target_compile_options(workflow_tests PRIVATE ${lightly_optimised})

# A quick slice of both suites, for the platforms on which they would take too long. Its files run in them anyway.
option(HYPERPLANE_PLATFORM_TESTS "Add platform_tests, a quick slice of the suites" OFF)
if(HYPERPLANE_PLATFORM_TESTS)
  add_executable(platform_tests core/core_test.cpp core/threads_test.cpp math/kernels_test.cpp classifiers/inputs_test.cpp
                 data/number_text_test.cpp data/csv_test.cpp data/libsvm_test.cpp data/npy_test.cpp
                 io/model_file_test.cpp)
  set_target_properties(platform_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(platform_tests PRIVATE hyperplane::compiled hyperplane::model_file test_main)
  add_test(NAME platform_tests COMMAND platform_tests)
endif()

if(TARGET hyperplane_cli)
  foreach(topic IN ITEMS commands decisions endings family files limits matrices)
    add_test(NAME cli_${topic} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/run $<TARGET_FILE:hyperplane_cli> ${topic})
  endforeach()

  add_test(NAME cli_serving COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli/run $<TARGET_FILE:hyperplane_cli> serving
                                    $<TARGET_FILE:example_serve>)

  file(GLOB pages CONFIGURE_DEPENDS ../README.md ../docs/*.md)
  add_custom_command(
    OUTPUT snippets.cpp DEPENDS ${pages} docs/snippets.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=snippets.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/docs/snippets.cmake)
  add_executable(doc_snippets snippets.cpp)
  target_link_libraries(doc_snippets PRIVATE hyperplane::compiled hyperplane::model_file hyperplane::onnx)
  target_compile_options(doc_snippets PRIVATE ${lightly_optimised})
  add_test(NAME docs COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/run $<TARGET_FILE:doc_snippets> $<TARGET_FILE:hyperplane_cli>)
endif()

if(HYPERPLANE_TOOL_TESTS)
  include(deployment.cmake)
  set(peer_answers ${CMAKE_CURRENT_BINARY_DIR}/peer_answers.txt)
  target_compile_definitions(workflow_tests PRIVATE HYPERPLANE_PEER_ANSWERS="${peer_answers}")
  add_test(NAME peer_answers COMMAND ${HYPERPLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/evaluation/agreement.py ${peer_answers})
  set_tests_properties(peer_answers PROPERTIES FIXTURES_SETUP peer_answers)
  set_tests_properties(workflow_tests PROPERTIES FIXTURES_REQUIRED peer_answers)

  add_test(NAME german_locale COMMAND sh -c [[localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 && "$0" -tc='*locale*']]
                                      $<TARGET_FILE:workflow_tests>)
  set_tests_properties(german_locale PROPERTIES ENVIRONMENT
                       "LOCPATH=${CMAKE_CURRENT_BINARY_DIR};HYPERPLANE_TEST_LOCALE=de_DE.UTF-8")
endif()
