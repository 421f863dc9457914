/* Source files, scopes and locations, from !dbg. */
#include "read/import/debug.h"

enum { NO_DEBUG, FULL_DEBUG }; /* two of a DICompileUnit's kinds; the others have lines alone */

/* In a map, a node whose chain is being followed, or that leads nowhere. */
#define NO_ID UINT32_MAX

DebugImporter *debug_importer(Importer *importer) {
    if (importer->debug)
        return importer->debug;
    Arena *arena = importer->arena;
    DebugInformation *information = &importer->program->debug;
    ARRAY_PUSH(arena, &information->locations, (Location){0});
    ARRAY_PUSH(arena, &information->scopes, (SourceScope){0});
    ARRAY_PUSH(arena, &information->variables, (SourceVariable){0});
    ARRAY_PUSH(arena, &information->homes, (Home){0});
    importer->debug = ALLOCATE(arena, DebugImporter, 1);
    *importer->debug = (DebugImporter){
        .importer = importer, .llvm = importer->llvm, .arena = arena, .information = information};
    return importer->debug;
}

bool wants_variables(const Importer *importer, LlvmMetadata unit) {
    return importer->options->debug == DEBUG_FULL &&
           llvm_field_number(importer->llvm, unit, LLVM_FIELD_EMISSION_KIND, 0) == FULL_DEBUG;
}

/* ---- Files ---- */

static bool is_absolute(String path) {
    return (path.length >= 1 && (path.data[0] == '/' || path.data[0] == '\\')) ||
           (path.length >= 2 && path.data[1] == ':');
}

static String path_of(DebugImporter *debug, LlvmMetadata file) {
    String name = llvm_field_string(debug->llvm, file, LLVM_FIELD_FILENAME);
    String directory = llvm_field_string(debug->llvm, file, LLVM_FIELD_DIRECTORY);
    if (!name.length || !directory.length || is_absolute(name))
        return name;
    if (directory.data[directory.length - 1] == '/')
        directory.length--;
    char *path = arena_allocate(debug->arena, (size_t)directory.length + 1 + name.length);
    memcpy(path, directory.data, directory.length);
    path[directory.length] = '/';
    memcpy(path + directory.length + 1, name.data, name.length);
    return (String){path, directory.length + 1 + name.length};
}

uint32_t source_file_of(DebugImporter *debug, LlvmMetadata node) {
    LlvmMetadata file = llvm_field_node(debug->llvm, node, LLVM_FIELD_FILE);
    if (!file)
        return 0;
    uint32_t *number = integer_map_slot(debug->arena, &debug->files, file);
    if (*number)
        return *number;
    String path = path_of(debug, file);
    if (!path.length)
        return 0;
    uint32_t *known = string_map_slot(debug->arena, &debug->paths, path);
    if (!*known) {
        ARRAY_PUSH(debug->arena, &debug->information->files, path);
        *known = debug->information->files.count;
    }
    *number = *known;
    return *number;
}

/* ---- Chains of scopes and of calls ---- */

/* Makes the id for a node, given that of the node that its link leads to, or zero. */
typedef uint32_t MakeId(DebugImporter *debug, LlvmMetadata node, uint32_t outer);

/* A node's id, made if need be after those of all the nodes that a field links it to. */
static uint32_t id_along_chain(DebugImporter *debug, IntegerMap *ids, LlvmMetadata node,
                               LlvmField link, MakeId *make) {
    IdArray chain = {0};
    uint32_t id = 0;
    while (node && !(id = integer_map_get(ids, node))) {
        *integer_map_slot(debug->arena, ids, node) = NO_ID;
        ARRAY_PUSH(debug->importer->scratch, &chain, node);
        bool is_end = llvm_node(debug->llvm, node).kind == LLVM_NODE_SUBPROGRAM;
        node = is_end ? 0 : llvm_field_node(debug->llvm, node, link);
    }
    if (id == NO_ID)
        id = 0;
    while (chain.count) {
        node = ARRAY_POP(&chain);
        id = make(debug, node, id);
        *integer_map_slot(debug->arena, ids, node) = id ? id : NO_ID;
    }
    return id;
}

