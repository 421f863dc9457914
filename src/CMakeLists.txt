# The compiler proper, which needs libc alone. Each folder adds its own sources.
add_library(compiler OBJECT)
target_include_directories(compiler PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(compiler PUBLIC LLPTX_VERSION="${PROJECT_VERSION}")

add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(read)
add_subdirectory(read/import)
add_subdirectory(read/nvvm)
add_subdirectory(opt)
add_subdirectory(ptx)
add_subdirectory(api)

if(WIN32)
    add_subdirectory(windows)
    return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/libllptx.cmake)
add_subdirectory(toolkit)
add_subdirectory(nvvm)

# The Python package has no command, and so needs none of its libraries.
if(NOT SKBUILD)
    list(APPEND CMAKE_PREFIX_PATH ${PROJECT_SOURCE_DIR}/.venv/conda)
    add_subdirectory(driver)
    add_subdirectory(mex)
    add_subdirectory(opencl)
    add_subdirectory(cli)
endif()
