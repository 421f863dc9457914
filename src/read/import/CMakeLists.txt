target_sources(compiler PRIVATE
    address.c aggregate.c assembly.c atomic.c body.c call.c constant.c convention.c convert.c
    debug_expression.c debug_variables.c descriptions.c
    float.c import.c initializer.c instruction.c integer.c intrinsic.c intrinsic_float.c
    intrinsic_integer.c intrinsic_memory.c intrinsic_special.c intrinsic_vector.c location.c
    memory.c opencl.c opencl_printf.c shape.c stack.c symbol.c variadic.c wide.c)
