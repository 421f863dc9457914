# What knows about the machine: where CUDA and the compilers are, and which device to use.
add_library(toolkit STATIC compilers.c cuda.c device.c locations.c words.c)
target_compile_definitions(toolkit PUBLIC _GNU_SOURCE)
target_link_libraries(toolkit PUBLIC support ${CMAKE_DL_LIBS})
