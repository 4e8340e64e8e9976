#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "catalog/architectures.h"
#include "catalog/product_tables.h"
#include "catalog/products.h"
#include "tests/unit/unit.h"

static Device found(const char *name)
{
    Device device = {0};
    Error error;
    if (!catalog_find(name, &device, &error))
        fail_msg("%s", error.message);
    return device;
}

static Error refusal(const char *name)
{
    Device device = {0};
    Error error = {0};
    if (catalog_find(name, &device, &error))
        fail_msg("'%s' was taken to mean %s", name, device.id);
    return error;
}

static void every_row_is_complete(void **state)
{
    (void)state;
    int counts[FAMILY_INTEL + 1] = {0};
    for (size_t i = 0; i < product_count(); i++) {
        Device device = product_device(i);
        assert_non_null(device.rules);
        assert_string_equal(device.rules->name, device.arch);
        assert_int_equal(device.origin, ORIGIN_PRODUCT);
        assert_true(device.sm_count > 0 && *product_source(i));
        assert_int_equal(strspn(device.id, "abcdefghijklmnopqrstuvwxyz0123456789-"),
                         strlen(device.id));
        counts[device.family]++;
    }
    assert_true(counts[FAMILY_NVIDIA] >= 80);
    assert_true(counts[FAMILY_AMD] >= 30 && counts[FAMILY_INTEL] >= 30);
}

static void every_id_and_name_finds_its_own_row(void **state)
{
    (void)state;
    for (size_t i = 0; i < product_count(); i++) {
        Device device = product_device(i);
        assert_string_equal(found(device.id).id, device.id);
        assert_string_equal(found(device.name).id, device.id);
    }
}

static void every_alias_finds_its_own_row(void **state)
{
    (void)state;
    for (const ProductTable *const *table = product_tables; *table; table++)
        for (size_t i = 0; i < (*table)->count; i++) {
            const Product *product = &(*table)->rows[i];
            const char *rest = product->aliases ? product->aliases : "";
            char alias[64];
            for (int length; sscanf(rest, "%63s%n", alias, &length) == 1; rest += length)
                assert_string_equal(found(alias).id, product->id);
        }
}

static void case_spaces_and_hyphens_do_not_matter(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < product_count(); i++) {
        Device device = product_device(i);
        char typed[256] = "", *end = typed;
        for (const char *letter = device.name; *letter; letter++) {
            if (random_between(&seed, 0, 3) == 0)
                *end++ = " -_"[random_between(&seed, 0, 2)];
            if (*letter != ' ')
                *end++ = (char)(random_between(&seed, 0, 1) ? toupper(*letter) : tolower(*letter));
        }
        assert_string_equal(found(typed).id, device.id);
    }
}

/* Names and counts as drivers report them in published output. */
static void agrees_with_drivers(void **state)
{
    (void)state;
    static const struct {
        const char *name, *arch;
        int sm_count;
    } reports[] = {
        {"NVIDIA H100 80GB HBM3", "sm_90", 132},
        {"NVIDIA H100 NVL", "sm_90", 132},
        {"NVIDIA GH200 480GB", "sm_90", 132},
        {"NVIDIA H20", "sm_90", 78},
        {"NVIDIA B200", "sm_100", 148},
        {"NVIDIA GB200", "sm_100", 152},
        {"NVIDIA B300 SXM6 AC", "sm_103", 148},
        {"NVIDIA GB10", "sm_121", 48},
        {"NVIDIA Thor", "sm_110", 20},
        {"NVIDIA A100-SXM4-40GB", "sm_80", 108},
        {"NVIDIA A10", "sm_86", 72},
        {"NVIDIA A10G", "sm_86", 80},
        {"NVIDIA L4", "sm_89", 58},
        {"NVIDIA RTX 6000 Ada Generation", "sm_89", 142},
        {"NVIDIA RTX A6000", "sm_86", 84},
        {"Tesla V100-SXM2-16GB", "sm_70", 80},
        {"Tesla T4", "sm_75", 40},
        {"Tesla K80", "sm_37", 13},
        {"Tesla K40c", "sm_35", 15},
        {"NVIDIA GeForce RTX 5090", "sm_120", 170},
        {"NVIDIA GeForce RTX 4070 Ti SUPER", "sm_89", 66},
        {"NVIDIA GeForce RTX 3070", "sm_86", 46},
        {"NVIDIA GeForce RTX 3070 Laptop GPU", "sm_86", 40},
        {"NVIDIA GeForce RTX 2070 SUPER", "sm_75", 40},
        {"NVIDIA GeForce GTX 1060 3GB", "sm_61", 9},
        {"NVIDIA GeForce GTX 1060 6GB", "sm_61", 10},
        {"NVIDIA GeForce GTX TITAN X", "sm_52", 24},
        {"GeForce GTX TITAN", "sm_35", 14},
        {"NVIDIA GeForce GTX 680", "sm_30", 8},
        {"AMD Instinct MI355X", "gfx950", 256},
        {"AMD Instinct MI250X", "gfx90a", 110},
        {"AMD Radeon RX 7700 XT", "gfx1101", 54},
        {"AMD Radeon RX 580 2048SP", "gfx803", 32},
        {"Intel(R) Arc(TM) A770 Graphics", "xe-hpg", 32},
        {"Intel(R) Data Center GPU Max 1550", "xe-hpc", 64},
    };
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        Device device = found(reports[i].name);
        assert_string_equal(device.arch, reports[i].arch);
        assert_int_equal(device.sm_count, reports[i].sm_count);
    }
}

