/* Writes a capture, packet by packet. After a failure it writes nothing more, and
 * prof_writer_finish() says why. */
#pragma once

#include "format/run_writer.h"
#include "reader/model/capture.h"

typedef struct ProfWriter ProfWriter;

/* Begins an empty file with a preamble and the info, if there is any. The file is lent. */
ProfWriter *prof_writer_new(const struct prof_file *file, const struct prof_info *info);
void prof_writer_free(ProfWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfWriter, prof_writer_free)

/* Writes what is still held back, and gives the file's size. Returns 0 or a negative errno. */
int prof_writer_finish(ProfWriter *writer, guint64 *size_bytes);
gboolean prof_writer_has_failed(const ProfWriter *writer);

/* Texts that are too long are cut. It may come in the middle of a run. */
void prof_writer_define(ProfWriter *writer, const struct prof_descriptor *descriptor);

/* Between runs: an empty packer to fill with any other packet, and the way to add that. */
struct prof_packer *prof_writer_get_packer(ProfWriter *writer);
void prof_writer_add(ProfWriter *writer, gsize packet_bytes);

/* Adds a packet of another file as it is. Returns 0 or a negative errno. */
int prof_writer_copy_packet(ProfWriter *writer, const struct prof_file *file, guint64 offset);

/* ProfBookmark, if there are any. */
void prof_writer_add_bookmarks(ProfWriter *writer, const GPtrArray *bookmarks);

/* One track's records at a time. The track's name is lent until the run has ended. */
void prof_writer_begin_run(ProfWriter *writer, const struct prof_track *track,
                           const struct prof_open_block *open, guint32 depth);

/* Has the columns of another run that this release does not know written with this one, unless they
 * are larger than any that it writes itself. They are lent until the run has ended. */
void prof_writer_keep_columns(ProfWriter *writer, const struct prof_run *source);

/* The run, with room for one more record. One that is full is split. */
gboolean prof_writer_is_run_full(const ProfWriter *writer);
struct prof_run_writer *prof_writer_get_run(ProfWriter *writer);

/* Forgets the run's records so far, and keeps where they have brought the track. */
void prof_writer_restart_run(ProfWriter *writer, gint64 from_ns);

/* Leaves the `n` innermost blocks unfinished at that time, by going on in a run that lacks them.
 * Their time is no part of their parent's self time. */
void prof_writer_abandon_blocks(ProfWriter *writer, guint32 n, gint64 time_ns);

/* Goes on in a run in which what began before that time is cut. */
void prof_writer_set_cutoff(ProfWriter *writer, gint64 cutoff_ns);

void prof_writer_end_run(ProfWriter *writer, gboolean has_ended);
