#include "tests/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/child.h"
#include "base/memory.h"
#include "base/numbers.h"

enum { PLENTY_MS = 60000 };

static Child run_shell(const char *script, ChildSpec spec)
{
    spec.arguments = (const char *[]){"sh", "-c", script, NULL};
    spec.timeout_ms = spec.timeout_ms ? spec.timeout_ms : PLENTY_MS;
    Child child;
    child_start(&child, &spec);
    child_wait(&child);
    return child;
}

static void assert_ends(Child child, const char *message)
{
    Error error;
    assert_false(child_succeeded(&child, &error));
    assert_string_equal(error.message, message);
    child_free(&child);
}

static void streams_stay_apart(void **state)
{
    (void)state;
    char *input = allocate(MIB, 1);
    Child child = run_shell("cat; echo $WORD >&2; echo answer >&3",
                            (ChildSpec){.input = input,
                                        .input_size = MIB,
                                        .environment = (const char *[]){"WORD=error", NULL}});
    assert_true(child_succeeded(&child, &(Error){0}));
    assert_int_equal(child.streams[STREAM_OUTPUT].length, MIB);
    assert_string_equal(writer_text(&child.streams[STREAM_ERRORS]), "error\n");
    assert_string_equal(writer_text(&child.streams[STREAM_ANSWER]), "answer\n");
    child_free(&child);
    free(input);
}

static void each_bad_end_is_named(void **state)
{
    (void)state;
    assert_ends(run_shell("sleep 1000 & exit 7", (ChildSpec){0}), "exited with status 7");
    assert_ends(run_shell("kill -KILL $$", (ChildSpec){0}), "crashed (Killed)");
    assert_ends(run_shell("sleep 1000", (ChildSpec){.timeout_ms = 10}), "gave no answer in 0.01 s");
    assert_ends(run_shell("yes", (ChildSpec){.output_limit = MIB}), "printed more than 1 MiB");
    assert_ends(run_shell("", (ChildSpec){.program = "/no/such/program"}),
                "could not start: No such file or directory");
}

static void it_has_neither_the_terminal_nor_our_descriptors(void **state)
{
    (void)state;
    int ours = dup2(STDERR_FILENO, 9);
    assert_ends(run_shell("(: </dev/tty) || (: >&9) || exit 5", (ChildSpec){0}),
                "exited with status 5");
    close(ours);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_stay_apart),
        cmocka_unit_test(each_bad_end_is_named),
        cmocka_unit_test(it_has_neither_the_terminal_nor_our_descriptors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
