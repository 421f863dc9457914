# Builds MEX files: turns mex's command line into the driver's, and checks what is linked.
add_library(mex STATIC arguments.c blas.c libraries.c link.c mex.c symbols.c)
target_link_libraries(mex PUBLIC driver)

foreach(file llptx_mex.m octave.cpp octave.map)
    configure_file(${PROJECT_SOURCE_DIR}/runtime/mex/${file}
                   ${PROJECT_BINARY_DIR}/lib/llptx/mex/${file} COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime/mex DESTINATION lib/llptx)