static SourceScope function_scope(DebugImporter *debug, LlvmMetadata node) {
    LlvmContext *llvm = debug->llvm;
    SourceScope scope = {.function = debug->information->scopes.count,
                         .linkage_name = llvm_field_string(llvm, node, LLVM_FIELD_LINKAGE_NAME)};
    if (!scope.linkage_name.length)
        scope.linkage_name = llvm_field_string(llvm, node, LLVM_FIELD_NAME);
    LlvmMetadata unit = llvm_field_node(llvm, node, LLVM_FIELD_UNIT);
    if (wants_variables(debug->importer, unit)) {
        describe_unit(debug, unit);
        scope.model = model_function(debug, node);
        scope.container = definition_container(debug, node);
    }
    return scope;
}

static SourceScopeId make_scope(DebugImporter *debug, LlvmMetadata node, SourceScopeId parent) {
    DebugInformation *information = debug->information;
    const SourceScope *outer = source_scope_at(information, parent);
    LlvmNodeKind kind = llvm_node(debug->llvm, node).kind;
    SourceScope scope = {.parent = parent, .function = outer->function, .depth = outer->depth + 1};
    if (kind == LLVM_NODE_SUBPROGRAM)
        scope = function_scope(debug, node);
    else if (kind != LLVM_NODE_LEXICAL_BLOCK && kind != LLVM_NODE_LEXICAL_BLOCK_FILE)
        return 0;
    else if (kind != LLVM_NODE_LEXICAL_BLOCK || !parent || scope.depth > DEBUG_DEPTH_LIMIT)
        return parent;
    ARRAY_PUSH(debug->arena, &information->scopes, scope);
    if (scope.model)
        ARRAY_PUSH(debug->arena, &debug->subprograms, node);
    return information->scopes.count - 1;
}

SourceScopeId source_scope_of(DebugImporter *debug, LlvmMetadata node) {
    return id_along_chain(debug, &debug->scopes, node, LLVM_FIELD_SCOPE, make_scope);
}

/* All of a DILocation but its call. Its file is zero if it is of no use. */
static Location read_location(DebugImporter *debug, LlvmMetadata node) {
    LlvmContext *llvm = debug->llvm;
    LlvmMetadata scope = llvm_field_node(llvm, node, LLVM_FIELD_SCOPE);
    Location location = {
        .line = (uint32_t)llvm_field_number(llvm, node, LLVM_FIELD_LINE, 0) & INT32_MAX,
        .column = (uint16_t)llvm_field_number(llvm, node, LLVM_FIELD_COLUMN, 0),
        .scope = source_scope_of(debug, scope),
    };
    location.file = location.scope ? source_file_of(debug, scope) : 0;
    return location;
}

static LocationId make_call(DebugImporter *debug, LlvmMetadata node, LocationId outer) {
    Location call = read_location(debug, node);
    if (!call.file || location_at(debug->information, outer)->depth + 2 >= DEBUG_DEPTH_LIMIT)
        return outer;
    call.inlined_at = outer;
    return add_location(debug->arena, debug->information, call);
}

LocationId inlined_at_of(DebugImporter *debug, LlvmMetadata location) {
    LlvmMetadata call = llvm_field_node(debug->llvm, location, LLVM_FIELD_INLINED_AT);
    return id_along_chain(debug, &debug->calls, call, LLVM_FIELD_INLINED_AT, make_call);
}

/* ---- Bodies ---- */

static void set_place(Importer *importer, Location location) {
    location.position = importer->position;
    importer->builder->place =
        PLACE_IS_LOCATION | add_location(importer->arena, &importer->program->debug, location);
}

