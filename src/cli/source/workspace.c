#include "cli/source/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"

bool is_plain_path(const char *path)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+";
    return *path != '-' && !path[strspn(path, plain)];
}

static void hold_signals(Workspace *workspace)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, endings[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, &workspace->old_mask);
    workspace->interrupt = signalfd(-1, &held, SFD_CLOEXEC);
}

static bool link_beside(const Workspace *workspace, const char *source)
{
    char *copy = string_copy(source), *folder = realpath(dirname(copy), NULL);
    char *link = string_format("%s/beside", workspace->path);
    bool linked = folder && symlink(folder, link) == 0;
    free(link);
    free(folder);
    free(copy);
    return linked;
}

bool workspace_open(Workspace *workspace, const char *source, Error *error)
{
    /* nvcc resolves links, and pastes the result into shell commands. */
    const char *wanted = getenv("TMPDIR");
    char *resolved = wanted ? realpath(wanted, NULL) : NULL;
    const char *parent = resolved && is_plain_path(resolved) ? resolved : "/tmp";
    hold_signals(workspace);
    char *path = string_format("%s/devinfo-XXXXXX", parent);
    workspace->path = mkdtemp(path);
    bool opened = (workspace->path && link_beside(workspace, source)) ||
                  FAIL(error, "cannot make a temporary folder in %s: %s", parent, strerror(errno));
    if (!workspace->path)
        free(path);
    if (!opened)
        workspace_close(workspace);
    free(resolved);
    return opened;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void workspace_close(Workspace *workspace)
{
    enum { MOST_ROUNDS = 100, OPEN_FOLDERS = 16 };
    /* A compiler that has just been killed may still add a file. */
    for (int round = 0; round < MOST_ROUNDS && workspace->path; round++)
        if (nftw(workspace->path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) != 0 &&
            access(workspace->path, F_OK) != 0)
            break;
    free(workspace->path);
    close(workspace->interrupt);
    pthread_sigmask(SIG_SETMASK, &workspace->old_mask, NULL);
}
