# Every build compiles the libFuzzer targets, so that they stay sound; `make fuzz-readers` links and
# runs them.
add_custom_target(fuzzers)
function(add_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 its "" "" "SOURCES;LIBRARIES;WRAPS")
    add_library(fuzz_${name}_entry OBJECT ${name}.c)
    target_include_directories(fuzz_${name}_entry PRIVATE
        ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(fuzz_${name}_entry PRIVATE _GNU_SOURCE)
    if(LLPTX_SANITIZE STREQUAL "fuzzer")
        list(TRANSFORM its_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/src/)
        list(TRANSFORM its_WRAPS PREPEND LINKER:--wrap=)
        add_executable(fuzz-${name} ${its_SOURCES})
        target_link_libraries(fuzz-${name} PRIVATE fuzz_${name}_entry ${its_LIBRARIES})
        target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer ${its_WRAPS})
        add_dependencies(fuzzers fuzz-${name})
    endif()
endfunction()

add_fuzzer(llvm LIBRARIES compiler)
add_fuzzer(ptx SOURCES cli/outline.c LIBRARIES sim_core)
add_fuzzer(fatbin LIBRARIES sim_core)
add_fuzzer(command_line
    SOURCES cli/buffer.c cli/kernel_arguments.c cli/numbers.c cli/outline.c
    LIBRARIES mex opencl m
    WRAPS exit die note read_file read_file_within glob access cache_recall)
