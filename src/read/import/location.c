/* Source locations, from !dbg. */
#include "read/import/importer.h"
#include "read/metadata.h"

static bool is_absolute(String path) {
    return (path.length >= 1 && (path.data[0] == '/' || path.data[0] == '\\')) ||
           (path.length >= 2 && path.data[1] == ':');
}

static String path_of(Importer *importer, LlvmMetadata file) {
    String name = llvm_field_string(importer->llvm, file, LLVM_FIELD_FILENAME);
    String directory = llvm_field_string(importer->llvm, file, LLVM_FIELD_DIRECTORY);
    if (!name.length || !directory.length || is_absolute(name))
        return name;
    if (directory.data[directory.length - 1] == '/')
        directory.length--;
    char *path = arena_allocate(importer->arena, (size_t)directory.length + 1 + name.length);
    memcpy(path, directory.data, directory.length);
    path[directory.length] = '/';
    memcpy(path + directory.length + 1, name.data, name.length);
    return (String){path, directory.length + 1 + name.length};
}

/* One more than the index of a scope's file among the program's; zero if it names none. */
static uint32_t file_number(Importer *importer, LlvmMetadata scope) {
    LlvmMetadata file = llvm_field_node(importer->llvm, scope, LLVM_FIELD_FILE);
    if (!file)
        return 0;
    uint32_t *number = integer_map_slot(importer->arena, &importer->file_numbers, file);
    if (*number)
        return *number;
    String path = path_of(importer, file);
    if (!path.length)
        return 0;
    uint32_t *known = string_map_slot(importer->arena, &importer->path_numbers, path);
    if (!*known) {
        ARRAY_PUSH(importer->arena, &importer->program->source_files, path);
        *known = importer->program->source_files.count;
    }
    *number = *known;
    return *number;
}

Place debug_place(Importer *importer, uint32_t index) {
    Frame *frame = &importer->frame;
    LlvmContext *llvm = importer->llvm;
    const LlvmInstruction *instruction = &frame->body->instructions.items[index];
    LlvmMetadata node = llvm_location(frame->body, index);
    if (!node)
        return instruction->position;

    Location location = {.position = instruction->position};
    if (node == frame->location) {
        location = frame->last_location;
        location.position = instruction->position;
    } else {
        uint32_t file = file_number(importer, llvm_field_node(llvm, node, LLVM_FIELD_SCOPE));
        if (!file)
            return instruction->position;
        location.file = file - 1;
        location.line = (uint32_t)llvm_field_number(llvm, node, LLVM_FIELD_LINE, 0);
        location.column = (uint32_t)llvm_field_number(llvm, node, LLVM_FIELD_COLUMN, 0);
        frame->location = node;
        frame->last_location = location;
    }
    ARRAY_PUSH(importer->arena, &importer->program->locations, location);
    return PLACE_IS_LOCATION | (importer->program->locations.count - 1);
}
