/* Prints the line table, as .loc and .file directives, and then has the DWARF printed. */
#include "ptx/debug.h"

/* With DWARF, entries say what was inlined where. */
void start_debug_printer(Printer *printer) {
    Program *program = printer->program;
    const DebugInformation *information = &program->debug;
    if (!information->locations.count)
        return;
    printer->debug = ALLOCATE(program->arena, DebugPrinter, 1);
    *printer->debug = (DebugPrinter){
        .information = information,
        .names_inlined_calls =
            !information->unit && target_has(printer->target, FEATURE_INLINED_AT),
        .name_numbers = ALLOCATE(program->arena, uint32_t, information->scopes.count),
        .abstracts = ALLOCATE(program->arena, DebugEntry *, information->scopes.count),
    };
}

/* ---- Lines ---- */

static uint32_t name_number(Printer *printer, SourceScopeId scope) {
    DebugPrinter *debug = printer->debug;
    SourceScopeId function = source_scope_at(debug->information, scope)->function;
    if (!debug->name_numbers[function]) {
        require_feature(printer, FEATURE_INLINED_AT);
        ARRAY_PUSH(printer->program->arena, &debug->named_functions, function);
        debug->name_numbers[function] = debug->named_functions.count;
    }
    return debug->name_numbers[function] - 1;
}

static void print_directive(Printer *printer, const Location *location) {
    put(printer, "\t.loc #u #u #u", location->file, location->line, location->column);
    if (location->inlined_at && printer->debug->names_inlined_calls) {
        const Location *call = location_at(printer->debug->information, location->inlined_at);
        put(printer, ", function_name $L__info_string#u#$, inlined_at #u #u #u",
            name_number(printer, location->scope), call->file, call->line, call->column);
    }
    text_char(printer->text, '\n');
}

/* ptxas takes `inlined_at` to mean the latest .loc with that line and column. So the calls that
 * lead to `call` need a .loc each, outermost first, unless they lead to `open` too. The recursion
 * is no deeper than DEBUG_DEPTH_LIMIT. */
static void print_calls(Printer *printer, LocationId call, LocationId open) {
    const DebugInformation *information = printer->debug->information;
    if (!call)
        return;
    const Location *location = location_at(information, call);
    while (open && location_at(information, open)->depth > location->depth)
        open = location_at(information, open)->inlined_at;
    if (open == call)
        return;
    print_calls(printer, location->inlined_at, open);
    print_directive(printer, location);
}

static void print_line(Printer *printer, LocationId id) {
    DebugPrinter *debug = printer->debug;
    const Location *location = location_at(debug->information, id);
    const Location *last = location_at(debug->information, debug->last);
    if (location->file == last->file && location->line == last->line &&
        location->column == last->column && location->inlined_at == last->inlined_at)
        return;
    if (debug->names_inlined_calls)
        print_calls(printer, location->inlined_at, last->inlined_at);
    print_directive(printer, location);
    debug->last = id;
}

void print_source_location(Printer *printer, const Instruction *instruction) {
    DebugPrinter *debug = printer->debug;
    LocationId id = location_of_place(instruction->place);
    const Location *location = location_at(debug->information, id);
    if (location->home) {
        record_marker(printer, location, instruction);
    } else if (location->line) {
        /* ptxas loses the address of a label that line zero follows, so that is never printed. */
        enter_scope_of(printer, location);
        print_line(printer, id);
    }
}

void start_function_lines(Printer *printer, const Function *function) {
    DebugPrinter *debug = printer->debug;
    if (!debug)
        return;
    debug->last = 0;
    debug->function = (FunctionScopes){0};
    if (!function->start)
        return;
    print_line(printer, function->start);
    start_scopes(printer, location_at(debug->information, function->start));
}

void finish_function_lines(Printer *printer) {
    if (printer->debug)
        finish_scopes(printer);
}

/* ---- The end of the module ---- */

/* ptxas takes only ASCII, and ends a string at any quote, even after a backslash. */
static void print_escaped(Text *text, String string) {
    for (uint32_t i = 0; i < string.length; i++) {
        uint8_t byte = (uint8_t)string.data[i];
        if (byte == '\\') {
            text_put(text, "\\\\");
        } else if (byte >= ' ' && byte <= '~' && byte != '"') {
            text_char(text, (char)byte);
        } else {
            text_char(text, '\\');
            for (int shift = 6; shift >= 0; shift -= 3)
                text_char(text, (char)('0' + (byte >> shift & 7)));
        }
    }
}

static void print_function_names(Printer *printer) {
    const DebugPrinter *debug = printer->debug;
    text_put(printer->text, "\n.section .debug_str\n{\n");
    for (uint32_t i = 0; i < debug->named_functions.count; i++) {
        put(printer, "$L__info_string#u#$:\n", i);
        SourceScopeId function = debug->named_functions.items[i];
        print_debug_string(printer, source_scope_at(debug->information, function)->linkage_name);
    }
    text_put(printer->text, "}\n");
}

void print_debug_sections(Printer *printer) {
    if (!printer->debug)
        return;
    const DebugInformation *information = printer->debug->information;
    for (uint32_t i = 0; i < information->files.count; i++) {
        put(printer, "#s.file #u \"", i ? "" : "\n", i + 1);
        print_escaped(printer->text, information->files.items[i]);
        text_put(printer->text, "\"\n");
    }
    if (printer->debug->named_functions.count)
        print_function_names(printer);
    if (information->unit) {
        describe_global_variables(printer);
        print_dwarf(printer);
    }
}
