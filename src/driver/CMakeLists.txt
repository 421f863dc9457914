# Turns a command line into steps, and runs them.
add_library(driver STATIC
    architectures.c build.c cache.c cuda_source.c depfile.c device_code.c diagnostics.c file_system.c files.c
    front_end.c header_checks.c host_source.c ir_edits.c jobserver.c link.c messages.c object.c
    options.c plan.c precompiled.c process.c repair.c report.c stamps.c steps.c)
target_sources(driver PRIVATE
    openmp_directives.c openmp_host_ir.c openmp_link.c openmp_options.c openmp_source.c)
find_path(XXHASH_HEADERS xxhash.h REQUIRED)
target_include_directories(driver SYSTEM PRIVATE ${XXHASH_HEADERS})
target_link_libraries(driver PUBLIC llptx_static toolkit status_line)

# What every CUDA source includes first.
file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR}/runtime/include CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/runtime/include/*)
foreach(header ${headers})
    configure_file(${PROJECT_SOURCE_DIR}/runtime/include/${header}
                   ${PROJECT_BINARY_DIR}/lib/llptx/include/${header} COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime/include DESTINATION lib/llptx)
