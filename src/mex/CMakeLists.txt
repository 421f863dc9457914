# Builds MEX files: turns mex's command line into the driver's, and checks what is linked.
add_library(mex STATIC arguments.c blas.c libraries.c link.c mex.c symbols.c)
target_link_libraries(mex PUBLIC driver)

configure_file(${PROJECT_SOURCE_DIR}/runtime/mex/llptx_mex.m
               ${PROJECT_BINARY_DIR}/lib/llptx/mex/llptx_mex.m COPYONLY)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/runtime/mex DESTINATION lib/llptx)
