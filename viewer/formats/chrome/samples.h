/* Turns a trace's samples into ours: V8's profiles, and those that name a stack frame. */
#pragma once

#include "formats/chrome/names.h"
#include "formats/chrome/object.h"

typedef struct ProfSamples ProfSamples;

/* Both are lent. */
ProfSamples *prof_samples_new(ProfBuilder *builder, ProfNames *names);
void prof_samples_free(ProfSamples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfSamples, prof_samples_free)

/* FALSE if the event is of another kind. */
gboolean prof_samples_take_event(ProfSamples *samples, const ProfEvent *event);

/* What is around a trace's events, or else a whole .cpuprofile. */
void prof_samples_take_envelope(ProfSamples *samples, const ProfGathered *gathered);

/* After the last event, and before the names are written. Adds to the list `omissions`. */
gboolean prof_samples_finish(ProfSamples *samples, GString *omissions, GError **error);

/* These two come after that, and are as the builder's. */
ProfRange prof_samples_get_range(const ProfSamples *samples);
gboolean prof_samples_write(ProfSamples *samples, ProfWriter *writer, gint64 shift_ns,
                            const ProfProgress *progress, GError **error);
