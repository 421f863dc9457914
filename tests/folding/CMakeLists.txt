add_executable(check_folding bench.c main.c numbers.c oracle.c shapes.c variants.c)
target_link_libraries(check_folding PRIVATE compiler host_float)
set_target_properties(check_folding PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
