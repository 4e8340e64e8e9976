/* What a key does. */
#include <limits.h>
#include <wctype.h>

#include "ui/tui/fields.h"
#include "ui/tui/views.h"

const ViewSpec *const view_table[VIEW_COUNT] = {&occupancy_view, &devices_view, &compare_view,
                                                &kernels_view,   &help_page,    &notes_page};

void open_prompt(Explorer *explorer, const char *text)
{
    explorer->prompt = (Prompt){true, phrase_format("%s", text)};
}

/* False if the key is not one that edits. */
static bool edit_line(Phrase *line, Key key)
{
    char *text = line->text, bytes[MB_LEN_MAX];
    size_t length = strlen(text);
    if (key == PRESS_CONTROL_U) {
        length = 0;
    } else if (key == PRESS_BACKSPACE) {
        while (length && (text[--length] & 0xC0) == 0x80)
            continue;
    } else if (key < PRESS_UP && iswprint(key)) {
        size_t added = wcrtomb(bytes, key, &(mbstate_t){0});
        if (added < sizeof line->text - length)
            length = (char *)mempcpy(text + length, bytes, added) - text;
    } else {
        return false;
    }
    text[length] = '\0';
    return true;
}

static void type_value(Explorer *explorer, Key key)
{
    Prompt *prompt = &explorer->prompt;
    Error error;
    if (edit_line(&prompt->line, key))
        return;
    bool accepts = key == PRESS_ENTER || key == PRESS_UP || key == PRESS_DOWN;
    if (accepts && *prompt->line.text &&
        !field_type(explorer, selected_field(explorer), prompt->line.text, &error)) {
        explorer_complain(explorer, phrase_format("'%.24s': %s", prompt->line.text, error.message));
    } else if (accepts || key == PRESS_ESCAPE) {
        prompt->open = false;
        if (key >= PRESS_UP)
            occupancy_view.act(explorer, intent_of(VIEW_OCCUPANCY, key));
    }
}

static void type_search(Explorer *explorer, Key key)
{
    const ViewSpec *view = view_table[explorer->view];
    Prompt *prompt = &explorer->prompt;
    prompt->open = key != PRESS_ENTER && key != PRESS_ESCAPE;
    if (key == PRESS_ESCAPE)
        view->search(explorer, "");
    else if (edit_line(&prompt->line, key))
        view->search(explorer, prompt->line.text);
    else if (key == PRESS_UP || key == PRESS_DOWN)
        view->act(explorer, intent_of(explorer->view, key));
}

static void toggle_page(Explorer *explorer, View page)
{
    explorer_show(explorer, explorer->view == page ? explorer->tab : page);
}

void explorer_press(Explorer *explorer, Key key)
{
    explorer->message = (Phrase){""};
    if (explorer->prompt.open) {
        (explorer->view == VIEW_OCCUPANCY ? type_value : type_search)(explorer, key);
        return;
    }
    Intent intent = intent_of(explorer->view, key);
    switch (intent.action) {
    case ACTION_SHOW_VIEW:
        explorer_show(explorer, intent.variant);
        break;
    case ACTION_NEXT_VIEW:
        explorer_show(explorer, ((int)explorer->tab + TAB_COUNT + intent.direction) % TAB_COUNT);
        break;
    case ACTION_HELP:
    case ACTION_NOTES:
        toggle_page(explorer, intent.action == ACTION_HELP ? VIEW_HELP : VIEW_NOTES);
        break;
    case ACTION_UNDO:
        explorer_undo(explorer);
        break;
    case ACTION_REPAINT:
        explorer->wants_repaint = true;
        break;
    case ACTION_QUIT:
        explorer->wants_to_quit = true;
        break;
    default:
        if (!view_table[explorer->view]->act(explorer, intent) && intent.action == ACTION_BACK)
            explorer_show(explorer,
                          explorer->view == explorer->tab ? explorer->tab_before : explorer->tab);
    }
}
