/* Turns the arguments of a trace's events into values. */
#pragma once

#include "formats/chrome/names.h"
#include "formats/chrome/object.h"

typedef struct {
    ProfBuilder *builder;
    ProfNames *names;
    GByteArray *list;
    GString *name;
    guint64 n_left_out;
} ProfChromeArguments;

/* The first two are lent. */
ProfChromeArguments prof_chrome_arguments_new(ProfBuilder *builder, ProfNames *names);
void prof_chrome_arguments_clear(ProfChromeArguments *arguments);

/* Gives them to a block. They are lent until the next call. */
void prof_chrome_arguments_attach(ProfChromeArguments *arguments, const ProfEvent *event,
                                  ProfForeignSlice *slice);

/* Records them on a track, for what is no block. Each is named "`prefix`.key". */
void prof_chrome_arguments_record(ProfChromeArguments *arguments, const ProfEvent *event,
                                  const char *prefix, guint32 track, gint64 time_ns);

/* Records the one of an event that has the role of a value. */
void prof_chrome_arguments_restore(ProfChromeArguments *arguments, const ProfEvent *event,
                                   const char *group, guint32 track, gint64 time_ns);
