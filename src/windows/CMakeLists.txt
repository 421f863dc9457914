# What Windows has: llptx.dll, the libNVVM drop-in, and a command with `ptx` and `verify`.
enable_language(RC)
add_link_options(-static-libgcc)

function(export_only target pattern)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
endfunction()

add_library(llptx_shared SHARED)
target_link_libraries(llptx_shared PRIVATE compiler)
export_only(llptx_shared "llptx_*")
set_target_properties(llptx_shared PROPERTIES
    OUTPUT_NAME llptx PREFIX "" ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(home ${PROJECT_BINARY_DIR}/lib/llptx/nvvm)
add_library(nvvm SHARED ../nvvm/job.c ../nvvm/nvvm.c nvidia.c)
target_link_libraries(nvvm PRIVATE compiler)
export_only(nvvm "nvvm[A-Z]*")
set_target_properties(nvvm PROPERTIES OUTPUT_NAME nvvm64_40_0 PREFIX ""
    RUNTIME_OUTPUT_DIRECTORY ${home}/bin ARCHIVE_OUTPUT_DIRECTORY ${home}/lib/x64)
configure_file(../nvvm/nvvm.h ${home}/include/nvvm.h COPYONLY)

add_executable(llptx
    ../cli/command_line.c ../cli/compilation.c ../cli/main.c ../cli/outline.c ../cli/ptx.c
    ../cli/verify.c ../driver/files.c ../driver/messages.c ../toolkit/words.c file_system.c
    linux_only.c toolkit.c utf8.rc)
target_compile_definitions(llptx PRIVATE _FILE_OFFSET_BITS=64)
target_include_directories(llptx PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(llptx PRIVATE llptx_shared support)

install(TARGETS llptx llptx_shared RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
install(DIRECTORY ${home} DESTINATION lib/llptx)
