/* On the host, llptx_cuda.h declares a __managed__ variable thread_local. clang then never takes
 * its address for a constant, and reaches it only through llvm.threadlocal.address. Here the
 * variable becomes a pair: the address that the runtime gives it, and the handle of its module. */
#include "driver/host_ir.h"

#include "support/map.h"
#include "toolkit/words.h"

static const char MANAGED_FUNCTIONS[] =
    "define internal void @llptx.register(ptr %module, ptr %pair, ptr %address, ptr %name,\n"
    "                                     i32 %extern, i64 %size, i32 %constant, i32 %global) {\n"
    "  %handle = getelementptr ptr, ptr %pair, i64 1\n"
    "  store ptr %module, ptr %handle\n"
    "  call void @__cudaRegisterManagedVar(ptr %module, ptr %pair, ptr %address, ptr %name,\n"
    "                                      i32 %extern, i64 %size, i32 %constant, i32 %global)\n"
    "  ret void\n"
    "}\n"
    "define internal ptr @llptx.address(ptr %pair) nounwind {\n"
    "  %known = load atomic ptr, ptr %pair acquire, align 8\n"
    "  %is_known = icmp ne ptr %known, null\n"
    "  br i1 %is_known, label %done, label %ask\n"
    "done:\n"
    "  ret ptr %known\n"
    "ask:\n"
    "  %handle = getelementptr ptr, ptr %pair, i64 1\n"
    "  %module = load ptr, ptr %handle\n"
    "  call i8 @__cudaInitModule(ptr %module)\n"
    "  %given = load atomic ptr, ptr %pair acquire, align 8\n"
    "  ret ptr %given\n"
    "}\n"
    "declare i8 @__cudaInitModule(ptr)\n";

typedef struct Editor {
    Arena *arena;
    Text text;
    StringMap managed; /* the variables, by names with their @ */
} Editor;

static bool is_managed(const Editor *editor, const char *name) {
    size_t length = name[1] == '"' ? strcspn(name + 2, "\"") + 3 : strcspn(name, " ,)");
    return string_map_get(&editor->managed, (String){name, (uint32_t)length});
}

static bool edit_variable(Editor *editor, const char *line) {
    const char *marker = line[0] == '@' ? strstr(line, " thread_local") : NULL;
    const char *section = marker ? strstr(marker, ", section \"" MANAGED_SECTION "\"") : NULL;
    if (!section)
        return false;
    String name = {line, (uint32_t)(strstr(line, " = ") - line)};
    *string_map_slot(editor->arena, &editor->managed, name) = true;
    bool is_defined = !starts_with(line + name.length, " = external");
    const char *comdat = strstr(section, ", comdat");
    text_format(&editor->text, "%.*s global [2 x ptr] %s%.*s, align 8\n", (int)(marker - line),
                line, is_defined ? "zeroinitializer" : "",
                comdat ? (int)strcspn(comdat + 1, ",") + 1 : 0, comdat ? comdat : "");
    return true;
}

/* If the line calls `old_name`, and the first global among its arguments is managed, calls
 * `new_name` in its place. The attributes of the arguments go, since they speak of the variable. */
static bool edit_call(Editor *editor, const char *line, const char *old_name,
                      const char *new_name) {
    const char *call = strstr(line, old_name);
    const char *arguments = call ? call + strlen(old_name) : NULL;
    const char *global = arguments ? strchr(arguments, '@') : NULL;
    if (!global || !is_managed(editor, global))
        return false;
    bool is_first = !memchr(arguments, ',', (size_t)(global - arguments));
    text_format(&editor->text, "%.*s%s%s%s", (int)(call - line), line, new_name,
                is_first ? "ptr " : "", is_first ? global : arguments);
    return true;
}

static String rename_module(Arena *arena, String ir, const char *id) {
    static const char wrapper[] = "\n@__fatbinwrap";
    const char *old_name = find_text(ir, wrapper);
    if (!old_name)
        return ir;
    old_name += strlen(wrapper);
    old_name = arena_format(arena, "%.*s", (int)strcspn(old_name, " "), old_name);
    const char *new_name = arena_format(arena, "__nv_%.16s", id);
    const char *old_array = arena_format(arena, "[%zu x i8] c\"%s", strlen(old_name) + 1, old_name);
    const char *new_array = arena_format(arena, "[%zu x i8] c\"%s", strlen(new_name) + 1, new_name);
    return replace_text(arena, replace_text(arena, ir, old_array, new_array), old_name, new_name);
}

String edit_host_ir(Arena *arena, String ir, const char *id) {
    Editor editor = {.arena = arena, .text = {.escape = arena->escape}};
    for (String rest = rename_module(arena, ir, id); rest.length;) {
        const char *line = terminated(arena, take_line(&rest));
        if (!edit_variable(&editor, line) &&
            !edit_call(&editor, line, "@llvm.threadlocal.address.p0(", "@llptx.address(") &&
            !edit_call(&editor, line, "@__cudaRegisterVar(", "@llptx.register("))
            text_put(&editor.text, line);
    }
    if (editor.managed.count) {
        text_put(&editor.text, MANAGED_FUNCTIONS);
        if (!find_text(ir, "declare void @__cudaRegisterManagedVar("))
            text_put(&editor.text, "declare void @__cudaRegisterManagedVar(...)\n");
    }
    return finish_text(arena, &editor.text);
}
