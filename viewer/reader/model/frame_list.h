/* Frames that the user has chosen: a site's blocks or spans, or the times between its events.
 * Unlike marked ones they may be on many threads, and may overlap. A list never changes. */
#pragma once

#include "reader/model/capture.h"

enum {
    PROF_MOST_LISTED_FRAMES = 10000000,
    PROF_FRAMES_PER_LEAF = 4096,
};

/* The id of the track on which they are drawn, which the capture gives for no other. */
#define PROF_FRAME_LIST_TRACK G_MAXUINT32

typedef struct {
    ProfRange range;
    guint32 track, descriptor;
} ProfListedFrame;

typedef struct {
    GArray *frames; /* ProfListedFrame, in the order of their beginnings */
    ProfStats stats;
    GHashTable *tracks; /* the ids of those that they are on, as a set */
    /* In its pyramid of frames, a leaf has places in `frames` where others have packets. */
    ProfTrack track;

    /* For the next list to go on from: by track, the time of the last instant that begins a frame;
     * and how many packets have been read. */
    GHashTable *marks;
    guint n_packets;
} ProfFrameList;

/* Takes over the first two. */
ProfFrameList *prof_frame_list_new(GArray *frames, GHashTable *marks, guint n_packets);
void prof_frame_list_free(ProfFrameList *list, ProfSummaryCache *summaries);

/* Fills in the slices of the leaf that begins at a place, and returns how many there are. */
guint prof_frame_list_get_slices(const ProfFrameList *list, guint first, ProfSlice *slices);
