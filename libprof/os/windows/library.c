#include "os/library.h"

#include "os/windows/windows.h"

prof_function prof_library_find(const char *library, const char *name)
{
    DWORD last_error = GetLastError();
    HMODULE module = GetModuleHandleA(library);
    prof_function function = module ? (prof_function)GetProcAddress(module, name) : NULL;
    SetLastError(last_error);
    return function;
}

void prof_library_stay_loaded(void)
{
    static const wchar_t inside;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       &inside, &(HMODULE){0});
}

const void *prof_library_find_data(const char *library __attribute__((unused)),
                                   const char *name __attribute__((unused)))
{
    return NULL;
}
