#include "driver/object.h"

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

String fill_section(Arena *arena, String object, const char *name, String contents) {
    size_t start = align_up(object.length, 8);
    char *bytes = ALLOCATE(arena, char, start + contents.length);
    memcpy(bytes, object.data, object.length);
    Elf64_Shdr *section = find_section(sections_of((String){bytes, object.length}), name);
    if (!section)
        die(EXIT_FAULT, "the options leave the object with no section %s", name);
    if (contents.length) {
        memcpy(bytes + start, contents.data, contents.length);
        section->sh_offset = start;
        section->sh_size = contents.length;
    }
    section->sh_type = SHT_PROGBITS;
    section->sh_flags &= ~(Elf64_Xword)SHF_EXCLUDE;
    return (String){bytes, (uint32_t)(start + contents.length)};
}

String finish_object(Arena *arena, String object, String fatbin) {
    const char *name = has_section(object, ".nv_fatbin") ? ".nv_fatbin" : "__nv_relfatbin";
    if (!has_section(object, name))
        return object; /* it has no kernels and no variables */
    object = fill_section(arena, object, name, fatbin);
    register_first((char *)object.data, sections_of(object));
    return object;
}
