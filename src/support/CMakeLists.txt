set(sources arena.c diagnostics.c map.c spelling.c text.c)
target_sources(compiler PRIVATE ${sources})

# The same code for what is built around the compiler, since libllptx hides its own copy.
add_library(support STATIC ${sources})
target_include_directories(support PUBLIC ${PROJECT_SOURCE_DIR}/src)
set_target_properties(support PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
