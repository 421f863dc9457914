target_sources(compiler PRIVATE arena.c diagnostics.c map.c text.c)
