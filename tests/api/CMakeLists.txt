# A cmocka test of allocations that fail, from NAME.c.
function(add_memory_test name library)
    add_executable(${name} ${name}.c allocator.c)
    target_link_libraries(${name} PRIVATE ${library} ${cmocka})
    target_link_options(${name} PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
    add_test(NAME api_${name} COMMAND ${name})
endfunction()

find_library(cmocka cmocka)
if(cmocka)
    add_memory_test(test_memory llptx_static)
    add_memory_test(test_nvvm_memory nvvm_objects)
endif()
