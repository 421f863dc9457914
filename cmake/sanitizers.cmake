# Applies LLPTX_SANITIZE to every target, and sets SANITIZER_RUNTIME to the library that a program
# built without it, such as Python, must preload before it opens one of ours.
if(NOT LLPTX_SANITIZE)
    return()
elseif(LLPTX_SANITIZE STREQUAL "fuzzer")
    # For clang, and only for the fuzz targets: libFuzzer's coverage on top of "address".
    add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -g1 -O1)
    add_link_options(-fsanitize=address,undefined)
    return()
elseif(LLPTX_SANITIZE STREQUAL "address")
    set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
    set(sanitizer_name asan)
elseif(LLPTX_SANITIZE STREQUAL "thread")
    set(sanitizer_flags -fsanitize=thread)
    set(sanitizer_name tsan)
else()
    message(FATAL_ERROR "LLPTX_SANITIZE is '${LLPTX_SANITIZE}'; it takes 'address', 'thread' or 'fuzzer'")
endif()
if(NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
    message(FATAL_ERROR "LLPTX_SANITIZE needs gcc, whose sanitizer runtimes are shared libraries")
endif()

add_compile_options(${sanitizer_flags} -g -fno-omit-frame-pointer)
add_link_options(${sanitizer_flags})
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${sanitizer_name}.so
                OUTPUT_VARIABLE SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
