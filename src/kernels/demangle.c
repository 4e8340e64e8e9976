/* A symbol refers back to its own parts, so a short one can stand for a name without end. */
#include "kernels/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

enum { OPTIONS = DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT, MOST_TEMPLATE_COPIES = 50000 };

typedef enum { PRINTED, MALFORMED, TOO_LONG } Outcome;

typedef struct {
    Writer text;
    jmp_buf too_long;
} Demangling;

/* libiberty takes stack for each template times each reference to a template's parameter. */
static bool fits_stack(const char *symbol)
{
    size_t templates = 0, references = 0, length = 0;
    for (; symbol[length]; length++) {
        char letter = symbol[length], next = symbol[length + 1];
        templates += letter == 'I';
        references += (letter == 'R' || letter == 'O') && (next == 'T' || next == 'S');
    }
    return length <= LONGEST_DEMANGLED_SYMBOL && templates * references <= MOST_TEMPLATE_COPIES;
}

static void append_piece(const char *piece, size_t length, void *context)
{
    Demangling *name = context;
    if (name->text.length + length > LONGEST_NAME)
        longjmp(name->too_long, 1);
    write_bytes(&name->text, piece, length);
}

/* The callback form allocates nothing, so leaving it by longjmp loses nothing. */
static Outcome print_name(Demangling *name, const char *symbol)
{
    name->text.length = 0;
    if (setjmp(name->too_long))
        return TOO_LONG;
    return cplus_demangle_v3_callback(symbol, OPTIONS, append_piece, name) ? PRINTED : MALFORMED;
}

/* libiberty searches the whole of a pack expansion, Dp, before it prints any. As a qualifier, VK,
   the same type is printed at once and so meets the limit. */
static bool has_endless_pack(Demangling *name, const char *symbol)
{
    if (!strstr(symbol, "Dp"))
        return false;
    char *trial = string_copy(symbol);
    for (char *pack = trial; (pack = strstr(pack, "Dp"));) {
        *pack++ = 'V';
        *pack++ = 'K';
    }
    bool endless = print_name(name, trial) == TOO_LONG;
    free(trial);
    return endless;
}

char *demangle(const char *symbol)
{
    if (!text_starts_with(symbol, "_Z") || !fits_stack(symbol))
        return NULL;
    Demangling name = {.text = writer_to_memory()};
    if (!has_endless_pack(&name, symbol) && print_name(&name, symbol) == PRINTED)
        return (char *)writer_text(&name.text);
    writer_free(&name.text);
    return NULL;
}
