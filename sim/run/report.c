/* The messages that faults print. */
#define _GNU_SOURCE
#include "sim/run/machine.h"

#include <stdarg.h>

enum { MOST_CALLERS_SHOWN = 8 };

static void append(Description *description, const char *format, ...) PRINTF_LIKE(2);

static void append(Description *description, const char *format, ...) {
    size_t length = strlen(description->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description->text + length, sizeof description->text - length, format, arguments);
    va_end(arguments);
}

Description describe_place(const Program *program, uint32_t place) {
    Description description = {""};
    const Place *known = &program->places.items[place];
    uint32_t source = known->source;
    for (int depth = 0; source && depth < MOST_CALLERS_SHOWN; depth++) {
        const SourceLine *line = &program->lines.items[source];
        append(&description, "%s%.*s:%u", depth ? ", inlined at " : "",
               STRING_ARGUMENTS(program->files.items[line->file]), line->line);
        source = line->inlined_at;
    }
    append(&description, known->source ? " (PTX line %u)" : "PTX line %u", known->ptx_line);
    return description;
}

static void append_index(Description *description, const char *what, uint32_t x, uint32_t y,
                         uint32_t z) {
    append(description, "%s (%u,%u,%u)", what, x, y, z);
}

Description describe_thread(const Warp *beside, uint32_t thread) {
    Description description = {""};
    const Warp *warp = &beside->cluster->warps[thread / LANES];
    const uint32_t *block = warp->block->index;
    unsigned lane = thread % LANES;
    append_index(&description, "thread", warp->thread_index[0][lane], warp->thread_index[1][lane],
                 warp->thread_index[2][lane]);
    if (warp->block != beside->block)
        append_index(&description, " of block", block[0], block[1], block[2]);
    return description;
}

static const char *name_of(const Program *program, const Function *function) {
    return program->symbols.items[function->symbol].name.data;
}

static void describe_fault(Description *message, const Thread *thread, const char *format,
                           va_list arguments) {
    const Warp *warp = thread->frame->warp;
    const Launch *launch = warp->worker->launch;
    const Program *program = launch->program;
    const uint32_t *block = warp->block->index;
    vsnprintf(message->text, sizeof message->text, format, arguments);
    append(message, "\n    in kernel '%.1000s', block (%u,%u,%u), %s\n    at %s: %.*s",
           name_of(program, launch->kernel), block[0], block[1], block[2],
           describe_thread(warp, warp->first_thread + thread->lane).text,
           describe_place(program, thread->instruction->place).text,
           STRING_ARGUMENTS(thread->instruction->form->mnemonic));
    const Frame *frame = thread->frame;
    for (int depth = 0; frame->caller && depth < MOST_CALLERS_SHOWN; depth++, frame = frame->caller)
        append(message, "\n    in '%s', called at %s", name_of(program, frame->function),
               describe_place(program, frame->call->place).text);
}

static _Noreturn void end_launch(Worker *worker, CUresult result, const Description *message) {
    CUresult none = CUDA_SUCCESS;
    if (atomic_compare_exchange_strong(&worker->launch->result, &none, result))
        fprintf(stderr, "llptx sim: error: %s\n", message->text);
    longjmp(worker->escape, ESCAPE_ERROR);
}

void report_deferred_fault(Worker *worker) {
    if (worker->has_deferred_fault)
        end_launch(worker, CUDA_ERROR_LAUNCH_FAILED, &worker->message);
}

void defer_fault(const Thread *thread, const char *format, ...) {
    Worker *worker = thread->frame->warp->worker;
    if (worker->has_deferred_fault)
        return;
    worker->has_deferred_fault = true;
    va_list arguments;
    va_start(arguments, format);
    describe_fault(&worker->message, thread, format, arguments);
    va_end(arguments);
}

void fault(const Thread *thread, CUresult result, const char *format, ...) {
    Worker *worker = thread->frame->warp->worker;
    report_deferred_fault(worker);
    va_list arguments;
    va_start(arguments, format);
    describe_fault(&worker->message, thread, format, arguments);
    va_end(arguments);
    end_launch(worker, result, &worker->message);
}

void report_deadlock(const Cluster *cluster) {
    const Warp *first = cluster->warps;
    while (!first->live)
        first++;
    const Path *path = &first->paths[0];
    const Launch *launch = first->worker->launch;
    Description others = {""};
    for (const Warp *warp = first; warp < cluster->warps + launch->cluster_warps && !*others.text;
         warp++) {
        for (const Path *other = warp->paths;
             other < warp->paths + warp->path_count && !*others.text; other++)
            if (other->next != path->next)
                append(&others, "; %s is at %s",
                       describe_thread(first, warp->first_thread + first_lane(other->lanes)).text,
                       describe_place(launch->program, other->next->place).text);
    }
    fault(&(Thread){path->frame, path->next, first_lane(path->lanes)}, CUDA_ERROR_LAUNCH_FAILED,
          "deadlock: %s%s",
          path->state == PATH_READY ? "this thread goes round a loop in which nothing changes, and "
                                      "no other thread can change it"
                                    : "this thread waits for others that will never come",
          others.text);
}
