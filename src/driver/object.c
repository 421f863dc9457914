#include "driver/object.h"

#include "driver/cache.h"
#include "driver/messages.h"

#include <elf.h>

typedef struct Sections {
    Elf64_Shdr *items;
    size_t count;
    const char *names;
} Sections;

static Sections sections_of(String object) {
    const Elf64_Ehdr *header = (const void *)object.data;
    if (object.length < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64)
        die(EXIT_FAULT, "the options make clang write something other than a 64-bit ELF object");
    Elf64_Shdr *items = (void *)(object.data + header->e_shoff);
    /* Numbers too large for the header are in the first section's. */
    size_t names = header->e_shstrndx == SHN_XINDEX ? items[0].sh_link : header->e_shstrndx;
    return (Sections){items, header->e_shnum ? header->e_shnum : items[0].sh_size,
                      object.data + items[names].sh_offset};
}

static Elf64_Shdr *find_section(Sections sections, const char *name) {
    for (size_t i = 0; i < sections.count; i++)
        if (strcmp(sections.names + sections.items[i].sh_name, name) == 0)
            return &sections.items[i];
    return NULL;
}

bool has_section(String object, const char *name) {
    return find_section(sections_of(object), name);
}

/* clang lists the registration last. The constructors of templates' variables, which C++ does not
 * order, are in sections of their own. */
static void register_first(char *bytes, Sections sections) {
    for (size_t i = 0; i < sections.count; i++) {
        const Elf64_Shdr *section = &sections.items[i];
        if (strcmp(sections.names + section->sh_name, ".rela.init_array") != 0 ||
            (section->sh_flags & SHF_GROUP))
            continue;
        Elf64_Rela *entries = (void *)(bytes + section->sh_offset);
        for (size_t j = section->sh_size / sizeof *entries; j-- > 1;) {
            Elf64_Rela earlier = entries[j - 1];
            entries[j - 1] = (Elf64_Rela){earlier.r_offset, entries[j].r_info, entries[j].r_addend};
            entries[j] = (Elf64_Rela){entries[j].r_offset, earlier.r_info, earlier.r_addend};
        }
    }
}

String section_contents(String object, const char *name) {
    const Elf64_Shdr *section = find_section(sections_of(object), name);
    return section ? (String){object.data + section->sh_offset, (uint32_t)section->sh_size}
                   : (String){0};
}

/* A copy in which a section keeps its first `kept` bytes, and then has `contents`. */
static String extend_section(Arena *arena, String object, size_t index, size_t kept,
                             String contents) {
    size_t start = align_up(object.length, 8);
    size_t size = kept + contents.length;
    char *bytes = ALLOCATE(arena, char, start + size);
    memcpy(bytes, object.data, object.length);
    Elf64_Shdr *section = &sections_of((String){bytes, object.length}).items[index];
    if (contents.length) {
        memcpy(bytes + start, object.data + section->sh_offset, kept);
        memcpy(bytes + start + kept, contents.data, contents.length);
        section->sh_offset = start;
        section->sh_size = size;
    }
    return (String){bytes, (uint32_t)(start + size)};
}

String fill_section(Arena *arena, String object, const char *name, String contents) {
    Sections sections = sections_of(object);
    Elf64_Shdr *section = find_section(sections, name);
    if (!section)
        die(EXIT_FAULT, "the options leave the object with no section %s", name);
    size_t index = (size_t)(section - sections.items);
    object = extend_section(arena, object, index, 0, contents);
    section = &sections_of(object).items[index];
    section->sh_type = SHT_PROGBITS;
    section->sh_flags &= ~(Elf64_Xword)SHF_EXCLUDE;
    return object;
}

String finish_object(Arena *arena, String object, String fatbin) {
    const char *name = has_section(object, ".nv_fatbin") ? ".nv_fatbin" : "__nv_relfatbin";
    if (!has_section(object, name))
        return object; /* it has no kernels and no variables */
    object = fill_section(arena, object, name, fatbin);
    register_first((char *)object.data, sections_of(object));
    return object;
}

/* What is to follow an object's symbols, their names and their long section numbers. */
typedef struct NewSymbols {
    Text symbols;
    Text names;
    Text numbers;
} NewSymbols;

static String append_to(Arena *arena, String object, const char *name, Text *text) {
    String contents = finish_text(arena, text);
    if (!contents.length)
        return object;
    Sections sections = sections_of(object);
    const Elf64_Shdr *section = find_section(sections, name);
    return extend_section(arena, object, (size_t)(section - sections.items), section->sh_size,
                          contents);
}

/* The linker keeps one group of sections for each name. So an instance gets a name of its own,
 * which the object's relocations follow, and a new symbol bears the old one. */
String confine_stubs(Arena *arena, String object, StubRules rules) {
    object.data = arena_copy(arena, object.data, object.length);
    String table = section_contents(object, ".symtab");
    String names = section_contents(object, ".strtab");
    String numbers = section_contents(object, ".symtab_shndx");
    Text empty = {.escape = arena->escape};
    NewSymbols added = {empty, empty, empty};
    const char *hash = NULL;
    for (size_t i = 0; i < table.length / sizeof(Elf64_Sym); i++) {
        Elf64_Sym *symbol = (Elf64_Sym *)table.data + i;
        const char *name = names.data + symbol->st_name;
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
            ELF64_ST_BIND(symbol->st_info) == STB_LOCAL || !strstr(name, "__device_stub__"))
            continue;
        if (rules.keeps_kernels && ELF64_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT)
            symbol->st_other |= STV_PROTECTED;
        if (!rules.keeps_templates || ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
            continue;
        hash = hash ? hash : hash_bytes(arena, object);
        text_string(&added.symbols, (String){(const char *)symbol, sizeof *symbol});
        if (numbers.length)
            text_string(&added.numbers,
                        (String){numbers.data + i * sizeof(Elf64_Word), sizeof(Elf64_Word)});
        symbol->st_name = (Elf64_Word)(names.length + added.names.length);
        symbol->st_other = STV_HIDDEN;
        text_format(&added.names, "%s.own%.16s", name, hash);
        text_char(&added.names, '\0');
    }
    object = append_to(arena, object, ".symtab", &added.symbols);
    object = append_to(arena, object, ".strtab", &added.names);
    return append_to(arena, object, ".symtab_shndx", &added.numbers);
}
