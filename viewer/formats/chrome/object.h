/* Parses one JSON object of a trace: an event, or the envelope that is around the list of them. */
#pragma once

#include "formats/input.h"

typedef enum {
    PROF_FIELD_NAME,
    PROF_FIELD_CATEGORY,
    PROF_FIELD_PHASE,
    PROF_FIELD_TIME,
    PROF_FIELD_DURATION,
    PROF_FIELD_PROCESS,
    PROF_FIELD_THREAD,
    PROF_FIELD_ID,
    PROF_FIELD_SCOPE,
    PROF_FIELD_ROLE, /* for these three, see chrome.h */
    PROF_FIELD_CUT,
    PROF_FIELD_DEPTH,
    PROF_FIELD_LOCAL_ID, /* which is the process's own */
    PROF_FIELDS,
} ProfField;

enum {
    PROF_FIELD_SIZE = 8256, /* no power of two, so that the fields do not compete for the cache */
    PROF_ARGUMENTS_SIZE = 1 << 16,
};

/* Numbers, `true` and `false` are given as they were written. What is absent, null, a list or an
 * object is "". Longer texts are cut. */
typedef struct {
    guint64 line;
    char fields[PROF_FIELDS][PROF_FIELD_SIZE];
    /* As many arguments as there is room for: a key, a NUL, a value and a NUL for each. */
    guint64 n_arguments;
    gsize argument_bytes;
    char arguments[PROF_ARGUMENTS_SIZE + 2 * PROF_FIELD_SIZE];
} ProfEvent;

#define PROF_FOR_EACH_ARGUMENT(key, value, event)                \
    for (const char *(key) = (event)->arguments, *(value);       \
         (key) < (event)->arguments + (event)->argument_bytes && \
         ((value) = (key) + strlen(key) + 1);                    \
         (key) = (value) + strlen(value) + 1)

typedef enum {
    PROF_OBJECT_WHOLE,
    PROF_OBJECT_AT_LIST, /* it has been read up to the first event under "traceEvents" */
    PROF_OBJECT_FLAWED,
    PROF_OBJECT_CUT, /* by the end of the input */
    PROF_OBJECT_TOO_LONG,
} ProfObjectStatus;

/* yajl holds a text whole. Real ones, such as a script's source, are far below this. */
#define PROF_MOST_TEXT_MIB 128

typedef struct {
    ProfObjectStatus status;
    gsize size;      /* how many of the input's next bytes have been parsed */
    char *complaint; /* if it is flawed: yajl's, about the last of them */
    gboolean is_empty;
    guint64 n_phases;                   /* the "ph" keys, at any depth, in what has been skipped */
    guint64 n_samples, n_system_events; /* of an envelope */
    ProfEvent event;
} ProfObject;

ProfObject *prof_object_new(void);
void prof_object_free(ProfObject *object);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfObject, prof_object_free)

/* The input is at a brace or, for the rest of an envelope, at a key. It stays there, so that the
 * caller can look into an object that is flawed. Only of a long one is the start skipped. */
void prof_object_parse(ProfObject *object, ProfInput *input);

/* How many "ph" keys some text has, which is how many events it was meant to have. */
guint64 prof_count_phases(const guint8 *bytes, gsize size);
