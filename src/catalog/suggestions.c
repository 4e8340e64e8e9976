#include "catalog/suggestions.h"

#include <stdlib.h>

#include "base/text.h"
#include "catalog/architectures.h"
#include "catalog/names.h"

enum { NEAREST = 4, MUCH_FURTHER = 2, MOST_CANDIDATES = 10, LONGEST_QUOTE = 80 };

/* The best few ids so far, nearest first. */
typedef struct {
    struct {
        const char *id;
        long distance;
    } items[MOST_CANDIDATES + 1];
    size_t count, limit;
} Shortlist;

static void offer(Shortlist *list, const char *id, long distance)
{
    size_t at = list->count;
    for (; at > 0 && list->items[at - 1].distance > distance; at--)
        list->items[at] = list->items[at - 1];
    list->items[at].id = id;
    list->items[at].distance = distance;
    list->count += list->count < list->limit;
}

/* The number in sm_85, 8.5 or gfx90b; UNKNOWN unless the name is one of `family`'s. */
static long architecture_number(const Name *name, Family family)
{
    const char *digits = name->text + strcspn(name->text, "0123456789");
    char prefix[sizeof name->text] = "";
    memcpy(prefix, name->text, digits - name->text);
    if (!*digits)
        return UNKNOWN;
    if (family == FAMILY_AMD && text_equal(prefix, "gfx"))
        return smaller(strtol(digits, NULL, 16), INT32_MAX);
    char *rest;
    long number = smaller(strtol(digits, &rest, 10), INT16_MAX);
    bool dotted = rest[0] == '.' && rest[1] >= '0' && rest[1] <= '9';
    bool prefixed =
        text_equal(prefix, "sm") || text_equal(prefix, "compute") || text_equal(prefix, "cc");
    if (family != FAMILY_NVIDIA || !(prefixed || (dotted && !*prefix)))
        return UNKNOWN;
    return dotted ? 10 * number + (rest[1] - '0') : number;
}

static Shortlist nearest_architectures(const Name *name)
{
    Shortlist list = {.limit = NEAREST};
    const Architecture *row;
    for (size_t i = 0; (row = architecture_at(i)); i++) {
        long number = architecture_number(name, row->family);
        Name known = name_read(row->name);
        if (number != UNKNOWN)
            offer(&list, row->name, labs(number - architecture_number(&known, row->family)));
    }
    return list;
}

/* The products whose names hold the name, and the architectures of a generation such as Ampere. */
static Shortlist candidates(const Name *name)
{
    Shortlist list = {.limit = MOST_CANDIDATES};
    const Architecture *row;
    for (size_t i = 0; (row = architecture_at(i)); i++)
        if (row->generation && text_equal(name_read(row->generation).text, name->text))
            offer(&list, row->name, 0);
    for (const ProductTable *const *table = product_tables; *table; table++)
        for (size_t i = 0; i < (*table)->count; i++)
            if (name_is_part_of(name, &(*table)->rows[i]))
                offer(&list, (*table)->rows[i].id, 0);
    return list;
}

static Shortlist nearest_names(const Name *name)
{
    Shortlist list = {.limit = NEAREST};
    for (const ProductTable *const *table = product_tables; *table; table++)
        for (size_t i = 0; i < (*table)->count; i++) {
            const Product *product = &(*table)->rows[i];
            offer(&list, product->id, name_distance(name, product, (*table)->brand_words));
        }
    const Architecture *row;
    for (size_t i = 0; (row = architecture_at(i)); i++)
        offer(&list, row->name,
              OTHER_MODEL_DISTANCE + text_distance(name->text, name_read(row->name).text));
    while (list.items[list.count - 1].distance > list.items[0].distance + MUCH_FURTHER)
        list.count--;
    return list;
}

static void refuse(const char *typed, const char *problem, const Shortlist *list, Error *error)
{
    Arena arena = {0};
    const char *ids = list->items[0].id;
    for (size_t i = 1; i < list->count; i++)
        ids = arena_format(&arena, "%s%s%s", ids, i + 1 < list->count ? ", " : " or ",
                           list->items[i].id);
    int quoted = (int)text_fit(typed, LONGEST_QUOTE);
    error_set(error, "%s '%.*s%s'; did you mean %s? --catalog lists them all", problem, quoted,
              typed, typed[quoted] ? "..." : "", ids);
    arena_free(&arena);
}

void suggest_devices(const char *typed, Error *error)
{
    Name name = name_read(typed);
    const char *problem = "unknown architecture";
    if (text_equal(name.text, "cpu") || text_equal(name.text, "gpu") ||
        text_equal(name.text, "pocl")) {
        error_set(error,
                  "unknown device '%s'; --list gives the ids of live ones, such as 0 or opencl:0",
                  typed);
        return;
    }
    Shortlist list = nearest_architectures(&name);
    if (!list.count) {
        list = candidates(&name);
        problem = list.count > 1 ? "ambiguous device" : "unknown device";
    }
    if (!list.count)
        list = nearest_names(&name);
    refuse(typed, problem, &list, error);
}
