/* Gives ids to a trace's processes, threads and names. */
#pragma once

#include "formats/builder.h"

typedef struct ProfNames ProfNames;

/* The builder is lent. */
ProfNames *prof_names_new(ProfBuilder *builder);
void prof_names_free(ProfNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfNames, prof_names_free)

/* Ids are compared as text, and "" is 0. Those that give a track give 0 if there are too many. */
guint32 prof_names_find_thread(ProfNames *names, const char *process, const char *thread);

/* The first with that id in any process, or else a new one in the first process. */
guint32 prof_names_find_thread_anywhere(ProfNames *names, const char *thread);

/* A process has one for its spans and the samples of its counters, and one for their updates. */
guint32 prof_names_find_shared_track(ProfNames *names, const char *process, gboolean has_updates);

void prof_names_name_process(ProfNames *names, const char *process, const char *name);
gboolean prof_names_is_first_process(ProfNames *names, const char *process);

/* A name is one site in each category. Past a limit, further names share a site, and `own_name` is
 * set to them, or else to NULL. */
guint32 prof_names_find_site(ProfNames *names, enum prof_kind kind, const char *name,
                             const char *category, const char **own_name);

/* Gives an id to one that no name is to find, and returns that. Its texts are lent. */
guint32 prof_names_define(ProfNames *names, struct prof_descriptor descriptor);

gboolean prof_names_have_overflowed(const ProfNames *names);

/* A counter that has had a fraction is a value instead. */
void prof_names_note_fraction(ProfNames *names, guint32 site);
enum prof_kind prof_names_get_kind(const ProfNames *names, guint32 site);

/* Of the first process. The name is lent. */
struct prof_process prof_names_get_first_process(const ProfNames *names);

/* The other processes, and all sites. */
void prof_names_write(const ProfNames *names, ProfWriter *writer);
