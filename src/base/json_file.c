#include "base/json_file.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

/* Whether the parser stopped at the end, perhaps inside a word or a character. */
static bool is_cut_short(const json_error_t *problem, const char *text, size_t size)
{
    enum { LONGEST_CHARACTER = 4 };
    enum json_error_code code = json_error_code(problem);
    size_t left = size - problem->position;
    return code == json_error_premature_end_of_input ||
           (code == json_error_invalid_utf8 && left < LONGEST_CHARACTER) ||
           (left == 0 && text[0] == '{' && text[size - 1] != '}' && text[size - 1] != '\n');
}

static bool check_document(const json_t *document, const SavedKind *kind, Error *error)
{
    double schema = json_number_value(json_object_get(document, "schema"));
    if (schema < 1)
        return FAIL(error, "it is JSON, but not devinfo's; save one with %s", kind->command);
    if (schema > JSON_SCHEMA)
        return FAIL(error, "a newer devinfo saved it, with schema %g; this one reads schema %d",
                    schema, JSON_SCHEMA);
    return json_is_array(json_object_get(document, kind->key)) ||
           FAIL(error, "it holds no %s; save one with %s", kind->key, kind->command);
}

json_t *parse_saved_json(const char *text, size_t size, const SavedKind *kind, Error *error)
{
    size_t mark = size >= 3 && memcmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    text += mark;
    size -= mark;
    json_error_t problem;
    json_t *document = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem);
    if (document && check_document(document, kind, error))
        return document;
    if (document)
        json_decref(document);
    else if (size == 0)
        error_set(error, "it is empty; save one with %s", kind->command);
    else if (memchr(text, '\0', smaller(size, 4)))
        error_set(error, "it is not UTF-8 text; save it as UTF-8");
    else if (is_cut_short(&problem, text, size))
        error_set(error, "it is truncated at line %d; copy or save it again", problem.line);
    else
        error_set(error, "it is not JSON (line %d: %s); save one with %s", problem.line,
                  problem.text, kind->command);
    return NULL;
}

json_t *load_saved_json(const char *path, const SavedKind *kind, Error *error)
{
    Writer text = writer_to_memory();
    bool read = read_whole_file(path, kind->largest, &text, error);
    json_t *document = read ? parse_saved_json(text.data, text.length, kind, error) : NULL;
    writer_free(&text);
    return document;
}
