target_sources(compiler PRIVATE compilation.c llptx.c options.c)
