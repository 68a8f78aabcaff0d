#include "view/history.h"

enum {
    MOST_STOPS = 200,
    GESTURE_PAUSE_US = 700000,
};

void prof_history_clear(ProfHistory *history)
{
    g_queue_clear_full(&history->back, g_free);
    g_queue_clear_full(&history->forward, g_free);
}

void prof_history_leave(ProfHistory *history, const ProfStop *present, gboolean is_jump)
{
    gint64 now_us = g_get_monotonic_time();
    gboolean goes_on =
        !is_jump && history->moved_us && now_us - history->moved_us < GESTURE_PAUSE_US;
    history->moved_us = is_jump ? 0 : now_us;
    if (goes_on)
        return;
    g_queue_clear_full(&history->forward, g_free);
    g_queue_push_head(&history->back, g_memdup2(present, sizeof *present));
    if (history->back.length > MOST_STOPS)
        g_free(g_queue_pop_tail(&history->back));
}

gboolean prof_history_step(ProfHistory *history, ProfStop *present, gboolean is_forward)
{
    g_autofree ProfStop *next = g_queue_pop_head(is_forward ? &history->forward : &history->back);
    if (!next)
        return FALSE;
    g_queue_push_head(is_forward ? &history->back : &history->forward,
                      g_memdup2(present, sizeof *present));
    *present = *next;
    history->moved_us = 0;
    return TRUE;
}
