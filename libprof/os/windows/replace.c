#include "os/replace.h"
#include "os/parts.h"
#include "os/windows/windows.h"

#include <string.h>

/* Keeps the usual form of a path, with any prefix for long ones taken off. */
static int put_plainly(char path[PROF_PATH_SIZE], wchar_t *wide)
{
    if (wcsncmp(wide, L"\\\\?\\UNC\\", 8) == 0)
        *(wide += 6) = L'\\';
    else if (wcsncmp(wide, L"\\\\?\\", 4) == 0)
        wide += 4;
    if (!prof_windows_to_utf8(path, PROF_PATH_SIZE, wide))
        return -ENAMETOOLONG;
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return 0;
}

int prof_os_resolve(const char *path, char real_path[PROF_PATH_SIZE])
{
    wchar_t wide[PROF_PATH_SIZE];
    struct prof_file file;
    int error = prof_file_open(&file, path, PROF_FILE_UPDATE);
    DWORD length = error ? 0 : GetFinalPathNameByHandleW((HANDLE)file.fd, wide, PROF_PATH_SIZE, 0);
    prof_file_close(&file);
    if (error == -ENOENT || (!error && (length == 0 || length >= PROF_PATH_SIZE)))
        error = prof_windows_path(wide, path);
    return error ? error : put_plainly(real_path, wide);
}

int prof_file_create_like(struct prof_file *file, const char *path, const char *model)
{
    wchar_t wide[PROF_PATH_SIZE];
    union {
        SECURITY_DESCRIPTOR descriptor;
        char bytes[4096];
    } access;
    bool has_model =
        prof_windows_path(wide, model) == 0 &&
        GetFileSecurityW(wide, DACL_SECURITY_INFORMATION, &access, sizeof access, &(DWORD){0});
    int error = prof_windows_path(wide, path);
    if (error)
        return error;
    SECURITY_ATTRIBUTES attributes = {sizeof attributes, has_model ? &access : NULL, FALSE};
    HANDLE made =
        CreateFileW(wide, GENERIC_WRITE, 0, &attributes, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (made == INVALID_HANDLE_VALUE)
        return prof_windows_error();
    CloseHandle(made);
    error = prof_file_open(file, path, PROF_FILE_UPDATE);
    if (error)
        prof_file_remove(path);
    return error;
}

/* Since version 1709, and on NTFS, a file can be replaced under readers who share its deletion.
 * MinGW's headers lack the names for that. */
static bool rename_under_readers(const wchar_t *from, const wchar_t *to)
{
    const FILE_INFO_BY_HANDLE_CLASS rename_with_flags = 22;
    const DWORD replace_if_exists = 1, posix_semantics = 2, cause = GetLastError();
    struct {
        DWORD flags;
        HANDLE directory;
        DWORD name_bytes;
        wchar_t name[PROF_PATH_SIZE];
    } wanted = {replace_if_exists | posix_semantics,
                .name_bytes = (DWORD)(wcslen(to) * sizeof *to)};
    memcpy(wanted.name, to, wanted.name_bytes);
    HANDLE file = CreateFileW(from, DELETE, PROF_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    bool is_renamed = SetFileInformationByHandle(file, rename_with_flags, &wanted, sizeof wanted);
    CloseHandle(file);
    SetLastError(cause);
    return is_renamed;
}

int prof_os_rename(const struct prof_file *file, const char *from, const char *to, bool durable)
{
    wchar_t wide_from[PROF_PATH_SIZE], wide_to[PROF_PATH_SIZE];
    int error = prof_windows_path(wide_from, from);
    if (!error)
        error = prof_windows_path(wide_to, to);
    return error || ((!durable || FlushFileBuffers((HANDLE)file->fd)) &&
                     (MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) ||
                      rename_under_readers(wide_from, wide_to)))
               ? error
               : prof_windows_error();
}
