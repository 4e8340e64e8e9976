#include "cli/launch/hardware.h"

#include <stdlib.h>

#include "cli/measure/measure.h"
#include "ui/page.h"

enum { MAX_MEASURED_ROWS = 65536 };

static bool is_to_be_asked(const Options *options, const Subject *subject)
{
    if (options->request.measure)
        return true;
    if (subject->device->origin != ORIGIN_LIVE || !(subject->device->backends & BACKEND_CUDA))
        return false;
    bool clustered = options->request.launch.inputs[INPUT_CLUSTER] > 0 ||
                     (subject->kernel && subject->kernel->cluster[0]);
    for (size_t i = 0; i < options->launch_rules.count; i++)
        clustered |= options->launch_rules.items[i].request.launch.inputs[INPUT_CLUSTER] > 0;
    return clustered && input_applies(subject->device, INPUT_CLUSTER);
}

static Status ask_device(const Options *options, Plan *plan, const Device *device)
{
    LIST_OF(Launch) launches = {0};
    LIST_OF(int64_t) rows = {0};
    for (size_t i = 0; i < plan->subjects.count; i++) {
        const Subject *subject = &plan->subjects.items[i];
        if (subject->device != device || !is_to_be_asked(options, subject))
            continue;
        int64_t end = i + 1 < plan->subjects.count ? subject[1].first_row : plan->row_count;
        for (int64_t row = subject->first_row; row < end && rows.count <= MAX_MEASURED_ROWS;
             row++) {
            *APPEND(&launches) = plan_result(plan, row).launch;
            *APPEND(&rows) = row;
        }
    }
    Status status = STATUS_BAD_INPUT;
    Measurement *answers = allocate(rows.count, sizeof *answers);
    if (rows.count > MAX_MEASURED_ROWS)
        complain("a device can be asked about at most %s launches at once; narrow the sweep",
                 count_text(MAX_MEASURED_ROWS).text);
    else
        status = measure_launches(options, device, launches.items, rows.count, answers);
    if (!status && !plan->measurements) {
        plan->measurements = allocate(plan->row_count, sizeof *plan->measurements);
        for (int64_t row = 0; row < plan->row_count; row++)
            plan->measurements[row] = measurement_new();
    }
    for (size_t i = 0; !status && i < rows.count; i++)
        plan->measurements[rows.items[i]] = answers[i];
    free(answers);
    free(rows.items);
    free(launches.items);
    return status;
}

Status ask_hardware(const Options *options, Plan *plan)
{
    LIST_OF(const Device *) asked = {0};
    Status status = STATUS_ANSWERED;
    for (size_t i = 0; i < plan->subjects.count && !status; i++) {
        const Subject *subject = &plan->subjects.items[i];
        bool wanted = is_to_be_asked(options, subject);
        for (size_t earlier = 0; wanted && earlier < asked.count; earlier++)
            wanted = asked.items[earlier] != subject->device;
        if (wanted) {
            *APPEND(&asked) = subject->device;
            status = ask_device(options, plan, subject->device);
        }
    }
    free(asked.items);
    return status;
}
