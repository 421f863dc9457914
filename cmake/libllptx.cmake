# Makes libllptx.so (target llptx_shared) and libllptx.a (llptx_static) from the compiler's objects.
# Both show their users the llptx_* functions and nothing else.
include(CheckLinkerFlag)

set(lto_flags)
set(partial_link_flags -r -nostdlib)
if(LLPTX_LTO AND CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT LLPTX_SANITIZE)
    check_linker_flag(C -flto=auto HAVE_LTO)
    if(HAVE_LTO)
        set(lto_flags -flto=auto)
        if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
            # Machine code, which any linker reads, rather than gcc's own intermediate form.
            list(APPEND partial_link_flags -flinker-output=nolto-rel)
        endif()
    endif()
endif()
target_compile_options(compiler PRIVATE ${lto_flags})
target_link_options(compiler INTERFACE ${lto_flags})

add_library(llptx_shared SHARED)
target_link_libraries(llptx_shared PRIVATE compiler)
target_link_options(llptx_shared PRIVATE LINKER:--no-undefined)
set_target_properties(llptx_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Hidden symbols in an archive still clash with a program's own, so the objects are joined into one,
# in which they can be made local.
add_custom_command(OUTPUT libllptx.o
    COMMAND ${CMAKE_C_COMPILER} ${partial_link_flags} ${lto_flags} $<TARGET_OBJECTS:compiler>
            -o libllptx.o
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden libllptx.o
    DEPENDS compiler $<TARGET_OBJECTS:compiler>
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(llptx_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/libllptx.o)
set_target_properties(llptx_static PROPERTIES
    LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

foreach(library llptx_shared llptx_static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME llptx)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    install(TARGETS ${library} EXPORT llptx LIBRARY DESTINATION lib ARCHIVE DESTINATION lib
            INCLUDES DESTINATION include)
endforeach()
