/* For an array section that is not contiguous, clang gives the runtime a table of dimensions in
 * place of the first element's address. The table cannot say where that element is, and its length
 * may be missing too. So the host's IR is made to hand both to the runtime. */
#include "driver/openmp.h"

#include <stdlib.h>

#define TABLE_TYPE " x %struct.descriptor_dim"

bool may_have_strided_sections(String object) {
    const uint64_t strided = UINT64_C(1) << 44;
    const uint64_t unused_bits = UINT64_C(0x0000FFFFFFFF0000);
    for (uint32_t offset = 0; offset + sizeof(uint64_t) <= object.length; offset += 8) {
        uint64_t map_type = 0;
        memcpy(&map_type, object.data + offset, sizeof map_type);
        if ((map_type & unused_bits) == strided && map_type & 3)
            return true;
    }
    return false;
}

/* Takes the text up to the next comma or space. */
static String take_value(String *text) {
    String value = {text->data, (uint32_t)strcspn(text->data, ", \n")};
    *text = (String){text->data + value.length, text->length - value.length};
    return value;
}

String describe_strided_sections(Arena *arena, String ir) {
    Text edited = {.escape = arena->escape};
    StringMap tables = {0}; /* the length of each, in this function */
    for (String rest = {terminated(arena, ir), ir.length}; rest.length;) {
        String line = take_line(&rest);
        String next = line;
        if (string_starts_with(line, STRING("define ")))
            tables = (StringMap){0};
        bool is_store = string_consume(&next, "  store ptr ");
        String value = is_store || string_consume(&next, "  ") ? take_value(&next) : STRING("");
        if (string_consume(&next, " = alloca [") && find_text(next, TABLE_TYPE))
            *string_map_slot(arena, &tables, value) = (uint32_t)strtoul(next.data, NULL, 10);
        uint32_t length = is_store ? string_map_get(&tables, value) : 0;
        if (length && string_consume(&next, ", ptr ")) {
            String place = take_value(&next);
            text_format(&edited, "  call void @__llptx_omp_describe(ptr %.*s, ptr %.*s, i64 %u)\n",
                        STRING_ARGUMENTS(place), STRING_ARGUMENTS(value), length);
        } else {
            text_string(&edited, line);
        }
    }
    text_put(&edited, "declare void @__llptx_omp_describe(ptr, ptr, i64)\n");
    return finish_text(arena, &edited);
}
