/* The model against what an H100's driver said and what its SMs held. */
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "catalog/products.h"
#include "model/result.h"

static FILE *open_rows(const char *path)
{
    char heading[256];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_non_null(fgets(heading, sizeof heading, file));
    return file;
}

static bool read_row(FILE *file, int64_t *numbers, int count)
{
    char line[256], *at = fgets(line, sizeof line, file);
    for (int i = 0; at && i < count; i++)
        numbers[i] = strtoll(at + (i > 0), &at, 10);
    return at;
}

static Result evaluate(const Device *device, const int64_t *row, const Input *inputs, int count)
{
    Request request = {.launch = empty_launch, .min_blocks = UNKNOWN};
    for (int i = 0; i < count; i++)
        request.launch = launch_with(&request.launch, inputs[i], row[i]);
    return result_evaluate(device, NULL, &request);
}

static void residency_equals_the_driver_and_the_hardware(void **state)
{
    static const Input inputs[] = {INPUT_BLOCK, INPUT_REGS, INPUT_SMEM, INPUT_BARRIERS,
                                   INPUT_CARVEOUT};
    FILE *file = open_rows(FIXTURES "/h100/residency.csv");
    int rows = 0;
    for (int64_t row[7]; read_row(file, row, 7); rows++) {
        Occupancy occupancy = evaluate(*state, row, inputs, 5).occupancy;
        assert_int_equal(occupancy.blocks_per_sm, row[5]);
        assert_int_equal(occupancy.expected_blocks_per_sm, row[6]);
        assert_int_equal(can_launch(&occupancy), row[6] > 0);
    }
    fclose(file);
    assert_int_equal(rows, 10000);
}

static void the_cluster_bound_holds_and_is_reached_by_pairs(void **state)
{
    static const Input inputs[] = {INPUT_BLOCK, INPUT_REGS, INPUT_SMEM, INPUT_CLUSTER};
    FILE *file = open_rows(FIXTURES "/h100/clusters.csv");
    int rows = 0;
    for (int64_t row[5]; read_row(file, row, 5); rows++) {
        Result result = evaluate(*state, row, inputs, 4);
        assert_true(row[3] <= 2 ? result.max_clusters == row[4] : result.max_clusters >= row[4]);
        assert_int_equal(result.assumed >> ASSUMED_CLUSTER_LAYOUT & 1, row[3] > 1);

        Measurement driver = measurement_new();
        driver.driver_clusters = row[4];
        result_add_measurement(&result, &driver);
        assert_int_equal(result.max_resident_blocks, row[3] * row[4]);
        assert_int_equal(result.assumed, 0);
    }
    fclose(file);
    assert_int_equal(rows, 64);
}

int main(void)
{
    Device h100;
    if (!catalog_find("h100", &h100, &(Error){0}))
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(residency_equals_the_driver_and_the_hardware, &h100),
        cmocka_unit_test_prestate(the_cluster_bound_holds_and_is_reached_by_pairs, &h100),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    device_free(&h100);
    return failed;
}
