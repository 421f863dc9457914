#include "driver/front_end.h"

#include "driver/process.h"

void run_front_end(Arena *arena, const FrontEnd *front_end, Words action) {
    Words command = copy_words(arena, front_end->command);
    add_words(arena, &command, action);
    int status = run_program(command, NULL, NULL);
    if (status)
        fail_like(command, status);
}
