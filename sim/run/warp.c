/* Schedules the paths of a warp. The one that is deepest in calls and furthest back in the code
 * runs first, until it catches up with another, so lanes run together whenever they can. A path
 * that keeps looping gives way in the end, so no lane can starve another. */
#include "sim/run/access.h"

/* A loop that does not poll is hardly ever waiting for its own warp, so lanes that have left it are
 * kept waiting for this many slices before they may run ahead. */
enum { PATIENT_SLICES = 16 };

void warp_add_path(Warp *warp, Path path) {
    if (!path.lanes)
        return;
    for (Path *other = warp->paths; other < warp->paths + warp->path_count; other++) {
        if (other->next == path.next && other->frame == path.frame && other->state == path.state &&
            other->barrier == path.barrier) {
            other->lanes |= path.lanes;
            return;
        }
    }
    warp->paths[warp->path_count++] = path;
}

static void add_ready(Frame *frame, const Instruction *next, Mask lanes) {
    warp_add_path(frame->warp, (Path){.next = next, .frame = frame, .lanes = lanes});
}

static bool runs_before(const Path *path, const Path *other) {
    if (path->frame->depth != other->frame->depth)
        return path->frame->depth > other->frame->depth;
    return (uintptr_t)path->next < (uintptr_t)other->next;
}

/* Takes out the path to run next. `*stop` is where it would catch up with another, or null. */
static bool take_path(Warp *warp, Path *taken, const Instruction **stop) {
    const Path *best = NULL;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && (!best || runs_before(path, best)))
            best = path;
    if (!best)
        return false;
    *taken = (Path){.next = best->next, .frame = best->frame};
    *stop = NULL;
    for (uint32_t i = warp->path_count; i--;) {
        Path *path = &warp->paths[i];
        if (path->frame != taken->frame || path->state > PATH_YIELDED)
            continue;
        if (path->next == taken->next) {
            taken->lanes |= path->lanes;
            *path = warp->paths[--warp->path_count];
        } else if (path->state == PATH_READY && (!*stop || path->next < *stop)) {
            *stop = path->next;
        }
    }
    return true;
}

static void exit_lanes(Path path) {
    Warp *warp = path.frame->warp;
    leave_frames(path.frame, path.lanes);
    warp->live &= ~path.lanes;
    release_after_exit(warp);
}

static void take_switch(Path path) {
    const Function *function = path.frame->function;
    const uint32_t *targets = &function->targets.items[path.next->immediate];
    FOR_EACH_LANE(lane, path.lanes) {
        Thread thread = {path.frame, path.next, lane};
        uint32_t index = (uint32_t)get(&thread, 0);
        if (index >= targets[0])
            fault(&thread, CUDA_ERROR_INVALID_PC, "index %u is past the %u branch targets", index,
                  targets[0]);
        add_ready(path.frame, function->code + targets[1 + index], (Mask)1 << lane);
    }
}

/* Serves an instruction that may send its lanes elsewhere, or make them wait. */
static void steer(Path path) {
    Warp *warp = path.frame->warp;
    switch ((Flow)path.next->flow) {
    case FLOW_BRANCH:
        warp->fuel -= path.next->immediate <= 0;
        add_ready(path.frame, path.next + path.next->immediate, path.lanes);
        break;
    case FLOW_SWITCH:
        warp->fuel--;
        take_switch(path);
        break;
    case FLOW_CALL:
        warp->fuel--;
        call_function(path);
        break;
    case FLOW_RETURN:
        if (path.frame->caller)
            return_from_function(path);
        else
            exit_lanes(path);
        break;
    case FLOW_EXIT:
        exit_lanes(path);
        break;
    case FLOW_BARRIER:
        reach_barrier(path);
        break;
    case FLOW_CLUSTER_WAIT:
        reach_cluster_wait(path);
        break;
    default:
        if (reach_collective(path))
            add_ready(path.frame, path.next + 1, path.lanes);
    }
}

/* The interpreter's loop. Leaves what becomes of the path among the warp's paths. */
static void run_path(Warp *warp, Frame *frame, const Instruction *next, Mask lanes,
                     const Instruction *stop) {
    for (; next != stop; next++) {
        Mask active = next->guard ? lanes & read_predicate(frame, next->guard) : lanes;
        if (!active)
            continue;
        if (next->flow == FLOW_NEXT) {
            if (UNLIKELY(warp->is_tainted))
                spread_taint(frame, next, active);
            next->run(frame, next, active);
        } else if (next->flow == FLOW_BRANCH && active == lanes && !stop &&
                   (next->immediate > 0 || --warp->fuel > 0)) {
            next += next->immediate - 1;
        } else {
            add_ready(frame, next + 1, lanes & ~active);
            steer((Path){.next = next, .frame = frame, .lanes = active});
            return;
        }
    }
    add_ready(frame, next, lanes);
}

static void set_states(Warp *warp, PathState from, PathState to, Mask lanes) {
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == from && path->lanes & lanes)
            path->state = (uint8_t)to;
}

/* Makes the first of the paths that these lanes are on give way. */
static void yield_path(Warp *warp, Mask lanes) {
    const Path *first = NULL;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && path->lanes & lanes &&
            (!first || runs_before(path, first)))
            first = path;
    if (first)
        set_states(warp, PATH_READY, PATH_YIELDED, first->lanes);
}

Progress warp_run(Warp *warp) {
    Progress progress = PROGRESS_NONE;
    Path path;
    const Instruction *stop;
    while (take_path(warp, &path, &stop)) {
        progress = progress ? progress : PROGRESS_MADE;
        run_path(warp, path.frame, path.next, path.lanes, stop);
        if (warp->fuel > 0)
            continue;
        bool gives_way = warp->has_polled || progress > PROGRESS_MADE ||
                         ++warp->slice_count % PATIENT_SLICES == 0;
        progress =
            warp->has_polled || progress == PROGRESS_POLLED ? PROGRESS_POLLED : PROGRESS_YIELDED;
        warp->fuel = FULL_FUEL;
        warp->has_polled = false;
        if (!gives_way)
            break;
        yield_path(warp, path.lanes);
    }
    if (progress > PROGRESS_MADE)
        set_states(warp, PATH_YIELDED, PATH_READY, ALL_LANES);
    return progress;
}
