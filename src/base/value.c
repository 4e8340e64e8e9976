#include "base/value.h"

bool value_next_item(Value list, int64_t *position, Value *item)
{
    if (list.kind == VALUE_FLAGS) {
        uint64_t rest = (uint64_t)list.number >> *position;
        if (!rest)
            return false;
        *position += __builtin_ctzll(rest);
    } else if (*position >= list.number) {
        return false;
    }
    int64_t at = (*position)++;
    *item = list.kind == VALUE_INTEGERS ? (Value){VALUE_INTEGER, list.integers[at]}
                                        : value_text(list.texts[at]);
    return true;
}

static int compare_lists(Value a, Value b)
{
    for (int64_t at_a = 0, at_b = 0;;) {
        Value item_a, item_b;
        bool more_a = value_next_item(a, &at_a, &item_a);
        bool more_b = value_next_item(b, &at_b, &item_b);
        if (!more_a || !more_b)
            return more_a - more_b;
        int order = value_compare(item_a, item_b);
        if (order)
            return order;
    }
}

int value_compare(Value a, Value b)
{
    if (a.kind != b.kind || a.kind == VALUE_NULL)
        return (int)b.kind - (int)a.kind;
    if (a.kind == VALUE_TEXT)
        return strverscmp(a.text, b.text);
    if (value_is_list(a))
        return compare_lists(a, b);
    return (a.number > b.number) - (a.number < b.number);
}

void value_write(Writer *writer, Value value)
{
    if (value.kind == VALUE_INTEGER) {
        write_integer(writer, value.number);
    } else if (value.kind == VALUE_HUNDREDTHS) {
        write_hundredths(writer, value.number);
    } else if (value.kind == VALUE_BOOLEAN) {
        write_text(writer, value.number ? "true" : "false");
    } else if (value.kind == VALUE_TEXT) {
        write_text(writer, value.text);
    } else if (value_is_list(value)) {
        Value item;
        for (int64_t at = 0, written = 0; value_next_item(value, &at, &item); written++) {
            if (written)
                write_char(writer, '+');
            value_write(writer, item);
        }
    }
}
