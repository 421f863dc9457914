# What knows about the machine: where CUDA and the compilers are, and which device to use.
add_library(toolkit STATIC compilers.c cuda.c device.c interpreters.c locations.c opencl.c words.c)
target_compile_definitions(toolkit PUBLIC _GNU_SOURCE)
target_link_libraries(toolkit PUBLIC support ${CMAKE_DL_LIBS})

add_library(status_line STATIC status_line.c)
target_compile_definitions(status_line PRIVATE _GNU_SOURCE)
target_link_libraries(status_line PUBLIC support)

# What scripts/setup fetched is found through links in the build. An installed tree gets a copy of the
# toolkit, less NVIDIA's own compilers and the libraries that only tests use.
set(own ${PROJECT_BINARY_DIR}/lib/llptx)
file(MAKE_DIRECTORY ${own})
if(EXISTS ${PROJECT_SOURCE_DIR}/.venv/conda/bin/clang-22)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/.venv/conda ${own}/clang SYMBOLIC)
endif()
file(GLOB fetched ${PROJECT_SOURCE_DIR}/.venv/lib/python3*/site-packages/nvidia/cu13/bin/fatbinary)
if(fetched)
    list(GET fetched 0 fetched)
    get_filename_component(fetched ${fetched}/../.. ABSOLUTE)
    file(CREATE_LINK ${fetched} ${own}/cuda SYMBOLIC)
    install(DIRECTORY ${fetched}/ DESTINATION lib/llptx/cuda USE_SOURCE_PERMISSIONS
            REGEX "/(nvcc|cicc|cudafe[+]*|lib(nv|cufft|curand)[^/]*)$" EXCLUDE)
endif()
