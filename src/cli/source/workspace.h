/* A private temporary folder. While it exists, the signals that would end devinfo wait. */
#pragma once

#include <signal.h>

#include "base/error.h"

typedef struct {
    char *path;    /* is_plain_path */
    int interrupt; /* readable once such a signal waits */
    sigset_t old_mask;
} Workspace;

/* It holds a link named `beside` to the folder of `source`, for use with -I. */
bool workspace_open(Workspace *workspace, const char *source, Error *error);
/* Removes it with all that it holds. A signal that has waited then takes its course. */
void workspace_close(Workspace *workspace);

/* True if no shell and no compiler's option parser finds a meaning in it. */
bool is_plain_path(const char *path);
