target_sources(compiler PRIVATE
    arithmetic.c find.c lower.c matrices.c memory.c requirements.c signature.c template.c
    tensor_memory.c textures.c threads.c)
