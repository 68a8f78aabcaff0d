/* Finds a module's files on this machine. Only one that has the module's id is taken. */
#pragma once

#include <glib.h>
#include <libelf.h>

/* Where to look, beside the module's own path and the system's debug files. All zeros is nowhere
 * else. */
typedef struct {
    GStrv folders;         /* and all below them */
    gboolean asks_servers; /* those of DEBUGINFOD_URLS, if the user has set that */
    GHashTable *found;     /* what the folders have, once they have been searched */
} ProfSearchPath;

void prof_search_path_clear(ProfSearchPath *search);

/* Either may be NULL, and both may be one file. */
typedef struct {
    Elf *code, *debug;
    gboolean is_other_build; /* there is a file at its path, with another id */
} ProfModuleFiles;

ProfModuleFiles prof_module_files_find(const char *path, const char *id, ProfSearchPath *search);
void prof_module_files_clear(ProfModuleFiles *files);

/* NULL if it has none, or none with any content. */
Elf_Scn *prof_elf_find_section(Elf *elf, const char *name);
