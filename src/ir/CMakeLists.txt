target_sources(compiler PRIVATE
    builder.c builder_flow.c copy.c debug.c evaluate.c fold.c fold_bitwise.c fold_compare.c fold_convert.c
    fold_float.c fold_integer.c fold_memory.c function.c instruction.c irreducible.c known_bits.c numbering.c
    print.c program.c shape.c soft_float.c verify.c)
