# OpenMP offload. The host's runtime calls libomp, which each program links for itself.
find_package(Threads REQUIRED)
add_library(llptx-openmp SHARED
    host/clauses.c host/constructs.c host/device.c host/images.c host/interop.c host/items.c
    host/launch.c host/mappings.c host/messages.c host/platform.c host/ranges.c
    host/routines.c host/snapshots.c host/unified.c)
target_include_directories(llptx-openmp PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(llptx-openmp PRIVATE _GNU_SOURCE)
target_link_libraries(llptx-openmp PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(llptx-openmp PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete)
set_target_properties(llptx-openmp PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/llptx)
install(TARGETS llptx-openmp DESTINATION lib/llptx)

set(folder ${PROJECT_BINARY_DIR}/lib/llptx/openmp)
add_library(openmp_start OBJECT host/start.c)
target_compile_options(openmp_start PRIVATE -fno-sanitize=all -fno-lto)
add_custom_command(OUTPUT ${folder}/start.o DEPENDS openmp_start $<TARGET_OBJECTS:openmp_start>
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:openmp_start> ${folder}/start.o)
add_custom_target(openmp_files ALL DEPENDS ${folder}/start.o)

# The device's runtime goes as source, for whichever clang is there when a program is linked.
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/device CONFIGURE_DEPENDS device/*)
foreach(source ${sources})
    configure_file(device/${source} ${folder}/${source} COPYONLY)
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/src/opt/openmp/protocol.h ${folder}/opt/openmp/protocol.h COPYONLY)
install(DIRECTORY ${folder} DESTINATION lib/llptx)
