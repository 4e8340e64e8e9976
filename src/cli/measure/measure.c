#include "cli/measure/measure.h"

#include <unistd.h>

#include "base/child.h"
#include "cli/measure/inquiry.h"
#include "ui/page.h"

enum { QUIET_MS = 500, REDRAW_MS = 100 };

static void wait_showing_progress(Inquiry *inquiry)
{
    Writer terminal = writer_to_fd(STDERR_FILENO);
    int64_t next_ms = monotonic_ms() + QUIET_MS;
    int width = 0;
    for (; !inquiry_step(inquiry); wait_readable(inquiry_fd(inquiry))) {
        size_t answered = inquiry_answered(inquiry), asked = inquiry_asked(inquiry);
        if (monotonic_ms() < next_ms || answered == asked)
            continue;
        Label line = label_format("Measured %s of %s launches", count_text((int64_t)answered).text,
                                  count_text((int64_t)asked).text);
        write_format(&terminal, "\r%s", line.text);
        writer_flush(&terminal);
        width = (int)strlen(line.text);
        next_ms = monotonic_ms() + REDRAW_MS;
    }
    if (width)
        write_format(&terminal, "\r%*s\r", width, "");
    writer_flush(&terminal);
    writer_free(&terminal);
}

Status measure_launches(const Options *options, const Device *device, const Launch *launches,
                        size_t count, Measurement *measurements)
{
    for (size_t i = 0; i < count; i++)
        measurements[i] = measurement_new();
    if (options->request.measure && device->origin != ORIGIN_LIVE) {
        complain("--measure needs a live device, and %s is %s; choose one from devinfo --list",
                 device->id, device->origin == ORIGIN_SNAPSHOT ? "a saved one" : "built in");
        return STATUS_BAD_INPUT;
    }
    Inquiry *inquiry = inquiry_start(
        &(InquirySpec){device, launches, count, options->request.measure, options->timeout_ms});
    if (!inquiry)
        return STATUS_ANSWERED;
    if (isatty(STDERR_FILENO))
        wait_showing_progress(inquiry);
    Error error;
    bool answered = inquiry_finish(inquiry, measurements, &error);
    inquiry_free(inquiry);
    if (answered)
        return STATUS_ANSWERED;
    if (options->request.measure) {
        complain("cannot measure on %s: %s", device->id, error.message);
        return STATUS_NO_DEVICE;
    }
    /* A GPU that is in use still gets the answer that its built-in row would. */
    complain("cluster counts on %s are upper bounds, because %s", device->id, error.message);
    return STATUS_ANSWERED;
}
