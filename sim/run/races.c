/* Finds races on shared memory by the order in which accesses are bound to happen, not the order in
 * which they ran here. Each word remembers its last write and one read; each warp has a vector
 * clock over the cluster's warps. Where the model is coarser than PTX's, it takes accesses to be
 * ordered, so it may miss a race but does not invent one. */
#include "sim/run/access.h"

/* An access's stamp is the time, with these in its low and high bits. */
enum { STAMP_THREAD = (1 << 15) - 1, STAMP_STRONG = 1 << 15, TICK = 1 << 16 };
/* Two writes have raced, and `read` is the earlier one. That is a fault only if the word is read:
 * CUB has threads with nothing to store write to one spare place. */
#define STAMP_RACED ((Stamp)1 << 61)
#define STAMP_TAINTED ((Stamp)1 << 62)
#define STAMP_SPLIT ((Stamp)1 << 63) /* the word has a cell for each byte instead */

enum { PADDING_REACH = 16 };

typedef struct Cell {
    Stamp write;
    Stamp read;
    uint32_t write_place;
    uint32_t read_place;
} Cell;

struct Shadow {
    Cell *words;
    Cell *bytes; /* made when a word is first split */
};

Shadow *shadow_create(Worker *worker) {
    Shadow *shadow = ALLOCATE(&worker->arena, Shadow, 1);
    shadow->words = ALLOCATE(&worker->arena, Cell, worker->launch->shared_end / 4);
    return shadow;
}

static Stamp tick(Cluster *cluster) {
    return cluster->now += TICK;
}

static void join(Stamp *into, const Stamp *from, const Warp *warp) {
    uint32_t count = warp->worker->launch->cluster_warps;
    for (uint32_t i = 0; i < count; i++)
        into[i] = into[i] > from[i] ? into[i] : from[i];
}

void order_release(Warp *warp, Stamp *clock) {
    if (!clock)
        return;
    join(clock, warp->knows, warp);
    clock[warp->first_thread / LANES] = tick(warp->cluster);
}

void order_acquire(Warp *warp, const Stamp *clock) {
    if (clock)
        join(warp->knows, clock, warp);
}

void order_lanes(Warp *warp, Mask lanes) {
    if (!warp->knows)
        return;
    Stamp now = tick(warp->cluster);
    if (lanes == warp->live)
        warp->knows[warp->first_thread / LANES] = now;
    else
        FOR_EACH_LANE(lane, lanes)
            warp->synced[lane] = now;
}

void order_all(Cluster *cluster) {
    cluster->floor = tick(cluster);
}

static inline bool is_ordered(const Warp *warp, unsigned lane, Stamp earlier) {
    uint32_t thread = earlier & STAMP_THREAD;
    if (earlier < warp->cluster->floor || thread == warp->first_thread + lane ||
        earlier < warp->knows[thread / LANES])
        return true;
    uint32_t other = thread - warp->first_thread;
    return other < LANES && earlier < warp->synced[lane] && earlier < warp->synced[other];
}

static Stamp stamp_of(const Thread *thread) {
    const Warp *warp = thread->frame->warp;
    return warp->cluster->now | (warp->first_thread + thread->lane) |
           (thread->instruction->form->is_strong ? STAMP_STRONG : 0);
}

static Stamp time_of(Stamp stamp) {
    return stamp & (STAMP_RACED - 1);
}

static bool races_with(const Thread *thread, Stamp earlier) {
    const Warp *warp = thread->frame->warp;
    return !is_ordered(warp, thread->lane, time_of(earlier)) &&
           !(earlier & stamp_of(thread) & STAMP_STRONG) &&
           warp->worker->launch->checks & CHECK_RACES;
}

static Description describe_access(const Warp *warp, const char *kind, Stamp stamp,
                                   uint32_t place) {
    Description description;
    snprintf(description.text, sizeof description.text, "a %s by %.100s at %.1500s", kind,
             describe_thread(warp, stamp & STAMP_THREAD).text,
             describe_place(warp->worker->launch->program, place).text);
    return description;
}

