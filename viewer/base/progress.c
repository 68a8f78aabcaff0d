#include "base/progress.h"

ProfProgress prof_progress_part(const ProfProgress *progress, guint part, guint n)
{
    ProfProgress own = progress ? *progress : (ProfProgress){0};
    double share = (1 - own.before - own.after) / n;
    own.before += share * part;
    own.after += share * (n - 1 - part);
    return own;
}

gboolean prof_progress_go_on(const ProfProgress *progress, guint64 done, guint64 all,
                             GError **error)
{
    if (!progress)
        return TRUE;
    double share = (1 - progress->before - progress->after) * (double)done / (double)MAX(all, 1);
    if (progress->report)
        progress->report(progress->before + share, progress->data);
    return !g_cancellable_set_error_if_cancelled(progress->cancellable, error);
}
