/* Allocation that cannot fail: inputs are limited in size, so running out aborts. */
#pragma once

#include <stddef.h>

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *string_copy(const char *text) __attribute__((returns_nonnull));
char *string_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* A growable array that starts zeroed; free its items. APPEND gives a pointer to a new, zeroed
   last item: `*APPEND(&numbers) = 7`. */
#define LIST_OF(Type)                                                                              \
    struct {                                                                                       \
        __typeof__(Type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }
#define APPEND(list)                                                                               \
    ((list)->items =                                                                               \
         list_make_room((list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items),   \
     &(list)->items[(list)->count++])

void *list_make_room(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* Many small allocations that are freed together. It starts zeroed. */
typedef struct {
    struct ArenaChunk *chunks;
} Arena;

/* Not zeroed. */
void *arena_allocate(Arena *arena, size_t size) __attribute__((returns_nonnull));
char *arena_copy(Arena *arena, const char *text, size_t length);
char *arena_string(Arena *arena, const char *text);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
/* Moves all that `from` holds; pointers stay valid. */
void arena_adopt(Arena *arena, Arena *from);
void arena_free(Arena *arena);
