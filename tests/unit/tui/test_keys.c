#include <stdio.h>

#include "base/text.h"
#include "tests/unit/unit.h"
#include "ui/tui/keys.h"

static void no_key_hides_another(void **state)
{
    (void)state;
    for (const Binding *binding = key_table; binding->action; binding++)
        for (View view = 0; view < VIEW_COUNT; view++)
            for (int i = 0; i < MAX_BOUND_KEYS && binding->keys[i]; i++) {
                if (!(binding->views >> view & 1))
                    continue;
                Intent intent = intent_of(view, binding->keys[i]);
                assert_int_equal(intent.action, binding->action);
                assert_int_equal(intent.variant, i % binding->variants);
            }
}

/* Each word of the ".It Ic" lines, between spaces and without roff's \& or quotes. */
static Writer keys_in_manual(FILE *manual)
{
    Writer words = writer_to_memory();
    for (char line[256]; fgets(line, sizeof line, manual);)
        for (const char *at = line; *at && text_starts_with(line, ".It Ic "); at++)
            if (!strchr("\\&\"", *at))
                write_char(&words, *at == '\n' ? ' ' : *at);
    return words;
}

static void the_manual_lists_every_key(void **state)
{
    (void)state;
    FILE *manual = fopen(FIXTURES "/../../man/devinfo.1", "r");
    assert_non_null(manual);
    Writer words = keys_in_manual(manual);
    fclose(manual);
    for (const Binding *binding = key_table; binding->action; binding++)
        for (int i = 0; i < MAX_BOUND_KEYS && binding->keys[i]; i++) {
            Label name = key_spelling(binding->keys[i]);
            if (!strstr(writer_text(&words), label_format(" %s ", name.text).text))
                fail_msg("the manual lacks the key %s", name.text);
        }
    writer_free(&words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_key_hides_another),
        cmocka_unit_test(the_manual_lists_every_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
