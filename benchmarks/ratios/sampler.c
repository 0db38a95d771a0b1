/* Notes one thread's C stack at even steps of its CPU time, for sampler.py.
 *
 * Python runs a signal's handler only between bytecodes, and by then compiled code has returned.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { KEPT = 1024, DEPTH = 64 };

static void *stacks[KEPT][DEPTH];
static int depths[KEPT];
static struct sigaction python_handler;
volatile long samples_taken;

static void take_sample(int signal) {
    depths[samples_taken % KEPT] = backtrace(stacks[samples_taken % KEPT], DEPTH);
    samples_taken++;
    python_handler.sa_handler(signal);
}

/* Returns 0 if it has started. Python's handler of SIGPROF must be set first. */
int start(long nanoseconds) {
    struct sigaction action = {.sa_handler = take_sample, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    struct itimerspec period = {{0, nanoseconds}, {0, nanoseconds}};
    timer_t timer;
    event._sigev_un._tid = gettid();
    backtrace(stacks[0], DEPTH); /* The first call loads a library, which a handler must not do. */
    return sigaction(SIGPROF, &action, &python_handler)
        || timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer)
        || timer_settime(timer, 0, &period, 0);
}

/* The file that holds the code at this depth of a sample, innermost first. It is "python" for the
 * bytecode interpreter, and null beyond the end of the stack. */
const char *file_at(long sample, int depth) {
    static void *interpreter;
    Dl_info found;
    if (!interpreter) interpreter = dlsym(RTLD_DEFAULT, "_PyEval_EvalFrameDefault");
    if (depth >= depths[sample % KEPT]) return 0;
    if (!dladdr(stacks[sample % KEPT][depth], &found)) return "";
    return found.dli_saddr == interpreter ? "python" : found.dli_fname;
}
