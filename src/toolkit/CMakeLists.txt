# What knows about the machine: where CUDA is, and which device to use.
add_library(toolkit STATIC device.c locations.c)
target_compile_definitions(toolkit PUBLIC _GNU_SOURCE)
target_link_libraries(toolkit PUBLIC support ${CMAKE_DL_LIBS})
