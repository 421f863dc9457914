# A test of allocations that fail, from NAME.c. It is run with any further arguments.
function(add_memory_test name library)
    add_executable(${name} ${name}.c allocator.c)
    target_link_libraries(${name} PRIVATE ${library})
    target_link_options(${name} PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
    add_test(NAME api_${name} COMMAND ${name} ${ARGN})
endfunction()

find_library(cmocka cmocka)
if(cmocka)
    add_memory_test(test_memory "llptx_static;${cmocka}")
    add_memory_test(test_nvvm_memory "nvvm_objects;${cmocka}")
endif()

# This links the compiler's objects, which under link-time optimization would double the build.
get_target_property(options compiler COMPILE_OPTIONS)
if(NOT options MATCHES -flto)
    add_library(exact_allocation OBJECT ../../src/support/arena.c ../../src/support/text.c)
    target_compile_definitions(exact_allocation PRIVATE ALLOCATES_EXACTLY=1)
    target_include_directories(exact_allocation PUBLIC ../../include ../../src)
    set_target_properties(exact_allocation PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    file(GLOB inputs ../read/inputs/*.ll ../read/inputs/*.bc ../../examples/*.ll)
    add_memory_test(test_allocation_sites exact_allocation ${inputs})
    target_compile_definitions(test_allocation_sites PRIVATE _GNU_SOURCE)
    target_sources(test_allocation_sites PRIVATE
        "$<FILTER:$<TARGET_OBJECTS:compiler>,EXCLUDE,/support/(arena|text)[.]>")
endif()
