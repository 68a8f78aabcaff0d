/* What a server shows: one session at a time, which every browser shares. */
#pragma once

#include "reader/query/search.h"
#include "tables/report.h"
#include "view/session.h"

#include <pthread.h>

/* One capture, and the answers that are worth keeping for the next request. Any thread. */
typedef struct {
    ProfCapture *capture;
    guint number; /* from 1 */

    pthread_mutex_t lock;
    GHashTable *searches, *reports; /* see search.c and tables.c */
    gint64 frames_chosen_us;
} ProfServedRun;

ProfServedRun *prof_served_run_ref(ProfServedRun *run);
void prof_served_run_unref(ProfServedRun *run);

/* What the user has asked for. The texts are lent for good, and may be NULL. */
typedef struct {
    const char *frames_of, *preset;
    gint64 budget_ns;
    gboolean can_choose; /* a browser may choose the programs */
} ProfServedOptions;

/* For the main thread. */
typedef struct {
    ProfServedOptions options;
    ProfSession *session;          /* NULL until there is one */
    ProfServedRun *run, *last_run; /* each may be NULL */
    GStrv groups;                  /* of the preset that was used last, or NULL */
    char *failure;                 /* of the session, or NULL */
} ProfServed;

void prof_served_clear(ProfServed *served);

/* From then on, it also follows the session's programs when they are started again. */
void prof_served_set_session(ProfServed *served, ProfSession *session);

void prof_served_set_groups(ProfServed *served, GStrv groups);

/* "choosing", "file", "recording", "stopped" or "gone". */
const char *prof_served_name_state(const ProfServed *served);
