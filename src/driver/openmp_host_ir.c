/* In two cases clang's host code withholds something from the runtime, and its IR is edited as
 * text.
 *
 * For an array section that is not contiguous, it gives a table of dimensions in place of the first
 * element's address. The table cannot say where that element is, and its length may be missing too.
 *
 * For a region with `nowait`, it gives the address of a firstprivate array, structure or lambda,
 * which may have changed or gone by the time that the task runs. */
#include "driver/openmp.h"

#include <stdlib.h>

#define TABLE_TYPE " x %struct.descriptor_dim"
#define TASK_ALLOCATOR "__kmpc_omp_target_task_alloc"

/* Whether any word of the object could be a map type with those bits. */
static bool has_map_type(String object, uint64_t mask, uint64_t bits) {
    for (uint32_t offset = 0; offset + sizeof(uint64_t) <= object.length; offset += 8) {
        uint64_t map_type = 0;
        memcpy(&map_type, object.data + offset, sizeof map_type);
        if ((map_type & mask) == bits)
            return true;
    }
    return false;
}

bool may_need_mending(String object) {
    enum { TO = 0x1, FROM = 0x2, FIRSTPRIVATE_ARGUMENT = 0xA1, IMPLICIT = 0x200 };
    const uint64_t strided = UINT64_C(1) << 44;
    const uint64_t middle_bits = UINT64_C(0x0000FFFFFFFF0000);
    return has_map_type(object, middle_bits | TO, strided | TO) ||
           has_map_type(object, middle_bits | FROM, strided | FROM) ||
           (find_text(object, TASK_ALLOCATOR) &&
            has_map_type(object, ~(uint64_t)IMPLICIT, FIRSTPRIVATE_ARGUMENT));
}

/* Takes the text up to the next comma, space or parenthesis. */
static String take_value(String *text) {
    String value = {text->data, (uint32_t)strcspn(text->data, ", ()\n")};
    *text = (String){text->data + value.length, text->length - value.length};
    return value;
}

/* The first name in a line that starts with `prefix`, or an empty one. */
static String find_name(String line, const char *prefix) {
    const char *start = find_text(line, prefix);
    if (!start)
        return STRING("");
    return take_value(&(String){start, line.length - (uint32_t)(start - line.data)});
}

/* The entries of the tasks that launch a region. Each calls a body that is defined before it. */
static StringMap find_launching_tasks(Arena *arena, String rest) {
    StringMap functions = {0};
    String function = STRING("");
    while (rest.length) {
        String line = take_line(&rest);
        if (string_starts_with(line, STRING("define ")))
            function = find_name(line, "@");
        else if (string_starts_with(function, STRING("@.omp_outlined."))
                     ? find_text(line, "call i32 @__tgt_target_kernel(") != NULL
                     : string_starts_with(function, STRING("@.omp_task_entry.")) &&
                           string_map_get(&functions, find_name(line, "@.omp_outlined.")))
            *string_map_slot(arena, &functions, function) = 1;
    }
    return functions;
}

typedef struct Editor {
    Arena *arena;
    Text text;
    StringMap launching_tasks;
    StringMap tables; /* the length of each, in this function */
    String task;      /* one that will launch a region, and has yet to be submitted */
} Editor;

/* Returns whether it has replaced the line. */
static bool describe_section(Editor *editor, String next) {
    if (string_starts_with(next, STRING("define ")))
        editor->tables = (StringMap){0};
    bool is_store = string_consume(&next, "  store ptr ");
    String value = is_store || string_consume(&next, "  ") ? take_value(&next) : STRING("");
    if (string_consume(&next, " = alloca [") && find_text(next, TABLE_TYPE))
        *string_map_slot(editor->arena, &editor->tables, value) =
            (uint32_t)strtoul(next.data, NULL, 10);
    uint32_t length = is_store ? string_map_get(&editor->tables, value) : 0;
    if (!length || !string_consume(&next, ", ptr "))
        return false;
    String place = take_value(&next);
    text_format(&editor->text, "  call void @__llptx_omp_describe(ptr %.*s, ptr %.*s, i64 %u)\n",
                STRING_ARGUMENTS(place), STRING_ARGUMENTS(value), length);
    return true;
}

static void take_snapshots(Editor *editor, String line) {
    if (find_text(line, "call ptr @" TASK_ALLOCATOR "(") &&
        string_map_get(&editor->launching_tasks, find_name(line, "@.omp_task_entry."))) {
        editor->task = find_name(line, "%");
    } else if (editor->task.length && find_text(line, "call i32 @__kmpc_omp_task")) {
        text_format(&editor->text, "  call void @__llptx_omp_take_snapshots(ptr %.*s)\n",
                    STRING_ARGUMENTS(editor->task));
        editor->task = STRING("");
    }
}

String mend_host_ir(Arena *arena, String ir) {
    String rest = {terminated(arena, ir), ir.length};
    Editor editor = {.arena = arena,
                     .text.escape = arena->escape,
                     .launching_tasks = find_launching_tasks(arena, rest)};
    while (rest.length) {
        String line = take_line(&rest);
        take_snapshots(&editor, line);
        if (!describe_section(&editor, line))
            text_string(&editor.text, line);
    }
    text_put(&editor.text, "declare void @__llptx_omp_describe(ptr, ptr, i64)\n"
                           "declare void @__llptx_omp_take_snapshots(ptr)\n");
    return finish_text(arena, &editor.text);
}