static _Noreturn void report_race(const Thread *thread, Target target, const char *first,
                                  const char *second) {
    thread->frame->warp->worker->has_deferred_fault = false;
    fault(thread, CUDA_ERROR_LAUNCH_FAILED,
          "race on shared address 0x%x: %s and %s have no barrier between them", target.address,
          first, second);
}

static bool has_raced(const Warp *warp, const Cell *cell) {
    return cell->write & STAMP_RACED && time_of(cell->write) >= warp->cluster->start;
}

static void check_read(const Thread *thread, Target target, const Cell *cell) {
    const Warp *warp = thread->frame->warp;
    if (!has_raced(warp, cell) && !races_with(thread, cell->write))
        return;
    Description write = describe_access(warp, "write", cell->write, cell->write_place);
    if (has_raced(warp, cell))
        report_race(thread, target,
                    describe_access(warp, "write", cell->read, cell->read_place).text, write.text);
    report_race(thread, target, "this read", write.text);
}

static Cell *byte_cell(Worker *worker, Shadow *shadow, uint32_t address) {
    Cell *word = &shadow->words[address / 4];
    if (word->write != STAMP_SPLIT) {
        if (!shadow->bytes)
            shadow->bytes = ALLOCATE_RAW(&worker->arena, Cell, worker->launch->shared_end);
        for (uint32_t i = 0; i < 4; i++)
            shadow->bytes[address / 4 * 4 + i] = *word;
        word->write = STAMP_SPLIT;
    }
    return &shadow->bytes[address];
}

/* The cell for the access that starts at a target, and in `*size` how many bytes it covers. */
static Cell *cell_at(const Thread *thread, Target target, size_t *size) {
    Cell *word = &target.block->shadow->words[target.address / 4];
    *size = word->write != STAMP_SPLIT && target.address % 4 == 0 && *size >= 4 ? 4 : 1;
    return *size == 4
               ? word
               : byte_cell(thread->frame->warp->worker, target.block->shadow, target.address);
}

/* Of the reads, the oldest that is not yet ordered is the one worth keeping. */
static inline void note_read(const Warp *warp, unsigned lane, Cell *cell, Stamp stamp,
                             uint32_t place) {
    if (is_ordered(warp, lane, cell->read)) {
        cell->read = stamp;
        cell->read_place = place;
    }
}

static bool holds_value(const Warp *warp, const Cell *cell) {
    return time_of(cell->write) >= warp->cluster->start && !(cell->write & STAMP_TAINTED);
}

/* A struct's padding is copied as integers or in vectors, and lies beside a member. */
static bool may_be_padding(const Thread *thread, Target target) {
    const Form *form = thread->instruction->form;
    const Shadow *shadow = target.block->shadow;
    if (form->is_strong || (type_is_float(form->types[0]) && form->vector_length == 1))
        return false;
    uint32_t first = target.address / PADDING_REACH * PADDING_REACH;
    for (uint32_t address = first; address < first + PADDING_REACH; address++) {
        const Cell *word = &shadow->words[address / 4];
        if (holds_value(thread->frame->warp,
                        word->write == STAMP_SPLIT ? &shadow->bytes[address] : word))
            return true;
    }
    return false;
}

Taint shadow_read(const Thread *thread, Target target, size_t size) {
    const Warp *warp = thread->frame->warp;
    uint32_t place = thread->instruction->place;
    Target whole = target;
    bool is_initialized = !(warp->worker->launch->checks & CHECK_UNINITIALIZED);
    for (size_t step = size; size; size -= step, target = target_after(target, step), step = size) {
        Cell *cell = cell_at(thread, target, &step);
        check_read(thread, target, cell);
        is_initialized |= holds_value(warp, cell);
        note_read(warp, thread->lane, cell, stamp_of(thread), place);
    }
    return is_initialized || may_be_padding(thread, whole) ? 0 : place;
}

static void note_write(const Thread *thread, Target target, Cell *cell, Taint taint) {
    const Warp *warp = thread->frame->warp;
    bool has_rival = races_with(thread, cell->read);
    if (has_rival && !has_raced(warp, cell))
        report_race(thread, target, "this write",
                    describe_access(warp, "read", cell->read, cell->read_place).text);
    if (races_with(thread, cell->write)) {
        has_rival = true;
        cell->read = time_of(cell->write);
        cell->read_place = cell->write_place;
    }
    cell->write = stamp_of(thread) | (taint ? STAMP_TAINTED : 0) | (has_rival ? STAMP_RACED : 0);
    cell->write_place = thread->instruction->place;
}

