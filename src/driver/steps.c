#include "driver/steps.h"

#include "driver/diagnostics.h"
#include "driver/files.h"
#include "driver/jobserver.h"
#include "driver/messages.h"
#include "driver/process.h"
#include "toolkit/locations.h"
#include "toolkit/status_line.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* While the folder exists, the signals that would end us are held back. */
static struct {
    char folder[PATH_MAX];
    pid_t owner; /* zero if there is no folder */
    sigset_t held;
    sigset_t original_mask;
} scratch;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_scratch(void) {
    if (scratch.owner != getpid())
        return;
    nftw(scratch.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    scratch.owner = 0;
    sigprocmask(SIG_SETMASK, &scratch.original_mask, NULL);
}

static void make_scratch(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    sigemptyset(&scratch.held);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&scratch.held, endings[i]);
    }
    sigaddset(&scratch.held, SIGCHLD);
    sigprocmask(SIG_BLOCK, &scratch.held, &scratch.original_mask);

    const char *parent = setting("TMPDIR") ? setting("TMPDIR") : "/tmp";
    snprintf(scratch.folder, sizeof scratch.folder, "%s/llptx-XXXXXX", parent);
    if (!mkdtemp(scratch.folder))
        die(EXIT_FAULT, "cannot make a temporary folder in '%s': %s", parent, strerror(errno));
    scratch.owner = getpid();
    atexit(remove_scratch);
}

const char *scratch_path(Arena *arena, const char *name) {
    if (!scratch.owner)
        make_scratch();
    char *folder = arena_format(arena, "%s/XXXXXX", scratch.folder);
    if (!mkdtemp(folder))
        die(EXIT_FAULT, "cannot write in '%s': %s", scratch.folder, strerror(errno));
    return arena_format(arena, "%s/%s", folder, name);
}

Step *add_step(Graph *graph, const char *output_name) {
    Step *step = ALLOCATE(graph->arena, Step, 1);
    step->output = scratch_path(graph->arena, output_name);
    step->log = sibling(graph->arena, step->output, ".messages");
    ARRAY_PUSH(graph->arena, &graph->steps, step);
    return step;
}

const char *need(Graph *graph, Step *step, Step *earlier) {
    ARRAY_PUSH(graph->arena, &step->needs, earlier);
    return earlier->output;
}

Step *existing_file(Graph *graph, const char *path) {
    return arena_copy(graph->arena, &(Step){.output = path, .has_ended = true}, sizeof(Step));
}

void print_step(Arena *arena, const Step *step) {
    fprintf(stderr, "#$ %s\n", command_text(arena, step->command));
}

typedef struct Runner {
    Graph *graph;
    Jobserver jobserver;
    unsigned limit;
    unsigned running;
    uint32_t printed; /* the number of steps whose messages are out */
    StatusLine status;
    bool has_failed;
    int signal; /* the one that is to end us */
} Runner;

static _Noreturn void be_step(Arena *arena, const Step *step) {
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_UNBLOCK, &scratch.held, NULL);
    int log = open(step->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (log < 0 || dup2(log, STDERR_FILENO) < 0)
        die(EXIT_FAULT, "cannot write '%s': %s", step->log, strerror(errno));
    setenv("TMPDIR", scratch.folder, 1);
    if (!step->run)
        become_program(step->command);
    step->run(arena, step);
    _exit(EXIT_SUCCESS);
}

static bool is_ready(const Step *step) {
    for (uint32_t i = 0; i < step->needs.count; i++)
        if (!step->needs.items[i]->has_ended)
            return false;
    return !step->process;
}

/* Returns whether a step waits for nothing but a token. */
static bool start_steps(Runner *runner) {
    Graph *graph = runner->graph;
    for (uint32_t i = runner->printed; i < graph->steps.count; i++) {
        Step *step = graph->steps.items[i];
        if (runner->has_failed || runner->running == runner->limit)
            break;
        if (!is_ready(step))
            continue;
        if (!jobserver_allows(graph->arena, &runner->jobserver, runner->running + 1))
            return true;
        if (graph->is_verbose)
            print_step(graph->arena, step);
        pid_t process = fork();
        if (process == 0)
            be_step(graph->arena, step);
        if (process < 0) {
            fprintf(stderr, "llptx: error: cannot start a process: %s\n", strerror(errno));
            runner->has_failed = true;
            break;
        }
        step->process = process;
        runner->running++;
    }
    return false;
}

