/* The subcommands. Each lives in the file of its name, and returns only if it succeeded. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command_line.h"

void command_cc(Arena *arena, CommandLine *line);
void command_devices(Arena *arena, CommandLine *line);
void command_doctor(Arena *arena, CommandLine *line);
void command_mex(Arena *arena, CommandLine *line);
void command_opencl_build(Arena *arena, CommandLine *line);
void command_ptx(Arena *arena, CommandLine *line);
void command_run(Arena *arena, CommandLine *line);
void command_sim(Arena *arena, CommandLine *line);
void command_verify(Arena *arena, CommandLine *line);

/* Makes the programs that we start take the simulator for their GPU. */
void prefer_simulator(Arena *arena);

#endif
