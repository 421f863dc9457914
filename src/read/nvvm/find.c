/* Finds the row for a declaration. */
#include "read/nvvm/table.h"

/* Longer prefixes come first, so that the general families are searched last. */
static const Family *const families[] = {
    &nvvm_special_registers, &nvvm_copies,       &nvvm_memory_barriers, &nvvm_warp_matrices,
    &nvvm_tensor_memory,     &nvvm_cuda_threads, &nvvm_arithmetic,      &nvvm_threads,
    &nvvm_conversions,       &nvvm_memory,       &nvvm_matrices,        &nvvm_textures,
};

typedef struct Search {
    const LlvmContext *llvm;
    LlvmType type; /* the declaration's; LLVM_NO_TYPE to go by the name alone */
    NvvmIntrinsic found;
    Formal formals[MOST_FORMALS];
} Search;

static void substitute(Phrase *phrase, const char *text, const String *captures) {
    phrase_cut(phrase, 0);
    for (const char *mark; (mark = strchr(text, '#')); text = mark + 2) {
        phrase_add(phrase, (String){text, (uint32_t)(mark - text)});
        phrase_add(phrase, captures[mark[1] - '1']);
    }
    phrase_add(phrase, string_of(text));
}

static bool signature_fits(Search *search) {
    NvvmIntrinsic *found = &search->found;
    Phrase signature;
    substitute(&signature, found->row->signature, found->captures);
    found->prototype = nvvm_parse_signature(signature.data, search->formals);
    return !search->type || nvvm_prototype_fits(&found->prototype, search->llvm, search->type);
}

/* Whether it is nothing but types, such as ".v2f16.p1i8". */
static bool is_overload_suffix(String suffix) {
    while (string_consume(&suffix, ".")) {
        string_consume(&suffix, "b");
        if (suffix.length < 2 || !strchr("fipv", suffix.data[0]) || !is_digit(suffix.data[1]))
            return false;
        /* A typed pointer may spell a struct's name, with dots of its own. */
        if (suffix.data[0] == 'p')
            return true;
        for (; suffix.length && suffix.data[0] != '.'; suffix.length--)
            suffix.data++;
    }
    return suffix.length == 0;
}

static bool ends_choice(char character) {
    return character == '|' || character == '}';
}

/* Records what a choice captures, and returns how many captures there then are. */
static uint32_t capture(Search *search, uint32_t count, String spelling) {
    const char *next = spelling.data + spelling.length;
    if (*next != '=')
        search->found.captures[count++] = spelling;
    while (!ends_choice(*next)) {
        const char *start = ++next;
        while (*next != ',' && !ends_choice(*next))
            next++;
        search->found.captures[count++] = (String){start, (uint32_t)(next - start)};
    }
    return count;
}

/* Recurses once for each group of the pattern. */
static bool match(Search *search, const char *pattern, String name, uint32_t captured) {
    for (; *pattern && *pattern != '{' && *pattern != '*'; pattern++, name.data++, name.length--) {
        if (!name.length || *name.data != *pattern)
            return false;
    }
    if (*pattern != '{')
        return (*pattern ? is_overload_suffix(name) : !name.length) && signature_fits(search);
    while (*pattern != '}') {
        String spelling = {++pattern, 0};
        while (*pattern != '=' && !ends_choice(*pattern) && spelling.length < name.length &&
               *pattern == name.data[spelling.length]) {
            pattern++;
            spelling.length++;
        }
        if (*pattern == '=' || ends_choice(*pattern)) {
            String rest = {name.data + spelling.length, name.length - spelling.length};
            if (match(search, strchr(pattern, '}') + 1, rest, capture(search, captured, spelling)))
                return true;
        }
        while (!ends_choice(*pattern))
            pattern++;
    }
    return false;
}

static bool search_table(Search *search, String whole_name) {
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        String name = whole_name;
        if (!string_consume(&name, families[i]->prefix) || !name.length)
            continue;
        const Row *end = families[i]->rows + families[i]->row_count;
        for (const Row *row = families[i]->rows; row < end; row++) {
            if (row->name[0] != name.data[0] && row->name[0] != '{')
                continue;
            search->found.row = row;
            if (match(search, row->name, name, 0))
                return true;
        }
    }
    return false;
}

static void add_all_operands(Phrase *ptx, const Prototype *prototype) {
    for (uint32_t i = 0; i < prototype->count; i++) {
        const Formal *formal = &prototype->formals[i];
        bool is_result = i < prototype->result_count;
        bool is_address = formal->type->form == FORM_POINTER || formal->type->form == FORM_HANDLE;
        const char *brackets = formal->is_list ? "{}" : is_address ? "[]" : NULL;
        phrase_add(ptx, i == 0 ? STRING(" ") : is_result ? STRING("|") : STRING(", "));
        if (brackets)
            phrase_add(ptx, (String){brackets, 1});
        phrase_add(ptx, STRING("$"));
        phrase_add_number(ptx, i);
        if (brackets)
            phrase_add(ptx, (String){brackets + 1, 1});
    }
}

static const char *complete_ptx(Arena *arena, const NvvmIntrinsic *intrinsic) {
    Phrase ptx;
    substitute(&ptx, intrinsic->row->ptx, intrinsic->captures);
    if (!strpbrk(ptx.data, " $"))
        add_all_operands(&ptx, &intrinsic->prototype);
    if (ptx.data[0] != '{')
        phrase_add(&ptx, STRING(";"));
    return arena_copy(arena, ptx.data, ptx.length + 1);
}

const NvvmIntrinsic *nvvm_find_intrinsic(Program *program, LlvmContext *llvm,
                                         const LlvmGlobal *declaration) {
    Search search = {.llvm = llvm, .type = declaration->type};
    NvvmIntrinsic *found = &search.found;
    if (!search_table(&search, declaration->name)) {
        search.type = LLVM_NO_TYPE;
        found->is_misdeclared = true;
        if (!search_table(&search, declaration->name))
            return NULL;
    }
    found->prototype.formals =
        arena_copy(program->arena, search.formals, found->prototype.count * sizeof(Formal));
    if (found->row->ptx)
        found->ptx = complete_ptx(program->arena, found);
    return arena_copy(program->arena, found, sizeof *found);
}
