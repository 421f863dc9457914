#include "driver/front_end.h"

#include "driver/files.h"
#include "driver/precompiled.h"
#include "driver/process.h"
#include "driver/repair.h"
#include "driver/steps.h"

#include <stdio.h>
#include <sys/wait.h>

/* A declaration that a macro writes cannot be repaired, and might seem new each time. */
enum { REPAIR_LIMIT = 50 };

void run_front_end(Arena *arena, const FrontEnd *front_end, Words action) {
    Words precompiled = {0};
    if (front_end->precompiles)
        precompiled = use_precompiled_headers(arena, front_end);
    Repairs repairs = {0};
    for (unsigned tries = 0;; tries++) {
        Words command = copy_words(arena, front_end->command);
        add_words(arena, &command, precompiled);
        add_words(arena, &command, repairs.options);
        add_words(arena, &command, action);
        const char *log = scratch_path(arena, "messages");
        int status = run_program(command, NULL, log);
        String messages = read_file(arena, log);
        if (status && tries < REPAIR_LIMIT && repair_sources(arena, &repairs, messages))
            continue;
        bool has_crashed = status && (!WIFEXITED(status) || WEXITSTATUS(status) != 1);
        if (precompiled.count && (has_crashed || mentions_precompiled_headers(messages))) {
            precompiled.count = 0;
            continue;
        }
        if (!has_word(command, "-w"))
            fputs(join_words(arena, repairs.warnings, ""), stderr);
        fwrite(messages.data, 1, messages.length, stderr);
        if (status)
            fail_like(command, status);
        return;
    }
}