void start_debug_frame(Importer *importer) {
    Frame *frame = &importer->frame;
    LlvmContext *llvm = importer->llvm;
    LlvmMetadata subprogram = frame->body->function->debug_information;
    LlvmMetadata unit = llvm_field_node(llvm, subprogram, LLVM_FIELD_UNIT);
    if (llvm_node(llvm, subprogram).kind != LLVM_NODE_SUBPROGRAM ||
        (unit && llvm_field_number(llvm, unit, LLVM_FIELD_EMISSION_KIND, NO_DEBUG) == NO_DEBUG))
        return;
    DebugImporter *debug = debug_importer(importer);
    Location start = {
        .file = source_file_of(debug, subprogram),
        .line = (uint32_t)llvm_field_number(llvm, subprogram, LLVM_FIELD_LINE, 0) & INT32_MAX,
        .scope = source_scope_of(debug, subprogram),
    };
    if (!start.file)
        return;
    start.line = max_u32(start.line, 1);
    frame->debug = ALLOCATE(importer->scratch, DebugFrame, 1);
    *frame->debug = (DebugFrame){
        .has_variables = wants_variables(importer, unit), .location = start, .block = 1};
    set_place(importer, start);
    importer->builder->function->start = location_of_place(importer->builder->place);
    /* A debug record may name a value that has not been imported. */
    if (frame->debug->has_variables)
        memset(frame->values, 0, frame->body->instructions.count * sizeof *frame->values);
}

static bool is_debug_record(const LlvmInstruction *instruction) {
    return instruction->opcode == LLVM_OP_DEBUG_DECLARE ||
           instruction->opcode == LLVM_OP_DEBUG_VALUE;
}

/* Moves on to an instruction's location, if it has one with a line. */
static bool follow_location(Importer *importer, uint32_t index) {
    DebugFrame *frame = importer->frame.debug;
    const LlvmBody *body = importer->frame.body;
    LlvmMetadata node = llvm_location(body, index);
    if (!node || is_debug_record(&body->instructions.items[index]))
        return false;
    if (node == frame->node)
        return true;
    Location location = read_location(importer->debug, node);
    if (!location.file || !location.line)
        return false;
    location.inlined_at = inlined_at_of(importer->debug, node);
    frame->location = location;
    frame->node = node;
    return true;
}

/* What has no line goes with the instruction before it or, at the start of a block, after it. But a
 * breakpoint on a block's first line is to find its variables set, so then that start has none. */
static void enter_block(Importer *importer, uint32_t index) {
    DebugFrame *frame = importer->frame.debug;
    uint32_t end = importer->frame.body->blocks.items[importer->frame.block].end;
    frame->block = importer->frame.block + 1;
    frame->node = 0;
    while (index < end && !follow_location(importer, index))
        index++;
    if (index == end || frame->has_variables) {
        frame->location.line = 0;
        frame->node = 0;
    }
}

void build_debug_template(Importer *importer, String text, Value operand) {
    Template template = {
        .text = text, .name = STRING("debug information"), .effects = EFFECT_VOLATILE};
    build_assembly(importer->builder, program_intern_template(importer->program, &template),
                   (ValueList){&operand, operand != 0}, NULL, 0);
}

/* A breakpoint needs an instruction, and even without optimization jumps and arithmetic may leave
 * none behind. A branch to the next instruction is one that ptxas keeps. No symbol can have
 * the name of its label. */
static void anchor_line(Importer *importer, LlvmOpcode first) {
    if (first != LLVM_OP_LOAD && first != LLVM_OP_STORE && first != LLVM_OP_RET)
        build_debug_template(importer, STRING("{ bra.uni %L__line; %L__line: }"), 0);
}

void locate_instruction(Importer *importer, uint32_t index) {
    DebugFrame *frame = importer->frame.debug;
    const LlvmInstruction *instruction = &importer->frame.body->instructions.items[index];
    if (frame->block != importer->frame.block + 1)
        enter_block(importer, index);
    uint32_t last_line = frame->location.line;
    follow_location(importer, index);
    set_place(importer, frame->location);
    if (!frame->has_variables)
        return;
    if (is_debug_record(instruction))
        import_debug_record(importer, index);
    else if (frame->location.line != last_line && !importer->options->level)
        anchor_line(importer, instruction->opcode);
}
