/* nvcc marks what is private to a source file with a module id, _5184b24a_8_names_cu_20a3d616: a
   hash of the path, the file's name, another hash and sometimes the compiler's process number. */
#include "kernels/names.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "base/numbers.h"
#include "base/text.h"

#define HEX_DIGITS "0123456789abcdef"
#define STATIC_PREFIX "__nv_static_"
#define ANONYMOUS_MARK "_GLOBAL__N_"
#define INTERNAL_MARK "_INTERNAL"

/* Skips `LENGTH_text`, and gives the text. */
static Bytes take_counted(const char **cursor)
{
    char *end = NULL;
    size_t length = isdigit((unsigned char)**cursor) ? strtoul(*cursor, &end, 10) : 0;
    if (!length || *end != '_' || strnlen(end + 1, length) < length)
        return (Bytes){0};
    *cursor = end + 1 + length;
    return (Bytes){(const unsigned char *)end + 1, length};
}

/* With -rdc, a static kernel is __nv_static_LENGTH_ID_SYMBOL. */
static const char *without_static_prefix(const char *symbol)
{
    if (!text_starts_with(symbol, STATIC_PREFIX))
        return symbol;
    const char *rest = symbol + strlen(STATIC_PREFIX);
    return take_counted(&rest).size && rest[0] == '_' && rest[1] ? rest + 1 : symbol;
}

/* Where nvcc adds a prefix, clang adds a suffix. */
static size_t length_without_hash(const char *symbol)
{
    size_t length = strlen(symbol), end = length;
    while (end && strchr(HEX_DIGITS, symbol[end - 1]))
        end--;
    const char *const marks[] = {".intern.", "__intern__"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (end > strlen(marks[i]) && text_starts_with(symbol + end - strlen(marks[i]), marks[i]))
            return end - strlen(marks[i]);
    return length;
}

typedef struct {
    char *text;
    size_t length, capacity;
    jmp_buf too_long;
} Demangling;

/* A short symbol can refer back to itself until its name has no end in sight. */
static void append_piece(const char *piece, size_t length, void *context)
{
    Demangling *name = context;
    if (name->length + length > LONGEST_NAME)
        longjmp(name->too_long, 1);
    if (name->length + length >= name->capacity) {
        name->capacity = 2 * (name->length + length) + KIB;
        name->text = reallocate(name->text, name->capacity, 1);
    }
    memcpy(name->text + name->length, piece, length);
    name->length += length;
    name->text[name->length] = '\0';
}

/* libiberty takes stack for each template times each reference to a template's parameter. */
static bool fits_stack(const char *symbol)
{
    size_t templates = 0, references = 0, length = 0;
    for (; symbol[length]; length++) {
        char letter = symbol[length], next = symbol[length + 1];
        templates += letter == 'I';
        references += (letter == 'R' || letter == 'O') && (next == 'T' || next == 'S');
    }
    return length <= LONGEST_DEMANGLED_SYMBOL && templates * references <= 50000;
}

/* The callback form allocates nothing, so leaving it by longjmp loses nothing. */
static bool demangle(const char *symbol, Demangling *name)
{
    if (setjmp(name->too_long))
        return false;
    return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT, append_piece,
                                      name);
}

/* Skips a module id as far as the source file's name, and gives that. */
static Bytes take_source_name(const char **cursor)
{
    const char *id = *cursor;
    if (id[0] != '_' || strspn(id + 1, HEX_DIGITS) != 8 || id[9] != '_')
        return (Bytes){0};
    id += 10;
    Bytes name = take_counted(&id);
    if (name.size)
        *cursor = id;
    return name;
}

static void drop_internal_namespaces(char *name)
{
    char *from = strstr(name, INTERNAL_MARK "_"), *to = from;
    if (!from)
        return;
    while (*from) {
        char *word_end = from;
        while (isalnum((unsigned char)*word_end) || *word_end == '_')
            word_end++;
        size_t length = larger(word_end - from, 1);
        const char *id = text_starts_with(from, INTERNAL_MARK) ? from + strlen(INTERNAL_MARK) : "";
        if (take_source_name(&id).size && text_starts_with(word_end, "::"))
            length += strlen("::");
        else
            to = (char *)memmove(to, from, length) + length;
        from += length;
    }
    *to = '\0';
}

static const char *bare_symbol(Arena *arena, const char *symbol)
{
    symbol = without_static_prefix(symbol);
    size_t length = length_without_hash(symbol);
    return symbol[length] ? arena_copy(arena, symbol, length) : symbol;
}

const char *symbol_name(Arena *arena, const char *symbol)
{
    symbol = bare_symbol(arena, symbol);
    if (!text_starts_with(symbol, "_Z") || !fits_stack(symbol))
        return symbol;
    Demangling name = {0};
    if (demangle(symbol, &name) && name.length) {
        drop_internal_namespaces(name.text);
        symbol = arena_string(arena, name.text);
    }
    free(name.text);
    return symbol;
}

/* A mangled name follows its length, which may follow another name's last digits: the length is
   the fewest digits that come to `least`. Gives how many those are, or 0. */
static size_t length_before(const char *start, const char *name, size_t least, size_t *length)
{
    *length = 0;
    for (size_t digits = 1, scale = 1; digits <= 3 && digits <= (size_t)(name - start); digits++) {
        char digit = *(name - digits);
        if (!isdigit((unsigned char)digit))
            break;
        *length += scale * (digit - '0');
        scale *= 10;
        if (*length >= least)
            return strnlen(name, *length) == *length ? digits : 0;
    }
    return 0;
}

static size_t mark_length(const char *text)
{
    if (text_starts_with(text, ANONYMOUS_MARK))
        return strlen(ANONYMOUS_MARK);
    return text_starts_with(text, INTERNAL_MARK "_") ? strlen(INTERNAL_MARK) : 0;
}

const char *symbol_key(Arena *arena, const char *symbol)
{
    symbol = bare_symbol(arena, symbol);
    if (!strstr(symbol, ANONYMOUS_MARK) && !strstr(symbol, INTERNAL_MARK))
        return symbol;
    /* Each marked name, with its length, becomes {MARKsource}, which is never longer. */
    char *key = arena_allocate(arena, strlen(symbol) + 1), *to = key;
    for (const char *from = symbol, *plain = symbol; *from;) {
        size_t mark = mark_length(from), length = 0;
        const char *id = from + mark;
        Bytes source = mark ? take_source_name(&id) : (Bytes){0};
        size_t digits = mark ? length_before(plain, from, id - from + 1, &length) : 0;
        if (!digits) {
            *to++ = *from++;
            continue;
        }
        to = mempcpy(stpcpy(to - digits, "{"), from, mark);
        if (source.size)
            to = mempcpy(to, source.data, source.size);
        *to++ = '}';
        plain = from += length;
    }
    *to = '\0';
    return key;
}
