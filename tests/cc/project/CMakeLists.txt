cmake_minimum_required(VERSION 3.21)
project(example LANGUAGES CUDA)

add_library(scale STATIC scale.cu)
add_executable(app main.cu)
set_target_properties(scale app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(app PRIVATE scale)
