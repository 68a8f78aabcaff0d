#include "trace/function.h"

#include "format/text.h"
#include "trace/compiled.h"
#include "trace/decode.h"
#include "trace/patch.h"
#include "trace/symbols.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* Patterns for names as the linker has them, without leading underscores. */
static const struct {
    const char *patterns[20], *refusal;
} forbidden[] = {
    {{"*setjmp*", "*longjmp*", "vfork", "clone", "clone3", "*clone_internal", "getcontext",
      "setcontext", "swapcontext", "*jump_fcontext", "*ontop_fcontext"},
     "it returns twice, or on another stack"},
    {{"dlopen", "dlmopen", "dlsym", "dlvsym", "dl_iterate_phdr", "Unwind_*", "uw_*", "unw_*",
      "Ux86_64_*", "ULx86_64_*", "libunwind_*", "ZN9libunwind*", "unwind_phase2*", "mcount",
      "fentry__", "x86*_thunk*"},
     "it depends on its return address"},
    {{"*.cold", "*.cold.*"}, "it is a piece of another function"},
    {{"prof_*", "Z*prof_*_", "Z*11prof_detail*", "ZN8profiler*", "ZNK8profiler*", "*MicroProfile*",
      "cyg_profile_func_*"},
     "it is part of the profiler"},
};

static const char *check_name(const char *name)
{
    name += strspn(name, "_");
    for (size_t i = 0; i < sizeof forbidden / sizeof *forbidden; i++)
        for (const char *const *pattern = forbidden[i].patterns; *pattern; pattern++)
            if (prof_text_matches(*pattern, name))
                return forbidden[i].refusal;
    return NULL;
}

static const char *check_names(const struct prof_trace_module *module,
                               const struct prof_trace_function *function)
{
    const struct prof_trace_symbol *symbol = prof_trace_first_symbol(module, function),
                                   *end = module->symbols + module->n_symbols;
    const char *refusal = NULL;
    for (; !refusal && symbol < end && symbol->code == function->code; symbol++)
        refusal = symbol->is_indirect
                      ? "the loader chooses among several versions of it, which have other names"
                      : check_name(symbol->linked);
    return refusal;
}

/* Where there is unwind information, it must have the return address on top of the stack. */
static bool is_called(const struct prof_trace_module *module,
                      const struct prof_trace_function *function)
{
    const unsigned stack_register = 7;
    Dwarf_Addr address = (uintptr_t)function->code - module->bias;
    Dwarf_Frame *frame;
    if (address == elf64_getehdr(module->elf)->e_entry)
        return false;
    if (!module->frames || dwarf_cfi_addrframe(module->frames, address, &frame) != 0)
        return true;
    Dwarf_Op *cfa, *rule, room[3];
    size_t n_cfa = 0, n_rule = 0;
    bool is_signal = false;
    dwarf_frame_cfa(frame, &cfa, &n_cfa);
    dwarf_frame_register(frame, dwarf_frame_info(frame, NULL, NULL, &is_signal), room, &rule,
                         &n_rule);
    bool is_so = !is_signal && n_cfa == 1 && cfa->atom == DW_OP_bregx &&
                 cfa->number == stack_register && cfa->number2 == 8 && n_rule == 2 &&
                 rule[1].atom == DW_OP_plus_uconst && rule[1].number == (Dwarf_Word)-8;
    free(frame);
    return is_so;
}

static void note_compiled_hook(const uint8_t *target __attribute__((unused)), const char *import,
                               void *calls_hook)
{
    *(bool *)calls_hook |= import && strcmp(import, "__cyg_profile_func_enter") == 0;
}

/* A hook may also be that of an inlined function. A compiler's variant passes its original's
 * address. */
static bool has_own_hooks(const struct prof_trace_module *module,
                          const struct prof_trace_function *function)
{
    bool calls_hook = false;
    struct prof_trace_survey survey =
        prof_trace_survey(module, function, note_compiled_hook, &calls_hook);
    return calls_hook &&
           (survey.takes_own_address || strchr(module->symbols[function->symbol].linked, '.'));
}

static struct prof_site *make_site(struct prof_trace_module *module,
                                   struct prof_trace_function *function)
{
    const struct prof_trace_symbol *symbol = &module->symbols[function->symbol];
    prof_trace_lines_find(module, function);
    char *signature = prof_trace_dup_signature(symbol->linked);
    struct prof_site *site = prof_site_new(PROF_KIND_BLOCK, symbol->name, PROF_TERMINATED,
                                           signature ? signature : symbol->linked, PROF_TERMINATED,
                                           function->file ? function->file : module->path,
                                           PROF_TERMINATED, (uint32_t)function->line, 0);
    prof_site_set_group(site, module->name, PROF_TERMINATED);
    /* The function may have run unseen until now, so the capture says that its site came on here.
     */
    enum prof_status status;
    prof_site_keep(site, &status);
    prof_site_set_status(site, PROF_OFF);
    prof_site_set_status(site, status);
    free(signature);
    return site;
}

static const char *prepare(struct prof_trace_module *module, struct prof_trace_function *function)
{
    static bool is_process_checked;
    static const char *process_refusal;
    const char *refusal = check_names(module, function);
    if (refusal || (refusal = prof_trace_files_open(module)))
        return refusal;
    function->is_compiled_in = module->has_compiled_hooks && has_own_hooks(module, function);
    if (!function->is_compiled_in && !function->patch) {
        process_refusal = is_process_checked ? process_refusal : prof_trace_check_process();
        is_process_checked = true;
        refusal = process_refusal                ? process_refusal
                  : !is_called(module, function) ? "it is not entered by a call"
                                                 : prof_trace_patch_make(module, function);
    }
    return refusal || (function->site = make_site(module, function)) ? refusal
                                                                     : "there is no memory for it";
}

static const char *set(struct prof_trace_module *module, struct prof_trace_function *function,
                       bool is_on)
{
    struct prof_site *site = is_on ? function->site : NULL;
    if (function->is_compiled_in)
        return prof_trace_set_compiled((uintptr_t)function->code, site)
                   ? NULL
                   : "262,144 functions with compiled-in hooks are known already";
    /* Release: the site is whole. Read by prof_trace_enter(). */
    atomic_store_explicit(&function->patch->hook.site, site, memory_order_release);
    return prof_trace_patch_set(module, function, is_on) || !is_on
               ? NULL
               : "its code cannot be changed, or a debugger has changed it";
}

void prof_trace_switch(struct prof_trace_module *module, struct prof_trace_function *function,
                       bool is_on)
{
    function->refusal = is_on && !function->site ? prepare(module, function) : NULL;
    if (function->site && is_on != function->is_on)
        function->refusal = set(module, function, is_on);
    function->is_on = is_on && !function->refusal;
}
