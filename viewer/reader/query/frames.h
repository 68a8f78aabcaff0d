/* Finds frames by their time or their number. The caller does not hold the capture's lock. */
#pragma once

#include "base/progress.h"
#include "reader/query/pick.h"

typedef struct {
    guint64 number; /* from 1, or as it was before a cut */
    ProfRange range;
    guint32 descriptor; /* of what it stands for, where it is not marked */
    guint32 track;      /* which that is on */
} ProfFrame;

typedef void ProfFrameFunc(const ProfFrame *frame, gpointer data);

/* Gives the frames that lie wholly in the range, in the order of their beginnings. Those that the
 * user has chosen may overlap. */
gboolean prof_capture_read_frames(ProfCapture *capture, ProfRange range, ProfFrameFunc *func,
                                  gpointer data, const ProfProgress *progress, GError **error);

/* Those that the capture has of `n` numbers, which are in order, as a GArray of ProfFrame. */
GArray *prof_capture_dup_frames(ProfCapture *capture, const guint64 *numbers, guint n);

/* These fail if there is no such frame. */
gboolean prof_capture_find_frame(ProfCapture *capture, guint64 number, ProfFrame *frame,
                                 GError **error);
gboolean prof_capture_find_slowest_frame(ProfCapture *capture, ProfRange range, ProfFrame *frame,
                                         const ProfProgress *progress, GError **error);

guint64 prof_capture_count_frames(ProfCapture *capture);

/* The number of the frame that has `position` others before it, or 0. Numbers skip the frames that
 * were not recorded. */
guint64 prof_capture_number_frame(ProfCapture *capture, guint64 position);

/* The lowest number from `least` on that a frame has, or 0. */
guint64 prof_capture_find_frame_number(ProfCapture *capture, guint64 least);

/* From the first frame's begin to the last one's end, as far as the index says. Under the lock. */
ProfRange prof_capture_get_framed_range(ProfCapture *capture);

/* The nearest frame that lies wholly before a range, or after it; or, of frames that may overlap,
 * the next in order. FALSE if there is none. */
gboolean prof_capture_find_frame_beside(ProfCapture *capture, ProfRange range, gboolean is_later,
                                        ProfFrame *frame);

/* The track of the frame that has just these times, or else of any. */
guint32 prof_capture_find_frame_track(ProfCapture *capture, ProfRange range);

/* Whether the user has chosen frames of which some are on that track. */
gboolean prof_capture_has_chosen_frames_on(ProfCapture *capture, guint32 track);

/* The lowest and the highest number that a frame which touches the range can have. */
void prof_capture_bound_frames(ProfCapture *capture, ProfRange range, guint64 *first,
                               guint64 *last);

/* What a range that is saved must keep of the frames that the capture has by itself. `budget_ns`
 * may be 0. */
struct prof_cut_origin prof_capture_find_cut_origin(ProfCapture *capture, ProfRange range,
                                                    gint64 budget_ns);

ProfPlace prof_frame_get_place(const ProfFrame *frame, ProfCapture *capture);

/* What frames are measured by, where the user has set no budget: that of the capture which this was
 * cut from, or else half as much again as the median. Under the lock. */
gint64 prof_capture_get_budget_ns(ProfCapture *capture, gint64 wanted_ns);
