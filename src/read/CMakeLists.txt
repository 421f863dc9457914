target_sources(compiler PRIVATE
    annotations.c attributes.c builder.c check.c constants.c flow.c layout.c link.c metadata.c
    opcodes.c open.c reader.c types.c verify.c

    bitcode/attributes.c bitcode/body.c bitcode/constants.c bitcode/globals.c bitcode/index.c
    bitcode/instructions.c bitcode/metadata.c bitcode/names.c bitcode/pointees.c bitcode/stream.c
    bitcode/types.c

    text/attributes.c text/body.c text/constants.c text/dwarf.c text/globals.c text/index.c
    text/instructions.c text/keywords.c text/metadata.c text/numbers.c text/scan.c text/types.c)
