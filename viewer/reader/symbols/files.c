#include "reader/symbols/files.h"

#include "format/causes.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib/gstdio.h>
#include <sys/auxv.h>

#define DEBUG_FOLDER "/usr/lib/debug"

enum {
    MOST_DEPTH = 16
};

Elf_Scn *prof_elf_find_section(Elf *elf, const char *name)
{
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
            return section;
    }
    return NULL;
}

static char *dup_id(Elf *elf, const GStatBuf *status)
{
    const guint8 *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, (const void **)&bytes);
    GString *id = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(id, "%02x", bytes[i]);
    if (size <= 0)
        g_string_printf(id, PROF_STAMP_FORMAT, (intmax_t)status->st_size,
                        (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
    return g_string_free(id, FALSE);
}

/* It keeps no descriptor. It is mapped only while its id is read, since a build may write over the
 * file in place. NULL if it is no ELF file. */
static Elf *open_elf(const char *path, Elf_Cmd how, char **id)
{
    GStatBuf status;
    int fd = g_stat(path, &status) == 0 && S_ISREG(status.st_mode)
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    Elf *elf = fd >= 0 ? elf_begin(fd, how, NULL) : NULL;
    if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0))
        g_clear_pointer(&elf, elf_end);
    if (fd >= 0)
        close(fd);
    *id = elf ? dup_id(elf, &status) : NULL;
    return elf;
}

static char *dup_id_of_file(const char *path)
{
    char *id;
    elf_end(open_elf(path, ELF_C_READ_MMAP, &id));
    return id;
}

static gboolean has_all(const ProfModuleFiles *files)
{
    return files->code && files->debug && prof_elf_find_section(files->debug, ".debug_info");
}

static int rank_as_debug(Elf *elf)
{
    return !elf ? 0
           : prof_elf_find_section(elf, ".debug_info")
               ? 2
               : prof_elf_find_section(elf, ".symtab") != NULL;
}

static void take(ProfModuleFiles *files, Elf *elf)
{
    if (!files->code && prof_elf_find_section(elf, ".text"))
        files->code = elf;
    if (rank_as_debug(elf) > rank_as_debug(files->debug)) {
        if (files->debug != files->code)
            elf_end(files->debug);
        files->debug = elf;
    }
    if (elf != files->code && elf != files->debug)
        elf_end(elf);
}

/* Returns whether there is an ELF file there with another id. */
static gboolean try_file(ProfModuleFiles *files, const char *path, const char *id)
{
    g_autofree char *its_id = has_all(files) ? NULL : dup_id_of_file(path), *read_id = NULL;
    Elf *elf = g_strcmp0(its_id, id) == 0 ? open_elf(path, ELF_C_READ, &read_id) : NULL;
    if (g_strcmp0(read_id, id) == 0)
        take(files, elf);
    else
        elf_end(elf);
    return its_id && strcmp(its_id, id) != 0;
}

/* The kernel's code in a process is the same in ours, until the kernel is changed. */
static void try_vdso(ProfModuleFiles *files, const char *id)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    Elf *elf = header ? elf_memory((char *)header,
                                   header->e_shoff + (gsize)header->e_shnum * header->e_shentsize)
                      : NULL;
    g_autofree char *its_id = elf ? dup_id(elf, &(GStatBuf){0}) : NULL;
    if (g_strcmp0(its_id, id) == 0)
        take(files, elf);
    else
        elf_end(elf);
}

static void try_by_id(ProfModuleFiles *files, const char *folder, const char *id)
{
    g_autofree char *path =
        strlen(id) > 2 ? g_strdup_printf("%s/.build-id/%.2s/%s.debug", folder, id, id + 2) : NULL;
    if (path)
        try_file(files, path, id);
}

/* Where GDB looks for the file that the module names. */
static void try_by_link(ProfModuleFiles *files, const char *path, const char *id)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug"}, {DEBUG_FOLDER, ""}};
    GElf_Word checksum;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name =
        files->code ? g_strdup(dwelf_elf_gnu_debuglink(files->code, &checksum)) : NULL;
    for (size_t i = 0; name && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *other = g_build_filename(places[i][0], folder, places[i][1], name, NULL);
        try_file(files, other, id);
    }
}

static void search_folder(GHashTable *found, const char *folder, int depth)
{
    g_autoptr(GDir) directory = depth < MOST_DEPTH ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *id = dup_id_of_file(path);
        if (!id && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            search_folder(found, path, depth + 1);
        if (!id)
            continue;
        if (!g_hash_table_contains(found, id))
            g_hash_table_insert(found, g_strdup(id), g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(g_hash_table_lookup(found, id), g_steal_pointer(&path));
    }
}

static void try_folders(ProfModuleFiles *files, const char *id, ProfSearchPath *search)
{
    for (char **folder = search->folders; folder && *folder; folder++)
        try_by_id(files, *folder, id);
    if (!search->found && !has_all(files)) {
        search->found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                              (GDestroyNotify)g_ptr_array_unref);
        for (char **folder = search->folders; folder && *folder; folder++)
            search_folder(search->found, *folder, 0);
    }
    const GPtrArray *paths = search->found ? g_hash_table_lookup(search->found, id) : NULL;
    for (guint i = 0; paths && i < paths->len; i++)
        try_file(files, paths->pdata[i], id);
}

/* libdwfl has the client, and asks only if DEBUGINFOD_URLS is set. */
static void try_servers(ProfModuleFiles *files, const char *id)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (const char *at = id; g_ascii_isxdigit(at[0]) && g_ascii_isxdigit(at[1]); at += 2)
        g_byte_array_append(
            bytes,
            &(guint8){(guint8)(g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]))}, 1);
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = bytes->len > 0 ? dwfl_report_module(session, id, 0, 1) : NULL;
    char *name = NULL;
    int fd = module && dwfl_module_report_build_id(module, bytes->data, bytes->len, 0) == 0
                 ? dwfl_standard_find_debuginfo(module, NULL, id, 0, NULL, NULL, 0, &name)
                 : -1;
    if (fd >= 0) {
        g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
        try_file(files, path, id);
        close(fd);
    }
    free(name);
    dwfl_end(session);
}

ProfModuleFiles prof_module_files_find(const char *path, const char *id, ProfSearchPath *search)
{
    ProfModuleFiles files = {0};
    elf_version(EV_CURRENT);
    if (strcmp(path, "[vdso]") == 0)
        try_vdso(&files, id);
    else
        files.is_other_build = try_file(&files, path, id);
    try_folders(&files, id, search);
    try_by_id(&files, DEBUG_FOLDER, id);
    try_by_link(&files, path, id);
    if (search->asks_servers && rank_as_debug(files.debug) < 2)
        try_servers(&files, id);
    return files;
}

void prof_module_files_clear(ProfModuleFiles *files)
{
    if (files->debug != files->code)
        elf_end(files->debug);
    elf_end(files->code);
    *files = (ProfModuleFiles){0};
}

void prof_search_path_clear(ProfSearchPath *search)
{
    g_strfreev(search->folders);
    g_clear_pointer(&search->found, g_hash_table_unref);
    *search = (ProfSearchPath){0};
}
