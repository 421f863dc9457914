# The CUDA runtime API over the driver API. It lies beside the simulator, for NVIDIA's own library
# needs entry points of the driver that are not documented.
find_package(Threads REQUIRED)
add_library(cudart_options INTERFACE)
target_include_directories(cudart_options INTERFACE .. ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(cudart_options INTERFACE _GNU_SOURCE)

# These are compiled once for each kind of default stream.
set(streamed streamed/launch.c streamed/memcpy.c streamed/memory.c streamed/stream.c)
add_library(cudart_per_thread OBJECT ${streamed})
target_compile_definitions(cudart_per_thread PRIVATE PER_THREAD)
target_link_libraries(cudart_per_thread PRIVATE cudart_options)
set_target_properties(cudart_per_thread PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(cudart SHARED
    array.c context.c copy.c device.c errors.c graph.c kernel.c memory.c registry.c stream.c
    texture.c unsupported.c ${streamed})
target_link_libraries(cudart PRIVATE
    cudart_options cudart_per_thread Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(cudart PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The run path finds the simulator, unless LD_LIBRARY_PATH has another driver.
set_target_properties(cudart PROPERTIES
    SOVERSION 13 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/llptx/sim
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS cudart DESTINATION lib/llptx/sim)
