# The oracles' floating point: no compiler may fuse or reorder it.
add_library(host_float STATIC generator/host_float.c)
target_include_directories(host_float PUBLIC generator)
target_compile_options(host_float PUBLIC -ffp-contract=off)
target_link_libraries(host_float PUBLIC m)

set(sources accesses.c addresses.c arithmetic.c choices.c control.c expressions.c functions.c
    interpret.c loops.c main.c memory.c print.c types.c values.c)
list(TRANSFORM sources PREPEND generator/)
add_executable(generate_ir ${sources})
target_link_libraries(generate_ir PRIVATE host_float support)
set_target_properties(generate_ir PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
