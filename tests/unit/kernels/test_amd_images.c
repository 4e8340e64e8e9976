/* Which AMD code a device loads, by the rules of clang's offload bundler and LLVM's user guide. */
#include "tests/unit/unit.h"

#include "kernels/images.h"

static void code_runs_on_its_processor_or_family(void **state)
{
    (void)state;
    assert_true(image_rank("gfx1100", "gfx1100") > image_rank("gfx11-generic", "gfx1100"));
    assert_true(image_rank("gfx11-generic", "gfx1151"));
    assert_true(image_rank("gfx11-generic", "gfx11-generic"));
    assert_true(image_rank("gfx9-4-generic:xnack-", "gfx950"));
    assert_true(image_rank("gfx1250", "gfx1250"));
    assert_false(image_rank("gfx1100", "gfx1101"));
    assert_false(image_rank("gfx1100", "gfx11-generic"));
    assert_false(image_rank("gfx9-generic", "gfx90a"));
    assert_false(image_rank("gfx9-generic", "gfx942"));
    assert_false(image_rank("gfx11-generic", "gfx1250"));
}

static void features_must_not_clash(void **state)
{
    (void)state;
    assert_false(image_rank("gfx90a:xnack-", "gfx90a:xnack+"));
    assert_false(image_rank("gfx906:sramecc+:xnack-", "gfx906:sramecc-"));
    assert_true(image_rank("gfx90a:xnack+", "gfx90a:xnack+") >
                image_rank("gfx90a", "gfx90a:xnack+"));
    assert_true(image_rank("gfx90a", "gfx90a:sramecc-:xnack+"));
}

static void an_unstated_feature_prefers_the_usual_setting(void **state)
{
    (void)state;
    assert_true(image_rank("gfx90a:xnack-", "gfx90a") > image_rank("gfx90a:xnack+", "gfx90a"));
    assert_true(image_rank("gfx90a:sramecc+", "gfx90a") > image_rank("gfx90a:sramecc-", "gfx90a"));
    assert_true(image_rank("gfx90a:xnack+", "gfx90a"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_runs_on_its_processor_or_family),
        cmocka_unit_test(features_must_not_clash),
        cmocka_unit_test(an_unstated_feature_prefers_the_usual_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
