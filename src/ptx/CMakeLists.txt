target_sources(compiler PRIVATE target.c)
