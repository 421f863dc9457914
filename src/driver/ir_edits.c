/* On the host, llptx_cuda.h declares a __managed__ variable thread_local. clang then never takes
 * its address for a constant, and reaches it only through llvm.threadlocal.address. Here the
 * variable becomes a pair: the address that the runtime gives it, and the handle of its module. */
#include "driver/ir_edits.h"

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
    "  %is_given = icmp ne ptr %given, null\n"
    "  br i1 %is_given, label %ready, label %fail\n"
    "ready:\n"
    "  ret ptr %given\n"
    "fail:\n"
    "  call void (i32, ptr, ...) @errx(i32 1, ptr @llptx.failure)\n"
    "  unreachable\n"
    "}\n"
    "@llptx.failure = private constant [61 x i8]\n"
    "  c\"a __managed__ variable is used, but CUDA has failed to start\\00\"\n";

/* What those call, with the parameters. */
static const char *const CALLED_FUNCTIONS[][3] = {
    {"void", "@__cudaRegisterManagedVar(", "ptr, ptr, ptr, ptr, i32, i64, i32, i32"},
    {"i8", "@__cudaInitModule(", "ptr"},
    {"void", "@errx(", "i32, ptr, ..."},
};

typedef struct Editor {
    Arena *arena;
    Text text;
    StringMap managed; /* the variables, by names with their @ */
} Editor;

/* The name that starts at an @. */
static String global_name(const char *mark) {
    size_t length = mark[1] == '"' ? strcspn(mark + 2, "\"") + 3 : strcspn(mark, " ,()\n");
    return (String){mark, (uint32_t)length};
}

static bool edit_variable(Editor *editor, const char *line) {
    const char *marker = line[0] == '@' ? strstr(line, " thread_local") : NULL;
    const char *section = marker ? strstr(marker, ", section \"" MANAGED_SECTION "\"") : NULL;
    if (!section)
        return false;
    String name = global_name(line);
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
    if (!global || !string_map_get(&editor->managed, global_name(global)))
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

/* A line that defines a variable, with that variable bound within its own shared library. */
static const char *protected_line(Arena *arena, const char *line) {
    Words passed = WORDS(" =", " weak_odr", " weak", " linkonce_odr", " dso_local");
    String rest = string_of(line + global_name(line).length);
    for (uint32_t i = 0; i < passed.count; i++)
        string_consume(&rest, passed.items[i]);
    if (starts_with_any(rest.data,
                        WORDS(" external ", " internal ", " private ", " hidden ", " protected ")))
        return line;
    return arena_format(arena, "%.*s protected%s", (int)(rest.data - line), line, rest.data);
}

/* The host's shadows of device variables, by names with their @. */
static StringMap registered_variables(Arena *arena, String ir) {
    StringMap names = {0};
    while (ir.length) {
        String line = take_line(&ir);
        const char *found = find_text(line, "@__cudaRegisterVar(");
        const char *global = found && line.data[0] == ' ' ? strchr(found + 1, '@') : NULL;
        if (global)
            *string_map_slot(arena, &names, global_name(global)) = true;
    }
    return names;
}

String edit_host_ir(Arena *arena, String ir, const char *id, bool keeps_variables) {
    StringMap kept = keeps_variables ? registered_variables(arena, ir) : (StringMap){0};
    Editor editor = {.arena = arena, .text = {.escape = arena->escape}};
    for (String rest = rename_module(arena, ir, id); rest.length;) {
        const char *line = terminated(arena, take_line(&rest));
        if (line[0] == '@' && string_map_get(&kept, global_name(line)))
            line = protected_line(arena, line);
        if (!edit_variable(&editor, line) &&
            !edit_call(&editor, line, "@llvm.threadlocal.address.p0(", "@llptx.address(") &&
            !edit_call(&editor, line, "@__cudaRegisterVar(", "@llptx.register("))
            text_put(&editor.text, line);
    }
    if (editor.managed.count)
        text_put(&editor.text, MANAGED_FUNCTIONS);
    for (size_t i = 0; i < COUNT_OF(CALLED_FUNCTIONS) && editor.managed.count; i++) {
        const char *const *function = CALLED_FUNCTIONS[i];
        if (!find_text(ir, function[1]))
            text_format(&editor.text, "declare %s %s%s)\n", function[0], function[1], function[2]);
    }
    return finish_text(arena, &editor.text);
}

/* Puts the line, with each global that `renamed` knows under the name that it gives. */
static void put_renamed(Text *text, const char *line, const StringMap *renamed, Words new_names) {
    for (const char *mark; (mark = strpbrk(line, "@\""));) {
        const char *closer = *mark == '"' ? strchr(mark + 1, '"') : NULL;
        String token = closer ? (String){mark, (uint32_t)(closer + 1 - mark)} : global_name(mark);
        uint32_t index = string_map_get(renamed, token);
        text_string(text, (String){line, (uint32_t)(mark - line)});
        text_string(text, index ? string_of(new_names.items[index - 1]) : token);
        line = mark + token.length;
    }
    text_put(text, line);
}

String edit_device_ir(Arena *arena, String ir) {
    StringMap renamed = {0};
    Words new_names = {0};
    for (String rest = ir; rest.length;) {
        String line = take_line(&rest);
        if (line.data[0] != '@')
            continue;
        String name = global_name(line.data);
        const char *postfix = find_text(name, "__static__");
        postfix = postfix ? postfix : find_text(name, "__intern__");
        if (!postfix)
            continue;
        add_word(arena, &new_names, terminated(arena, name));
        *string_map_slot(arena, &renamed, (String){name.data, (uint32_t)(postfix - name.data)}) =
            new_names.count;
    }
    Text text = {.escape = arena->escape};
    for (String rest = ir; rest.length && renamed.count;) {
        const char *line = terminated(arena, take_line(&rest));
        if (line[0] != '@' || !string_map_get(&renamed, global_name(line)))
            put_renamed(&text, line, &renamed, new_names);
    }
    return renamed.count ? finish_text(arena, &text) : ir;
}
