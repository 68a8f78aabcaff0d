/* Does one widget's long work on another thread. Once that has taken a moment, it shows a progress
 * bar and a button to cancel. Only the latest work counts, and none begins while it is unmapped. */
#pragma once

#include "base/progress.h"

#include <adwaita.h>

#define PROF_TYPE_BUSY prof_busy_get_type()
G_DECLARE_FINAL_TYPE(ProfBusy, prof_busy, PROF, BUSY, AdwBin)

typedef struct {
    /* On another thread. Returns its result, or NULL with an error. */
    gpointer (*work)(gpointer input, const ProfProgress *progress, GError **error);
    GDestroyNotify free_input, free_result; /* each may be NULL */
    /* Takes over the result. If the user cancels, the error says so. */
    void (*done)(gpointer owner, gpointer result, const GError *error);
} ProfWork;

/* `begin` may be NULL. It calls prof_busy_run(), if there is anything to do. `owner` is lent, and
 * is an ancestor. The signal "advanced" comes ten times a second during work. */
void prof_busy_bind(ProfBusy *self, gpointer owner, void (*begin)(gpointer owner));

/* Takes over the input. `work` is lent for good. */
void prof_busy_run(ProfBusy *self, const ProfWork *work, gpointer input);

/* The question has changed: drops what is under way, and begins again. */
void prof_busy_restart(ProfBusy *self);

/* The capture has grown: begins again, unseen, once the present work is over and has had a rest. */
void prof_busy_refresh(ProfBusy *self);

/* Drops what is under way, and what was to begin. */
void prof_busy_stop(ProfBusy *self);

gboolean prof_busy_is_working(ProfBusy *self);

/* On another thread, since a large answer takes a while to free. `data` may be NULL. */
void prof_free_later(gpointer data, GDestroyNotify destroy);

/* An error as a sentence, to be shown in place of what could not be made. */
char *prof_error_dup_sentence(const GError *error);
