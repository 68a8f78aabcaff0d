#include "os/directory.h"

#include "os/parts.h"
#include "os/process.h"
#include "os/windows/windows.h"

/* What is in it is private file by file, so only its owner needs checking. */
static int check_private(char *path, const char *parent, bool makes)
{
    wchar_t wide[PROF_PATH_SIZE];
    struct prof_windows_privacy privacy;
    int error = parent ? prof_path_join(path, parent, "prof") : -ENOENT;
    if (!error)
        error = prof_windows_path(wide, path);
    if (error)
        return error;

    union {
        SECURITY_DESCRIPTOR descriptor;
        char bytes[sizeof(SECURITY_DESCRIPTOR) + SECURITY_MAX_SID_SIZE];
    } found;
    PSID owner;
    if (!prof_windows_make_privacy(&privacy) ||
        (makes && !CreateDirectoryW(wide, &privacy.attributes) &&
         GetLastError() != ERROR_ALREADY_EXISTS) ||
        !GetFileSecurityW(wide, OWNER_SECURITY_INFORMATION, &found, sizeof found, &(DWORD){0}) ||
        !GetSecurityDescriptorOwner(&found, &owner, &(BOOL){0}))
        return prof_windows_error();
    return owner && EqualSid(owner, privacy.user.User.Sid) &&
                   GetFileAttributesW(wide) & FILE_ATTRIBUTE_DIRECTORY
               ? 0
               : -EACCES;
}

/* The first variable lets a program under Wine meet the viewer. */
static bool visit_places(enum prof_directory which, bool makes, prof_place_visitor *visit,
                         void *data)
{
    const char *const variables[] = {
        which == PROF_DIRECTORY_CACHE ? "XDG_CACHE_HOME" : "XDG_RUNTIME_DIR",
        "LOCALAPPDATA",
        "TEMP",
    };
    char path[PROF_PATH_SIZE];
    for (size_t i = 0; i < ARRAYSIZE(variables); i++)
        if (check_private(path, prof_environment_kept(variables[i]), makes) == 0 &&
            visit(path, data))
            return true;
    return false;
}

bool prof_directory_try_places(enum prof_directory which, prof_place_visitor *visit, void *data)
{
    return visit_places(which, true, visit, data);
}

bool prof_directory_visit_places(enum prof_directory which, uint64_t user,
                                 prof_place_visitor *visit, void *data)
{
    return user == PROF_THIS_USER && visit_places(which, false, visit, data);
}

/* No file here tells us its owner, and other users' cannot be opened. */
bool prof_directory_is_this_user(uint64_t user __attribute__((unused)))
{
    return true;
}

/* A directory's entries lag behind files that are being written, so the file itself is asked. */
bool prof_os_describe(const char *path, struct prof_directory_entry *entry)
{
    struct prof_file file;
    if (prof_file_open(&file, path, PROF_FILE_READ) != 0)
        return false;
    FILE_STANDARD_INFO sizes = {0};
    FILETIME changed = {0};
    GetFileInformationByHandleEx((HANDLE)file.fd, FileStandardInfo, &sizes, sizeof sizes);
    GetFileTime((HANDLE)file.fd, NULL, NULL, &changed);
    prof_file_close(&file);
    entry->changed_ns = prof_windows_time_ns(changed);
    entry->stored_bytes = (uint64_t)sizes.AllocationSize.QuadPart;
    return sizes.EndOfFile.QuadPart > 0;
}

bool prof_os_list_directory(const char *path, bool (*visit)(const char *name, void *data),
                            void *data)
{
    char pattern[PROF_PATH_SIZE];
    wchar_t wide[PROF_PATH_SIZE];
    if (prof_path_join(pattern, path, "*") != 0 || prof_windows_path(wide, pattern) != 0)
        return false;
    WIN32_FIND_DATAW found;
    HANDLE search = FindFirstFileW(wide, &found);
    if (search == INVALID_HANDLE_VALUE)
        return false;
    bool has_ended;
    do {
        char name[3 * MAX_PATH];
        has_ended = prof_windows_to_utf8(name, sizeof name, found.cFileName) && visit(name, data);
    } while (!has_ended && FindNextFileW(search, &found));
    FindClose(search);
    return has_ended;
}
