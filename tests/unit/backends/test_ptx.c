/* ptxas is the oracle for what a probe takes. */

#include <stdlib.h>

#include "backends/cuda/measure/ptx.h"
#include "base/child.h"
#include "base/memory.h"
#include "base/units.h"
#include "tests/unit/unit.h"

enum { LOWEST_EXACT = 24, MOST_REGS = 255, BARRIER_COUNTS = 17, SMALLEST_PROBE = 12 };

typedef struct {
    const char *architecture;
    int stride; /* above LOWEST_EXACT */
} Target;

static bool is_asked(const Target *target, int regs)
{
    return regs <= LOWEST_EXACT || (MOST_REGS - regs) % target->stride == 0;
}

static void assemble(const Target *target, Child *ptxas)
{
    Writer ptx = writer_to_memory();
    ptx_write_header(&ptx);
    for (int regs = 0; regs <= MOST_REGS; regs++)
        if (is_asked(target, regs))
            ptx_write_probe(&ptx, label_format("probe%d", regs).text, regs, regs % BARRIER_COUNTS);
    const char *arguments[] = {"ptxas", "-v",        "-arch",      target->architecture,
                               "-o",    "/dev/null", "/dev/stdin", NULL};
    child_start(ptxas, &(ChildSpec){.arguments = arguments,
                                    .input = ptx.data,
                                    .input_size = ptx.length,
                                    .timeout_ms = 200 * 1000});
    child_wait(ptxas);
    writer_free(&ptx);
}

static void check_probe(const char *log, int regs)
{
    const char *entry = strstr(log, label_format("function 'probe%d'", regs).text);
    assert_non_null(entry);
    const char *usage = strstr(entry, "Used ");
    assert_non_null(usage);
    char *rest;
    long used = strtol(usage + strlen("Used "), &rest, 10);
    if (regs >= LOWEST_EXACT)
        assert_int_equal(used, regs);
    else
        assert_in_range(used, larger(regs - 2, 1), larger(regs, SMALLEST_PROBE));

    /* Older releases do not print the barriers. */
    const char *lead = " registers, used ";
    if (strncmp(rest, lead, strlen(lead)) == 0)
        assert_int_equal(strtol(rest + strlen(lead), NULL, 10), regs % BARRIER_COUNTS);
    Label line = label_format("%.*s", (int)strcspn(rest, "\n"), rest);
    assert_null(strstr(line.text, "smem"));
}

static void probes_take_what_was_asked(void **state)
{
    const Target *target = *state;
    Child ptxas;
    assemble(target, &ptxas);
    const char *log = writer_text(&ptxas.streams[STREAM_ERRORS]);
    if (ptxas.state == CHILD_UNSTARTED || strstr(log, "is not defined for option")) {
        child_free(&ptxas);
        skip();
    }
    if (!child_succeeded(&ptxas, &(Error){0}) || strstr(log, "warning"))
        fail_msg("%s", log);
    for (int regs = 0; regs <= MOST_REGS; regs++)
        if (is_asked(target, regs))
            check_probe(log, regs);
    child_free(&ptxas);
}

int main(void)
{
    static Target targets[] = {
        {"sm_52", 23}, {"sm_75", 23}, {"sm_86", 23}, {"sm_90", 1}, {"sm_100", 23}, {"sm_120", 23},
    };
    struct CMUnitTest tests[COUNT_OF(targets)];
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        tests[i] = (struct CMUnitTest){targets[i].architecture, probes_take_what_was_asked,
                                       .initial_state = &targets[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
