// Runs one bytecode program on many inputs: a dense switch, and an array that must stay in memory.
struct Instruction {
    unsigned char operation, target, source, constant;
};

extern "C" __global__ void interpreter(const Instruction *program, int length,
                                       const unsigned *inputs, unsigned *outputs) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned registers[8];
    for (int i = 0; i < 8; i++)
        registers[i] = inputs[thread] * (2 * i + 1);
    unsigned trace = 0;
    for (int counter = 0; counter < length; counter++) {
        Instruction instruction = program[counter];
        unsigned &target = registers[instruction.target % 8];
        unsigned source = registers[instruction.source % 8];
        switch (instruction.operation % 10) {
        case 0:
            target += source;
            break;
        case 1:
            target -= source >> 3;
            break;
        case 2:
            target *= source | 1;
            break;
        case 3:
            target ^= source << (instruction.constant & 31);
            break;
        case 4:
            target += __popc(source) + __clz(source);
            break;
        case 5:
            target = __brev(target);
            break;
        case 6:
            target += min((int)source, (int)(signed char)instruction.constant);
            break;
        case 7:
            target ^= source / (instruction.constant + 1);
            break;
        case 8:
            counter += instruction.constant & 3;
            break;
        default:
            target = ~target;
        }
        trace = trace * 31 + target;
    }
    outputs[thread] = trace;
}
