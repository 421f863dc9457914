/* Gives symbols names that PTX can spell, and that clash with nothing. */
#include "ptx/print.h"

typedef struct Namer {
    Printer *printer;
    Arena *arena;
    StringMap taken;     /* to how many later symbols wanted the same name, plus one */
    uint64_t input_hash; /* zero until it is needed */
} Namer;

static bool is_letter(char character) {
    return (character | 32) >= 'a' && (character | 32) <= 'z';
}

static bool is_name_character(char character) {
    return is_letter(character) || is_digit(character) || character == '_' || character == '$';
}

/* Whether ptxas refuses a name that is made of the right characters. */
static bool is_reserved(String name) {
    static const char *const reserved[] = {"_",         "$", "A7", "WARP_SZ", "function_name",
                                           "inlined_at"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (string_is(name, reserved[i]))
            return true;
    return is_digit(name.data[0]);
}

/* Dots become `_$_`, as in LLVM. Other strange bytes show their number, so that different exported
 * names stay different in separate compilations. */
static String spellable(Arena *arena, String name) {
    if (!name.length)
        return STRING("__unnamed");
    size_t strange = 0;
    for (uint32_t i = 0; i < name.length; i++)
        strange += !is_name_character(name.data[i]);
    if (!strange && !is_reserved(name))
        return name;
    char *start = arena_allocate(arena, name.length + 4 * strange + 3);
    char *end = start;
    if (is_reserved(name))
        end = (char *)memcpy(end, "_$_", 3) + 3;
    for (uint32_t i = 0; i < name.length; i++) {
        uint8_t byte = (uint8_t)name.data[i];
        if (is_name_character((char)byte)) {
            *end++ = (char)byte;
            continue;
        }
        *end++ = '_';
        *end++ = '$';
        for (int shift = 4; byte != '.' && shift >= 0; shift -= 4)
            *end++ = "0123456789ABCDEF"[byte >> shift & 15];
        *end++ = '_';
    }
    return (String){start, (uint32_t)(end - start)};
}

/* `name`, `$` and the number. */
static String with_suffix(Arena *arena, String name, uint64_t number) {
    uint32_t length = name.length + 2;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        length++;
    char *copy = memcpy(arena_allocate(arena, length), name.data, name.length);
    copy[name.length] = '$';
    for (uint32_t i = length - 1; i > name.length; i--, number /= 10)
        copy[i] = (char)('0' + number % 10);
    return (String){copy, length};
}

static uint64_t input_hash(Namer *namer) {
    const Diagnostics *diagnostics = namer->printer->program->diagnostics;
    if (namer->input_hash)
        return namer->input_hash;
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
    for (uint32_t i = 0; i < diagnostics->files.count; i++) {
        String contents = diagnostics->files.items[i].contents;
        for (uint32_t j = 0; j < contents.length; j++)
            hash = (hash ^ (uint8_t)contents.data[j]) * 0x100000001B3;
    }
    return namer->input_hash = hash;
}

static bool is_kernel(const Symbol *symbol) {
    return symbol->kind == SYMBOL_FUNCTION && symbol->function->is_kernel;
}

static void name_symbol(Namer *namer, SymbolId id) {
    Printer *printer = namer->printer;
    const Symbol *symbol = symbol_at(printer->program, id);
    bool is_internal = symbol->linkage == LINKAGE_INTERNAL;
    String name = spellable(namer->arena, symbol->name);
    printer->place = symbol->position;
    if (!is_internal && is_kernel(symbol) && symbol->name.length && name.data != symbol->name.data)
        FAIL(printer, "PTX cannot spell the kernel's name '%.*s', so nothing could launch it",
             STRING_ARGUMENTS(symbol->name));
    if (is_internal && printer->symbols[id].is_named_early)
        name = with_suffix(namer->arena, name, input_hash(namer));
    String wanted = name;
    uint32_t *slot;
    while (*(slot = string_map_slot(namer->arena, &namer->taken, name))) {
        if (!is_internal && symbol->name.length)
            FAIL(printer, "'%.*s' and another exported name are both spelled '%.*s' in PTX",
                 STRING_ARGUMENTS(symbol->name), STRING_ARGUMENTS(name));
        uint32_t number = (*string_map_slot(namer->arena, &namer->taken, wanted))++;
        name = with_suffix(namer->arena, wanted, number);
    }
    *slot = 1;
    printer->symbols[id].name = name;
}

static String without_final_digits(String name) {
    while (name.length && is_digit(name.data[name.length - 1]))
        name.length--;
    return name;
}

/* Whether a label, parameter or frame of ours could hide the name. */
static bool looks_like_ours(String name) {
    static const char *const stems[] = {"param", "retval", "func_retval", "__local_depot",
                                        "prototype_"};
    const String ending = STRING("_param_");
    String stem = without_final_digits(name);
    if (stem.length == name.length)
        return false;
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (string_is(stem, stems[i]))
            return true;
    return string_starts_with(stem, STRING("$L__")) ||
           (stem.length >= ending.length &&
            memcmp(stem.data + stem.length - ending.length, ending.data, ending.length) == 0);
}

/* The first number that no name ends in. */
static uint32_t choose_salt(const Namer *namer) {
    const Printer *printer = namer->printer;
    uint32_t count = printer->program->symbols.count;
    bool *is_ending = ALLOCATE(namer->arena, bool, count + 1);
    for (SymbolId id = 1; id < count; id++) {
        String name = printer->symbols[id].name;
        uint64_t number = 0;
        for (uint32_t i = without_final_digits(name).length; i < name.length && number < count; i++)
            number = number * 10 + (uint64_t)(name.data[i] - '0');
        if (number < count)
            is_ending[number] = true;
    }
    uint32_t salt = 1;
    while (is_ending[salt])
        salt++;
    return salt;
}

/* Who has the first claim to a name: the linker finds these symbols by it, the driver kernels. */
static unsigned rank_of(const Symbol *symbol) {
    if (symbol->linkage != LINKAGE_INTERNAL && symbol->name.length)
        return 0;
    return is_kernel(symbol) ? 1 : 2;
}

void assign_names(Printer *printer) {
    const Program *program = printer->program;
    Namer namer = {.printer = printer, .arena = program->arena};
    bool needs_salt = false;
    for (unsigned rank = 0; rank < 3; rank++) {
        for (SymbolId id = 1; id < program->symbols.count; id++) {
            const Symbol *symbol = symbol_at(program, id);
            if (symbol->is_used && rank_of(symbol) == rank) {
                name_symbol(&namer, id);
                needs_salt |= looks_like_ours(printer->symbols[id].name);
            }
        }
    }
    if (needs_salt)
        printer->salt = choose_salt(&namer);
}
