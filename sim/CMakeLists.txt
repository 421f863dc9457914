# The simulator, as a libcuda.so.1 in a folder of its own.
find_package(Threads REQUIRED)
add_library(sim_options INTERFACE)
target_include_directories(sim_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
# A fused multiply-add must be one that the kernel asked for.
target_compile_options(sim_options INTERFACE -ffp-contract=off -fno-math-errno)

add_library(sim_core STATIC
    driver/arrays.c driver/capture.c driver/context.c driver/copy.c driver/device.c driver/errors.c
    driver/graph.c driver/inputs.c driver/kernel.c driver/launch.c driver/link.c driver/lookup.c
    driver/mappings.c driver/memory.c driver/module.c driver/objects.c driver/per_thread.c
    driver/pools.c driver/stream.c driver/textures.c driver/unsupported.c
    isa/async.c isa/collective.c isa/compare.c isa/control.c
    isa/convert.c isa/float.c isa/formats.c isa/general.c isa/integer.c isa/matrix.c isa/memory.c
    isa/special.c isa/surface.c isa/texture.c isa/video.c parse/constants.c parse/expression.c
    parse/form.c parse/function.c parse/instruction.c parse/layout.c parse/lexer.c parse/names.c
    parse/operands.c parse/program.c parse/shared.c parse/variables.c run/access.c run/allocations.c
    run/attributes.c run/call.c run/children.c run/cluster.c run/grid.c run/heap.c run/images.c
    run/launch.c run/printf.c run/races.c run/report.c run/runtime.c run/settings.c run/sync.c
    run/taint.c run/warp.c fast/choose.c)
target_link_libraries(sim_core PUBLIC sim_options status_line Threads::Threads m ${CMAKE_DL_LIBS})

add_library(sim SHARED $<TARGET_OBJECTS:sim_core>)
target_link_libraries(sim PRIVATE sim_core)
# Its entry points call each other, even in a process that has NVIDIA's driver too.
target_link_options(sim PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic LINKER:-z,nodelete)
set_target_properties(sim PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/llptx/sim)
install(TARGETS sim DESTINATION lib/llptx/sim)

function(add_fast_variant name)
    add_library(sim_${name} OBJECT fast/arithmetic.c fast/memory.c)
    target_compile_definitions(sim_${name} PRIVATE VARIANT=${name})
    target_compile_options(sim_${name} PRIVATE -fno-trapping-math ${ARGN})
    target_link_libraries(sim_${name} PRIVATE sim_options)
    target_link_libraries(sim_core PRIVATE sim_${name})
    if(ARGN)
        set_target_properties(sim_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
endfunction()

add_fast_variant(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
    add_fast_variant(avx2 ${avx2})
    add_fast_variant(avx512 ${avx2} -mavx512dq -mavx512vl -mavx512bw -mprefer-vector-width=512)
endif()
