#include "cli/source/flags.h"

#include <string.h>

#define BLANKS " \t\r\n"

bool flags_split(const char *text, Arena *arena, Arguments *words, Error *error)
{
    char *out = arena_allocate(arena, strlen(text) + 1);
    while (*(text += strspn(text, BLANKS))) {
        *APPEND(words) = out;
        char quote = '\0';
        for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
            bool escapes = *text == '\\' && text[1] && quote != '\'' &&
                           (!quote || text[1] == '"' || text[1] == '\\');
            if (escapes)
                *out++ = *++text;
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? '\0' : *text;
            else
                *out++ = *text;
        }
        *out++ = '\0';
        if (quote)
            return FAIL(error, "--cflags has a %c that is not closed", quote);
    }
    return true;
}

void arguments_add_all(Arguments *words, const char *const *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *APPEND(words) = more[i];
}

const char *path_as_word(const char *path, Arena *arena)
{
    return *path == '-' || *path == '@' ? arena_format(arena, "./%s", path) : path;
}
