/* Finds callers where the rules are not enough. A word is taken for a return address only if there
 * is a call before it. */
#include "causes/frame.h"
#include "causes/system.h"

#include <signal.h>

enum {
    PROLOGUE_BYTES = 80,
    MOST_CODE_BYTES = 8192,
    STUB_BYTES = 16,
    MOST_CANDIDATES = 128,
    /* Code with no rules is small, or keeps a frame pointer. */
    LEAF_FRAME_BYTES = 512,
    LEAF_CODE_BYTES = 8192,
    FRAME_ALIGNMENT = 16,
};

struct call {
    enum prof_call kind;
    uint64_t target;
};

static struct call find_call(const struct prof_frame *frame, uint64_t address)
{
    uint8_t code[PROF_CALL_BYTES];
    struct call call = {PROF_CALL_NONE, 0};
    if (prof_modules_find(address - 1, frame->time_ns) &&
        prof_system_copy(code, address - sizeof code, sizeof code) == sizeof code)
        call.kind = prof_call_decode(code, address, &call.target);
    return call;
}

static bool read_return_address(const struct prof_frame *frame, uint64_t place, uint64_t *address)
{
    bool is_read = prof_frame_read(frame, place, sizeof *address, address);
    *address = prof_return_address_strip(*address);
    return is_read;
}

/* NULL if it has none. */
static const struct prof_cfi_row *find_rules(const struct prof_frame *frame, uint64_t address,
                                             uint64_t *function)
{
    const struct prof_module *module = prof_modules_find(address, frame->time_ns);
    const struct prof_cfi_row *row =
        module && module->has_image ? prof_cfi_find(module, address) : NULL;
    *function = row ? module->image.bias + row->function : 0;
    return row;
}

static bool leads_to(struct call call, uint64_t function)
{
    uint8_t stub[STUB_BYTES];
    uint64_t target = call.target;
    if (call.kind == PROF_CALL_DIRECT && target != function &&
        prof_system_copy(stub, target, sizeof stub) == sizeof stub)
        prof_system_copy(&target, prof_stub_find_slot(stub, target), sizeof target);
    return call.kind == PROF_CALL_DIRECT && target == function;
}

/* Unless the function moves its stack pointer as it goes, as for alloca(), its prologue says just
 * where the frame's record is. Anywhere else, earlier calls may have left their addresses behind,
 * so only a call of this very function counts. */
bool prof_frame_guess_pointer(struct prof_frame *frame, const struct prof_cfi_row *row,
                              uint64_t function)
{
    int64_t below = 0, return_offset = 0;
    for (const struct prof_cfi_rule *rule = row->rules; rule < row->rules + row->n_rules; rule++) {
        int64_t offset = (int64_t)row->cfa.value + rule->value;
        if (rule->how == PROF_CFI_AT_OFFSET && -offset > below)
            below = -offset;
        if (rule->how == PROF_CFI_AT_OFFSET && rule->number == row->return_register)
            return_offset = offset;
    }
    static uint8_t code[MOST_CODE_BYTES];
    uint64_t passed = frame->registers.pc - function;
    size_t size = prof_system_copy(code, function, passed < sizeof code ? passed : sizeof code);
    bool is_steady = !prof_code_moves_stack(code, size);
    uint64_t least = frame->registers.values[PROF_REGISTER_SP] + (uint64_t)below +
                     prof_prologue_measure(code, size < PROLOGUE_BYTES ? size : PROLOGUE_BYTES);
    least = (least + FRAME_ALIGNMENT - 1) & ~(uint64_t)(FRAME_ALIGNMENT - 1);

    int n_tried = 0;
    for (uint64_t pointer = least, address;
         n_tried < MOST_CANDIDATES &&
         read_return_address(frame, pointer + (uint64_t)return_offset, &address);
         pointer += FRAME_ALIGNMENT) {
        struct call call = find_call(frame, address);
        n_tried += call.kind != PROF_CALL_NONE;
        if (pointer == least && is_steady ? call.kind != PROF_CALL_NONE
                                          : leads_to(call, function)) {
            prof_frame_set(frame, PROF_REGISTER_FP, pointer);
            return true;
        }
    }
    return false;
}

static void go_to_caller(struct prof_frame *frame, uint64_t address, uint64_t stack_pointer)
{
    frame->registers.pc = address;
    frame->registers.known = 0;
    prof_frame_set(frame, PROF_REGISTER_SP, stack_pointer);
}

#ifdef __x86_64__
/* Assembly without rules, by a call to somewhere just before it that has none either. */
static bool step_out_of_leaf(struct prof_frame *frame)
{
    uint64_t first = frame->registers.values[PROF_REGISTER_SP], address, function;
    for (uint64_t place = first;
         place < first + LEAF_FRAME_BYTES && read_return_address(frame, place, &address);
         place += sizeof address) {
        struct call call = find_call(frame, address);
        if (call.kind == PROF_CALL_DIRECT && frame->registers.pc - call.target < LEAF_CODE_BYTES &&
            !find_rules(frame, call.target, &function) && find_rules(frame, address, &function)) {
            go_to_caller(frame, address, place + sizeof address);
            return true;
        }
    }
    return false;
}

static bool step_out_of_signal(struct prof_frame *frame __attribute__((unused)))
{
    return false;
}
#else
static bool step_out_of_leaf(struct prof_frame *frame)
{
    uint64_t address, function;
    if (!prof_frame_get(frame, PROF_REGISTER_LINK, &address))
        return false;
    struct call call = find_call(frame, address = prof_return_address_strip(address));
    if (call.kind != PROF_CALL_DIRECT || frame->registers.pc - call.target >= LEAF_CODE_BYTES ||
        find_rules(frame, call.target, &function))
        return false;
    frame->registers.pc = address;
    return true;
}

/* The kernel's trampoline has no rules, and is known by its two instructions. */
static bool step_out_of_signal(struct prof_frame *frame)
{
    const uint64_t trampoline = 0xd4000001d2801168;
    uint64_t code = 0, words[PROF_REGISTERS + 1];
    uint64_t first = frame->registers.values[PROF_REGISTER_SP] + sizeof(siginfo_t) +
                     offsetof(ucontext_t, uc_mcontext.regs);
    prof_system_copy(&code, frame->registers.pc, sizeof code);
    for (size_t i = 0; i <= PROF_REGISTERS; i++)
        if (code != trampoline || !prof_frame_read(frame, first + 8 * i, 8, &words[i]))
            return false;
    prof_registers_from_perf(&frame->registers, words);
    return true;
}
#endif

/* As Go and most code that is made at run time keep it. */
static bool step_by_pointer(struct prof_frame *frame)
{
    uint64_t pointer, outer, address;
    if (!prof_frame_get(frame, PROF_REGISTER_FP, &pointer) ||
        pointer < frame->registers.values[PROF_REGISTER_SP] ||
        !prof_frame_read(frame, pointer, sizeof outer, &outer) ||
        !read_return_address(frame, pointer + sizeof outer, &address) ||
        find_call(frame, address).kind == PROF_CALL_NONE)
        return false;
    go_to_caller(frame, address, pointer + sizeof outer + sizeof address);
    prof_frame_set(frame, PROF_REGISTER_FP, outer);
    return true;
}

enum prof_step prof_frame_step_without_rules(struct prof_frame *frame, bool is_innermost)
{
    return step_out_of_signal(frame)                 ? PROF_STEP_INTERRUPTED
           : is_innermost && step_out_of_leaf(frame) ? PROF_STEP_CALLER
           : step_by_pointer(frame)                  ? PROF_STEP_CALLER
                                                     : PROF_STEP_FAILED;
}
