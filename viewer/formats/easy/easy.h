/* easy_profiler's files, of versions 1.0 to 2.1, and its protocol. All numbers are little-endian.
 */
#pragma once

#include "formats/builder.h"
#include "formats/importer.h"

enum {
    PROF_EASY_SIGNATURE = 0x45617379,
    PROF_EASY_DEFAULT_COLOR = 0xffecb3, /* for which ours is the viewer's choice */
};

#define PROF_EASY_VERSION(major, minor, patch) ((guint32)(major) << 24 | (minor) << 16 | (patch))

/* A descriptor's type. */
enum {
    PROF_EASY_EVENT,
    PROF_EASY_BLOCK,
    PROF_EASY_VALUE,
};

/* A value's type is ours for every number, since it has "char" where we have nothing. */
enum {
    PROF_EASY_BOOL,
    PROF_EASY_CHAR,
};

gboolean prof_is_easy(const guint8 *bytes, gsize size);
ProfImportFunc prof_import_easy;

/* For the bridge, which reads several captures into one. A site's id is PROF_DESCRIPTOR_FIRST_SITE
 * more than it is in the file. */
typedef struct {
    ProfBuilder *builder;
    GHashTable *tracks; /* by thread id */
    GArray *sites;      /* struct prof_descriptor; a hole has no name */

    /* Of the latest file. */
    guint32 version;
    guint64 process_id, ticks_per_second, n_unreadable;
    GPtrArray *bookmarks;
    gboolean is_cut;
} ProfEasyReader;

ProfEasyReader prof_easy_reader_new(void);
void prof_easy_reader_clear(ProfEasyReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProfEasyReader, prof_easy_reader_clear)

/* A whole file, into the builder. */
gboolean prof_easy_read(ProfEasyReader *reader, ProfInput *input, GError **error);

/* These replace the sites. FALSE if the input ends first, or is past a limit. */
gboolean prof_easy_read_sites(ProfEasyReader *reader, ProfInput *input, guint64 n);
void prof_easy_write_sites(const ProfEasyReader *reader, ProfWriter *writer);

/* The next `size` bytes as a number, or 0 if there are none. */
guint64 prof_easy_take_number(ProfInput *input, gsize size);

/* As ProfImporter has it. */
GSocket *prof_bridge_easy(GSocketConnection *program);
