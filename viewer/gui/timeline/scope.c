/* The part of the capture that a viewport's figures are for. */
#include "gui/timeline/viewport-private.h"

static void announce(ProfViewport *self)
{
    g_signal_emit_by_name(self, "scoped");
    prof_viewport_update(self);
}

ProfScope prof_viewport_dup_scope(ProfViewport *self, gboolean with_frame)
{
    ProfScope scope = prof_scope_copy(&self->view.scope);
    if (with_frame && self->frame.is_set)
        scope.range = (ProfRange){self->frame.slice.begin_ns, self->frame.slice.end_ns};
    return scope;
}

void prof_viewport_set_range(ProfViewport *self, ProfRange range, gboolean is_dragged)
{
    PROF_CAPTURE_LOCKED(self->capture);
    self->view.scope.range = range;
    if (prof_scope_has_range(&self->view.scope)) {
        const ProfCapture *capture = self->capture;
        self->view.scope.range =
            (ProfRange){CLAMP(range.from_ns, prof_capture_get_begin_ns(capture),
                              prof_capture_get_end_ns(capture)),
                        CLAMP(range.to_ns, prof_capture_get_begin_ns(capture),
                              prof_capture_get_end_ns(capture))};
        self->motion = self->motion == FOLLOWING ? STILL : self->motion;
        prof_viewport_choose_frame(self, NULL);
    }
    (is_dragged ? prof_viewport_update : announce)(self);
}

void prof_viewport_choose_tracks(ProfViewport *self, ProfTrack *const *tracks, guint n,
                                 gboolean toggles)
{
    /* A new set, since reports that are being made hold the old one. */
    g_autoptr(GHashTable) before = g_steal_pointer(&self->view.scope.tracks);
    g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
    GHashTableIter ids;
    if (before && toggles) {
        g_hash_table_iter_init(&ids, before);
        for (gpointer id; g_hash_table_iter_next(&ids, &id, NULL);)
            g_hash_table_add(chosen, id);
    }
    for (guint i = 0; i < n; i++)
        if (!g_hash_table_remove(chosen, GUINT_TO_POINTER(tracks[i]->id)))
            g_hash_table_add(chosen, GUINT_TO_POINTER(tracks[i]->id));
    if (g_hash_table_size(chosen) > 0)
        self->view.scope.tracks = g_steal_pointer(&chosen);
    if (before || self->view.scope.tracks)
        announce(self);
}

void prof_viewport_set_section(ProfViewport *self, const char *name)
{
    if (g_strcmp0(self->view.scope.section, name) == 0)
        return;
    g_free(self->view.scope.section);
    self->view.scope.section = g_strdup(name);
    announce(self);
}

void prof_viewport_set_groups(ProfViewport *self, GStrv groups)
{
    g_strfreev(self->view.scope.groups);
    self->view.scope.groups = g_strdupv(groups);
    prof_session_set_groups(self->session, groups);
    announce(self);
}

void prof_viewport_set_budget(ProfViewport *self, gint64 budget_ns)
{
    if (self->view.budget_ns == budget_ns)
        return;
    self->view.budget_ns = budget_ns;
    announce(self);
}
