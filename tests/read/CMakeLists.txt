# Every build compiles the fuzz target, so that it stays sound; `make fuzz-readers` links and runs it.
add_library(reader_fuzzer OBJECT fuzz.c)
target_include_directories(reader_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(reader_fuzzer PRIVATE _GNU_SOURCE)
if(LLPTX_SANITIZE STREQUAL "fuzzer")
    add_executable(fuzz-readers)
    target_link_libraries(fuzz-readers PRIVATE reader_fuzzer compiler)
    target_link_options(fuzz-readers PRIVATE -fsanitize=fuzzer)
endif()
