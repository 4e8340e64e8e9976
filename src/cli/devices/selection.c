#include "cli/devices/selection.h"

#include <stdlib.h>

#include "catalog/products.h"
#include "ui/page.h"

Status select_devices(const Options *options, Wanted wanted, Selection *selection)
{
    *selection = (Selection){.no_gpu = !options->devices && wanted == WANT_FIRST_GPU};
    char *list = string_copy(options->devices ? options->devices : ""), *rest;
    Status status = STATUS_ANSWERED;
    for (char *name = strtok_r(list, ",", &rest); name && !status;
         name = strtok_r(NULL, ",", &rest)) {
        Error error;
        if (!catalog_find(name, APPEND(&selection->devices), &error)) {
            complain("%s", error.message);
            device_list_free(&selection->devices);
            status = STATUS_BAD_INPUT;
        }
    }
    free(list);
    return status;
}
