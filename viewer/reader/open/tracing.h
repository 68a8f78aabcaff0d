/* What a program's function tracer says, in its report or in answer to a request. docs/format.md
 * describes both. */
#pragma once

#include "base/error.h"

/* Its texts are printable, but for the pattern. */
typedef struct {
    char *pattern;                 /* that names just it */
    char *module, *name, *refusal; /* the last is NULL unless it was refused */
    gboolean is_on;
} ProfTracedFunction;

typedef struct {
    GPtrArray *functions; /* ProfTracedFunction, each once */
    GPtrArray *modules, *rules;
    GPtrArray *notes; /* a clause for each thing that went wrong, but for refusals */
    guint64 n_found;  /* of which `functions` are the first, after a search */
    guint n_on, n_refused;
} ProfTracing;

ProfTracing *prof_tracing_parse(const char *text);
void prof_tracing_free(ProfTracing *tracing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfTracing, prof_tracing_free)

/* The notes, and a clause for each reason for refusing, with the first few functions. */
GStrv prof_tracing_dup_complaints(const ProfTracing *tracing);

/* What it takes to ask a running program. It can be used on any thread, and each request has a
 * connection of its own. */
typedef struct {
    char *address, *token;
} ProfTracer;

ProfTracer *prof_tracer_new(const char *address, const char *token);
void prof_tracer_free(ProfTracer *tracer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfTracer, prof_tracer_free)

/* Waits for the answer. Fails if the program does not allow it. */
ProfTracing *prof_tracer_ask(const ProfTracer *tracer, const char *verb, const char *argument,
                             GCancellable *cancellable, GError **error);
