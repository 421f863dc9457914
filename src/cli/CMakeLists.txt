# The compiler is linked in statically, so that the command starts at once.
add_executable(llptx
    buffer.c command_line.c compilation.c files.c kernel_arguments.c launch.c main.c numbers.c
    outline.c ptx.c run.c sim.c verify.c)
target_link_libraries(llptx PRIVATE llptx_static toolkit m)
install(TARGETS llptx DESTINATION bin)
