# The compiler is linked in statically, so that the command starts at once.
add_executable(llptx
    buffer.c cc.c command_line.c compilation.c devices.c doctor.c json.c kernel_arguments.c launch.c
    main.c mex.c numbers.c opencl.c opencl_build.c opencl_devices.c outline.c
    ptx.c run.c sim.c verify.c)
find_path(JANSSON_HEADERS jansson.h REQUIRED)
find_library(JANSSON NAMES libjansson.a jansson REQUIRED)
target_include_directories(llptx SYSTEM PRIVATE ${JANSSON_HEADERS})
target_link_libraries(llptx PRIVATE mex opencl driver ${JANSSON} m)
install(TARGETS llptx EXPORT llptx DESTINATION bin)

# Under this name the command is `llptx cc`.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK llptx ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/llptx-nvcc SYMBOLIC)
install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/llptx-nvcc DESTINATION bin)
