add_executable(example_serve serve.cpp)
target_link_libraries(example_serve PRIVATE hyperplane::compiled hyperplane::model_file)
