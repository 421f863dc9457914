/* Splits the loads and stores that are not known to be aligned to their size, since on a GPU those
 * would fault. */
#include "opt/bytes.h"
#include "opt/passes.h"

static bool is_misaligned(const Work *work, const Instruction *access) {
    if (access->opcode != OP_LOAD && access->opcode != OP_STORE)
        return false;
    Type type = access->type ? access->type : instruction_at(work->body, access->operands[1])->type;
    return access_alignment(access->access) < type_size(type);
}

static bool split_access(Copier *copier, Value value) {
    Builder *builder = copier->builder;
    if (!is_misaligned(copier->context, instruction_at(copier->from, value)))
        return false;
    Instruction access = copy_operands(copier, value);
    uint32_t size = type_size(accessed_type(copier->from, value));
    Part parts[sizeof(uint64_t)];
    uint32_t count = 0;
    for (int32_t offset = 0; (uint32_t)offset < size;) {
        Access piece = access_moved(access.access, offset);
        uint32_t unit = access_alignment(piece);
        while (unit > size - (uint32_t)offset)
            unit /= 2;
        Type type = integer_type_of_size(unit);
        int32_t at = access_offset(&access) + offset;
        if (access.opcode == OP_LOAD)
            parts[count++] =
                (Part){build_load(builder, type, access.operands[0], at, piece), offset};
        else
            build_store(builder, extract_part(builder, access.operands[1], offset, type),
                        access.operands[0], at, piece);
        offset += (int32_t)unit;
    }
    if (count)
        copier->map[value] = read_parts(builder, parts, count, 0, access.type);
    return true;
}

bool split_misaligned_accesses(Work *work) {
    return body_has(work, is_misaligned) && rewrite_body(work, split_access, work);
}