static void collect_steps(Runner *runner) {
    for (uint32_t i = runner->printed; i < runner->graph->steps.count; i++) {
        Step *step = runner->graph->steps.items[i];
        int status;
        if (!step->process || step->has_ended || waitpid(step->process, &status, WNOHANG) == 0)
            continue;
        step->has_ended = true;
        runner->running--;
        runner->has_failed |= status != 0;
        if (WIFSIGNALED(status) && !runner->signal)
            fprintf(stderr, "llptx: error: '%s' was ended by a signal: %s\n",
                    step->command.items[0], strsignal(WTERMSIG(status)));
    }
}

static void print_messages(Runner *runner, bool is_last_time) {
    Graph *graph = runner->graph;
    for (; runner->printed < graph->steps.count && !runner->signal; runner->printed++) {
        const Step *step = graph->steps.items[runner->printed];
        if (!step->has_ended && !is_last_time)
            return;
        String log = try_read_file(graph->arena, step->log);
        if (step->source && log.length)
            log = replace_text(graph->arena, log, step->needs.items[0]->output, step->source);
        if (step->diagnostics)
            print_new_diagnostics(graph->arena, step->diagnostics, log);
        else if (log.length)
            fwrite(log.data, 1, log.length, stderr);
    }
}

static void take_signals(Runner *runner, int signals) {
    for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;) {
        if (info.ssi_signo == SIGCHLD)
            continue;
        runner->signal = (int)info.ssi_signo;
        runner->has_failed = true;
        for (uint32_t i = 0; i < runner->graph->steps.count; i++) {
            const Step *step = runner->graph->steps.items[i];
            if (step->process && !step->has_ended)
                kill(step->process, SIGTERM);
        }
    }
}

/* Under a parallel make, the terminal is shared with other builds. */
static void show_progress(Runner *runner) {
    const Graph *graph = runner->graph;
    uint32_t ended = 0;
    for (uint32_t i = 0; i < graph->steps.count; i++)
        ended += graph->steps.items[i]->has_ended;
    if (!runner->jobserver.is_in_force && runner->printed < graph->steps.count)
        status_line_update(&runner->status, "llptx: %u of %u steps done, making %s", ended,
                           graph->steps.count,
                           base_name(graph->steps.items[runner->printed]->output));
}

static unsigned processor_count(void) {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (unsigned)CPU_COUNT(&set) : 1;
}

bool run_steps(Graph *graph) {
    Runner runner = {
        .graph = graph,
        .jobserver = jobserver_join(graph->arena),
        .limit = graph->thread_limit ? graph->thread_limit : processor_count(),
        .status = status_line_start(),
    };
    int signals = signalfd(-1, &scratch.held, SFD_NONBLOCK | SFD_CLOEXEC);
    if (signals < 0)
        die(EXIT_FAULT, "cannot wait for signals: %s", strerror(errno));
    for (;;) {
        take_signals(&runner, signals);
        collect_steps(&runner);
        print_messages(&runner, false);
        bool wants_token = start_steps(&runner);
        jobserver_release(&runner.jobserver, runner.running);
        if (!runner.running)
            break;
        struct pollfd events[] = {{signals, POLLIN, 0},
                                  {wants_token ? runner.jobserver.descriptor : -1, POLLIN, 0}};
        show_progress(&runner);
        while (poll(events, COUNT_OF(events), STATUS_LINE_MILLISECONDS) == 0)
            show_progress(&runner);
        status_line_erase(&runner.status);
    }
    close(signals);
    print_messages(&runner, true);
    if (runner.signal) {
        remove_scratch();
        raise(runner.signal);
    }
    return !runner.has_failed;
}