static void takes_names_as_people_write_them(void **state)
{
    (void)state;
    static const char *const names[][2] = {
        {"h100", "h100-sxm"},
        {"H100 80GB PCIe", "h100-pcie"},
        {"Tesla A100", "a100"},
        {"a100sxm40gb", "a100"},
        {"4070", "rtx-4070"},
        {"4070ti", "rtx-4070-ti"},
        {"RTX 4070 Mobile", "rtx-4070-laptop"},
        {"RTX 4090 (laptop)", "rtx-4090-laptop"},
        {"GeForce GTX 1070 with Max-Q Design", "gtx-1070-laptop"},
        {"GeForce RTX™\u00A04090 24 GB\r\n", "rtx-4090"},
        {"1060", "gtx-1060-6gb"},
        {"A6000", "rtx-a6000"},
        {"6000 Ada", "rtx-6000-ada"},
        {"a40", "a40"},
        {"Arc A40", "arc-pro-a40"},
        {"orin nano", "jetson-orin-nano-8gb"},
        {"AGX Orin", "jetson-agx-orin-64gb"},
        {"7900xtx", "rx-7900-xtx"},
        {"Radeon RX 580 Series", "rx-580"},
        {"AMD Radeon(TM) 780M Graphics", "radeon-780m"},
        {"Intel(R) Iris(R) Xe Graphics [0x9a49]", "iris-xe-96eu"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(found(names[i][0]).id, names[i][1]);
}

static void refuses_and_offers_the_nearest(void **state)
{
    (void)state;
    static const char *const names[][2] = {
        /* Variants that the catalogue lacks, and that differ from the ones it has. */
        {"NVIDIA A100-SXM-64GB", "mean a100"},
        {"NVIDIA A100-SXM4-40GB MIG 1g.5gb", "a100"},
        {"RTX 4090 Ti", "mean rtx-4090"},
        {"RTX 4080 12GB", "rtx-4080"},
        {"RTX 4090 笔记本", "rtx-4090"},
        {"GTX 1650 Mobile", "gtx-1650"},
        {"Quadro 4000", "quadro-rtx-4000"},
        {"GTX 780M", "gtx-780"},
        {"GTX 580", "unknown device"},
        {"Arc A100", "unknown device"},
        /* Several meanings. */
        {"RTX 6000", "rtx-pro-6000, rtx-6000-ada, rtx-a6000 or quadro-rtx-6000?"},
        {"Titan X", "titan-x-pascal or gtx-titan-x?"},
        {"mi300", "ambiguous device 'mi300'; did you mean mi300x or mi300a?"},
        {"AMD Instinct MI250X/MI250", "mi250x, mi250"},
        {"580", "rx-580"},
        {"Ampere", "sm_80, sm_86"},
        /* Slips. */
        {"nvida h100", "h100-sxm"},
        {"RX 4090", "mean rtx-4090"},
        {"xe-hpx", "xe-hpc"},
        {"sm_91", "unknown architecture 'sm_91'; did you mean sm_90"},
        {"8.5", "mean sm_86"},
        {"gfx1104", "mean gfx1103"},
        {"sm_99999999999999999999", "unknown architecture"},
        {"h100.json", "unknown device"},
        {"", "unknown device"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Error error = refusal(names[i][0]);
        if (!strstr(error.message, names[i][1]))
            fail_msg("no '%s' in: %s", names[i][1], error.message);
    }
}

static void names_of_any_length_get_a_whole_message(void **state)
{
    (void)state;
    char name[2048] = "4090";
    for (size_t length = strlen(name); length + 1 < sizeof name; length++) {
        name[length] = 'x';
        if (length < 100 || length + 2 == sizeof name)
            assert_true(text_ends_with(refusal(name).message, "--catalog lists them all"));
    }
}

static void polaris_holds_fewer_waves_than_fiji(void **state)
{
    (void)state;
    assert_int_equal(found("rx-580").max_threads_per_sm, 32 * 64);
    assert_int_equal(found("mi8").max_threads_per_sm, 40 * 64);
}

static void a_target_keeps_its_features(void **state)
{
    (void)state;
    Device device = found("GFX90A:XNACK+");
    assert_string_equal(device.arch, "gfx90a:xnack+");
    assert_ptr_equal(device.rules, architecture_find("gfx90a"));
    assert_int_equal(device.sm_count, UNKNOWN);
    device_free(&device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_is_complete),
        cmocka_unit_test(every_id_and_name_finds_its_own_row),
        cmocka_unit_test(every_alias_finds_its_own_row),
        cmocka_unit_test(case_spaces_and_hyphens_do_not_matter),
        cmocka_unit_test(agrees_with_drivers),
        cmocka_unit_test(takes_names_as_people_write_them),
        cmocka_unit_test(refuses_and_offers_the_nearest),
        cmocka_unit_test(names_of_any_length_get_a_whole_message),
        cmocka_unit_test(polaris_holds_fewer_waves_than_fiji),
        cmocka_unit_test(a_target_keeps_its_features),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
