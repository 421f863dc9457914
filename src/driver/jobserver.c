#include "driver/jobserver.h"

#include "toolkit/locations.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* The pipe is opened anew, so that it can be made not to block without changing it for make. */
static int open_pipe(Arena *arena, const char *address) {
    const char *path = address + strlen("fifo:");
    if (!starts_with(address, "fifo:")) {
        char *rest;
        path = arena_format(arena, "/proc/self/fd/%ld", strtol(address, &rest, 10));
        if (*rest != ',' || !is_pipe(arena_format(arena, "/proc/self/fd/%s", rest + 1)))
            return -1;
    }
    return is_pipe(path) ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
}

Jobserver jobserver_join(Arena *arena) {
    const char *flags = setting("MAKEFLAGS");
    Words words = split_words(arena, string_of(flags ? flags : ""), " ");
    const char *address = NULL;
    for (uint32_t i = 0; i < words.count && strcmp(words.items[i], "--") != 0; i++)
        if (starts_with_any(words.items[i], WORDS("--jobserver-auth=", "--jobserver-fds=")))
            address = strchr(words.items[i], '=') + 1;
    return (Jobserver){.is_in_force = address,
                       .descriptor = address ? open_pipe(arena, address) : -1};
}

bool jobserver_allows(Arena *arena, Jobserver *server, unsigned job_count) {
    if (!server->is_in_force || job_count <= server->tokens.count + 1)
        return true;
    char token;
    if (server->descriptor < 0 || read(server->descriptor, &token, 1) != 1)
        return false;
    ARRAY_PUSH(arena, &server->tokens, token);
    return true;
}

void jobserver_release(Jobserver *server, unsigned job_count) {
    while (server->tokens.count && server->tokens.count >= job_count)
        if (write(server->descriptor, &ARRAY_POP(&server->tokens), 1) != 1)
            return;
}
