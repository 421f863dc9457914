/* Finds files and programs: our own relative to the running program, so that an installed tree can
 * move. Paths live in the arena; null means that there is none. */
#ifndef TOOLKIT_LOCATIONS_H
#define TOOLKIT_LOCATIONS_H

#include "toolkit/words.h"

#define SIMULATOR_IS_MISSING "the simulator, lib/llptx/sim/libcuda.so.1, is not installed"

/* The absolute path, with no links in it. */
const char *real_path(Arena *arena, const char *path);

/* The folder that holds a file. */
const char *parent_folder(Arena *arena, const char *path);

const char *own_program(Arena *arena);

/* Where lib/llptx`name` is or would be. `name` is empty or starts with a slash. A library that asks
 * must lie in that folder. */
const char *own_path(Arena *arena, const char *name);

/* The folder that holds the simulator's libcuda.so.1. */
const char *find_simulator_folder(Arena *arena);

/* Whether the dynamic linker searches it anyway. As a run path it would hide those that follow. */
bool is_system_library_folder(const char *folder);

/* The readable files that match a pattern below a folder, the highest version first. */
Words find_all_below(Arena *arena, const char *folder, const char *pattern);

/* The best match of the first pattern that has one. */
const char *find_below(Arena *arena, const char *folder, Words patterns);

/* The programs of this name on PATH, in order. A name with a slash stands for itself. */
Words find_programs(Arena *arena, const char *name);
const char *find_program(Arena *arena, const char *name);

/* What a program prints on standard output, or null if it fails. */
const char *program_output(Arena *arena, Words command);

/* An environment variable, or null if it is unset or empty. */
const char *setting(const char *name);

#endif
