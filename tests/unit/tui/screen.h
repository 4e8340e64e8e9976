/* Reads a canvas back as text. */
#pragma once

#include <limits.h>

#include "ui/tui/canvas.h"

/* Valid until the next call. The locale must be a UTF-8 one. */
static inline const char *screen_text(const Canvas *canvas)
{
    static Writer text = {.fd = -1};
    text.length = 0;
    for (int i = 0; i < canvas->width * canvas->height; i++) {
        char bytes[MB_LEN_MAX];
        if (canvas->cells[i].code)
            write_bytes(&text, bytes, wcrtomb(bytes, canvas->cells[i].code, &(mbstate_t){0}));
        if ((i + 1) % canvas->width == 0)
            write_char(&text, '\n');
    }
    return writer_text(&text);
}
