/* Prints the line table, as .loc and .file directives. */
#include "ptx/print.h"

void print_location(Printer *printer, Place place) {
    if (place)
        printer->place = place;
    if (!(place & PLACE_IS_LOCATION) || printer->program->options->debug == DEBUG_NONE)
        return;
    const Location *location = &printer->program->locations.items[place & ~PLACE_IS_LOCATION];
    const Location *last = printer->function.location;
    if (!last || location->file != last->file || location->line != last->line ||
        location->column != last->column)
        put(printer, "\t.loc #u #u #u\n", location->file + 1, location->line, location->column);
    printer->function.location = location;
}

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

void print_source_files(Printer *printer) {
    const Program *program = printer->program;
    if (program->options->debug == DEBUG_NONE)
        return;
    for (uint32_t i = 0; i < program->source_files.count; i++) {
        put(printer, "#s.file #u \"", i ? "" : "\n", i + 1);
        print_escaped(printer->text, program->source_files.items[i]);
        text_put(printer->text, "\"\n");
    }
}
