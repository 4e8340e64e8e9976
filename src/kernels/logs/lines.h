/* Skips to the lines of a log that may matter, and takes them apart. */
#pragma once

#include "base/writer.h"

/* What is left of a line, which does not end in a NUL. */
typedef struct {
    const char *at, *end;
} Cursor;

typedef struct {
    const char *at, *end;
    const char *searched;  /* no marker starts between `at` and here */
    const char *newline;   /* the next one from `at` on, once it is known */
    const char *start;     /* of the latest line, in the log itself */
    Writer without_colour; /* free it */
} Lines;

/* A line is valid until the next call, and has no colour codes and no blanks at its ends. */
bool lines_next(Lines *lines, Cursor *line);
/* The next line that holds one of the words in lines.c, if that word starts before `limit`. */
bool lines_next_marked(Lines *lines, const char *limit, Cursor *line);

/* Each skips blanks first, and moves only if it is true. A space in `words` is any blanks. */
bool take(Cursor *cursor, const char *words);
bool take_number(Cursor *cursor, int32_t *number);
/* Moves past the first `text`. `before`, unless it is NULL, gets what it passed over. */
bool take_through(Cursor *cursor, const char *text, Cursor *before);

/* The number that `text` ends with, blanks aside. */
bool last_number(Cursor text, int32_t *number);

static inline size_t cursor_length(Cursor cursor)
{
    return cursor.end - cursor.at;
}

static inline bool cursor_holds(Cursor cursor, const char *text)
{
    return take_through(&cursor, text, NULL);
}
