# OpenCL's built-in functions, which need clang, and the platform, which needs OpenCL's headers too.
set(conda ${PROJECT_SOURCE_DIR}/.venv/conda)
find_program(clang clang-22 HINTS ${conda}/bin NO_CACHE)
find_path(headers CL/cl_half.h HINTS ${conda}/include NO_CACHE)
if(NOT clang)
    message(NOTICE "OpenCL is unavailable: clang-22 was not found")
    return()
endif()

set(folder ${PROJECT_BINARY_DIR}/lib/llptx/opencl)
file(MAKE_DIRECTORY ${folder})
foreach(name atomics corrections half_data half_math images math work_items)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/builtins/${name}.cl)
    add_custom_command(OUTPUT ${folder}/${name}.bc
        COMMAND ${clang} ${OPENCL_C_OPTIONS} -cl-std=CL3.0 -cl-no-stdinc -Wall
                $<$<BOOL:${LLPTX_WERROR}>:-Werror> -I ${PROJECT_SOURCE_DIR}/src
                -c ${source} -o ${folder}/${name}.bc
        DEPENDS ${source} builtins/builtins.h ${PROJECT_SOURCE_DIR}/src/ir/opencl.h
        COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND builtins ${folder}/${name}.bc)
endforeach()
add_custom_target(opencl_builtins ALL DEPENDS ${builtins})
install(FILES ${builtins} DESTINATION lib/llptx/opencl)

if(NOT headers)
    message(NOTICE "The OpenCL platform is unavailable: OpenCL's headers (CL/cl.h) were not found")
    return()
endif()

find_package(Threads REQUIRED)
add_library(opencl_platform SHARED
    buffer.c build.c context.c device.c event.c image.c kernel.c launch.c map.c object.c platform.c
    program.c queue.c sampler.c schedule.c transfer.c unsupported.c)
target_include_directories(opencl_platform PRIVATE ..)
target_include_directories(opencl_platform SYSTEM PRIVATE ${headers})
target_compile_definitions(opencl_platform PRIVATE LLPTX_VERSION="${PROJECT_VERSION}")
target_link_libraries(opencl_platform PRIVATE opencl Threads::Threads m)
target_link_options(opencl_platform PRIVATE
    LINKER:--no-undefined LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
set_target_properties(opencl_platform PROPERTIES
    OUTPUT_NAME llptx-opencl LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/llptx)
install(TARGETS opencl_platform DESTINATION lib/llptx)

# Makes the folder of the built-ins one of vendors too.
file(CONFIGURE OUTPUT ${folder}/llptx.icd CONTENT "libllptx-opencl.so\n")
install(FILES ${folder}/llptx.icd DESTINATION lib/llptx/opencl)