void shadow_write(const Thread *thread, Target target, const void *data, size_t size, Taint taint) {
    const Warp *warp = thread->frame->warp;
    for (size_t done = 0, step; done < size; done += step, target = target_after(target, step)) {
        step = size - done;
        Cell *cell = cell_at(thread, target, &step);
        /* To write what another has just written harms no one, and many threads do so to raise one
         * flag. */
        if (is_ordered(warp, thread->lane, time_of(cell->write)) ||
            memcmp(target.bytes, (const char *)data + done, step) != 0)
            note_write(thread, target, cell, taint);
    }
}

static inline bool is_plain_and_ordered(const Warp *warp, unsigned lane, Stamp stamp) {
    return stamp < STAMP_RACED && is_ordered(warp, lane, stamp);
}

static inline bool try_reading(const Warp *warp, unsigned lane, Cell *cell, uint32_t place) {
    if (cell->write < warp->cluster->start || !is_plain_and_ordered(warp, lane, cell->write))
        return false;
    note_read(warp, lane, cell, warp->cluster->now | (warp->first_thread + lane), place);
    return true;
}

static bool try_reading_bytes(Warp *warp, unsigned lane, uint32_t address, uint32_t size,
                              uint32_t place) {
    Shadow *shadow = warp->block->shadow;
    for (uint32_t end = address + min_u32(size, 4); address < end; address++)
        if (!try_reading(warp, lane, byte_cell(warp->worker, shadow, address), place))
            return false;
    return true;
}

bool shadow_read_lanes(Warp *warp, uint32_t place, Mask lanes, uint32_t address,
                       const uint32_t *offsets, uint32_t size) {
    Cell *words = warp->block->shadow->words;
    Stamp start = warp->cluster->start;
    Stamp floor = warp->cluster->floor;
    Stamp stamp = warp->cluster->now | warp->first_thread;
    Stamp settled = warp->knows[warp->first_thread / LANES];
    settled = settled > floor ? settled : floor;
    /* A word that was written in this span needs no more thought. */
    Stamp span = size < 4 ? 0 : floor - start;
    for (uint32_t end = address + size; address < end; address += 4) {
        FOR_EACH_LANE(lane, lanes) {
            Cell *cell = &words[(address + offsets[lane]) / 4];
            if (UNLIKELY(cell->write - start >= span)) {
                bool is_whole = size >= 4 && cell->write != STAMP_SPLIT;
                if (!(is_whole
                          ? try_reading(warp, lane, cell, place)
                          : try_reading_bytes(warp, lane, address + offsets[lane], size, place)))
                    return false;
            } else if (cell->read < settled) {
                note_read(warp, lane, cell, stamp + lane, place);
            }
        }
    }
    return true;
}

static inline bool may_write(const Warp *warp, unsigned lane, const Cell *cell) {
    return is_plain_and_ordered(warp, lane, cell->write & ~STAMP_TAINTED) &&
           is_ordered(warp, lane, cell->read);
}

bool shadow_write_lanes(Warp *warp, uint32_t place, Mask lanes, uint32_t address,
                        const uint32_t *offsets, uint32_t size) {
    Shadow *shadow = warp->block->shadow;
    Stamp stamp = warp->cluster->now | warp->first_thread;
    for (uint32_t end = address + size; address < end; address += 4) {
        FOR_EACH_LANE(lane, lanes) {
            uint32_t at = address + offsets[lane];
            Cell *word = &shadow->words[at / 4];
            Cell written = {.write = stamp + lane, .write_place = place};
            bool is_whole = size >= 4 && word->write != STAMP_SPLIT;
            if (is_whole && !may_write(warp, lane, word))
                return false;
            for (uint32_t i = 0; !is_whole && i < min_u32(size, 4); i++) {
                Cell *cell = byte_cell(warp->worker, shadow, at + i);
                if (!may_write(warp, lane, cell))
                    return false;
                *cell = written;
            }
            if (size >= 4)
                *word = written;
        }
    }
    return true;
}
