cmake_minimum_required(VERSION 3.21)
project(llptx VERSION 0.1.0 LANGUAGES C DESCRIPTION "A fast compiler for NVIDIA GPUs")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(LLPTX_WERROR "Treat warnings as errors" OFF)
option(LLPTX_LTO "Optimize the compiler at link time in Release builds" ON)
set(LLPTX_SANITIZE "" CACHE STRING "Sanitizer: address (with undefined behaviour), thread or fuzzer")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${LLPTX_WERROR}>:-Werror>)
include(cmake/sanitizers.cmake)

# The build tree has the layout of an installed one.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
configure_file(include/llptx.h include/llptx.h COPYONLY)
install(FILES include/llptx.h DESTINATION include)

enable_testing()
add_subdirectory(src)
if(WIN32) # all the rest is for Linux only
    return()
endif()
add_subdirectory(python)
if(SKBUILD) # the wheel holds nothing more
    return()
endif()
add_subdirectory(sim)
add_subdirectory(runtime/cudart)
add_subdirectory(runtime/opencl)
add_subdirectory(runtime/openmp)
add_subdirectory(packaging)
add_subdirectory(tests)
