#include "driver/process.h"

#include "driver/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void become_program(Words command) {
    signal(SIGXFSZ, SIG_DFL);
    execvp(command.items[0], (char *const *)command.items);
    die(EXIT_FAULT, "cannot run '%s': %s", command.items[0], strerror(errno));
}

static void redirect(int stream, const char *path, int flags) {
    int descriptor = path ? open(path, flags | O_CLOEXEC, 0666) : stream;
    if (descriptor < 0 || dup2(descriptor, stream) < 0)
        die(EXIT_FAULT, "cannot open '%s': %s", path, strerror(errno));
}

int run_program(Words command, const char *input, const char *errors) {
    sigset_t awaited;
    sigset_t saved;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, &saved);
    pid_t child = fork();
    if (child < 0)
        die(EXIT_FAULT, "cannot run '%s': %s", command.items[0], strerror(errno));
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &saved, NULL);
        redirect(STDIN_FILENO, input, O_RDONLY);
        redirect(STDERR_FILENO, errors, O_WRONLY | O_CREAT | O_TRUNC);
        become_program(command);
    }
    int status = 0;
    bool is_ending = false;
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (sigwaitinfo(&awaited, NULL) == SIGTERM) {
            kill(child, SIGTERM);
            is_ending = true;
        }
    }
    if (is_ending)
        raise(SIGTERM);
    sigprocmask(SIG_SETMASK, &saved, NULL);
    return status;
}

void fail_like(Words command, int status) {
    if (WIFSIGNALED(status))
        die(EXIT_FAULT, "'%s' was ended by a signal: %s", command.items[0],
            strsignal(WTERMSIG(status)));
    exit(EXIT_FAULT);
}

const char *command_text(Arena *arena, Words command) {
    Words quoted = {0};
    for (uint32_t i = 0; i < command.count; i++)
        add_word(arena, &quoted, quote_word(arena, command.items[i]));
    return join_words(arena, quoted, " ");
}

void run_or_fail(Words command) {
    int status = run_program(command, NULL, NULL);
    if (status)
        fail_like(command, status);
}
