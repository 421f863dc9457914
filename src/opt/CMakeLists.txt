target_sources(compiler PRIVATE
    accumulate.c address_form.c addresses.c alias.c align.c block_operations.c bytes.c call_graph.c
    contract.c dead_loops.c divide.c forward.c hoist.c if_convert.c inline.c loops.c motion.c origins.c
    passes.c pipeline.c promote.c read_only_copies.c rotate.c simplify.c sink.c slot_pieces.c spaces.c
    split_selects.c ssa.c strength.c trip_count.c unroll.c unroll_partially.c vectorize.c
    rematerialize.c widen.c)
target_sources(compiler PRIVATE
    openmp/calls.c openmp/form.c openmp/guard.c openmp/indirect.c openmp/prepare.c
    openmp/schedules.c openmp/undefined.c openmp/variables.c)
