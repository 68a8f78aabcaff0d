/* DWARF's expressions, as far as unwind rules use them: in stubs, signal frames and stacks that are
 * aligned at run time. */
#include "causes/frame.h"

enum {
    MOST_VALUES = 16,
    MOST_STEPS = 256,
};

enum {
    DEREF = 0x06,
    CONST_1U = 0x08, /* and the same signed, and so on in pairs */
    CONST_8S = 0x0f,
    CONST_U,
    CONST_S,
    DUP,
    DROP,
    OVER,
    SWAP = 0x16,
    AND = 0x1a,
    MINUS = 0x1c,
    MUL = 0x1e,
    OR = 0x21,
    PLUS,
    PLUS_UCONST,
    SHL,
    SHR,
    BRA = 0x28,
    EQ,
    GE,
    GT,
    LE,
    LT,
    NE,
    SKIP,
    LIT_0,
    LIT_31 = 0x4f,
    BREG_0 = 0x70,
    BREG_31 = 0x8f,
    DEREF_SIZE = 0x94,
};

struct machine {
    const struct prof_frame *frame;
    struct prof_bytes code;
    const uint8_t *first;
    uint64_t values[MOST_VALUES];
    int n;
};

static void push(struct machine *machine, uint64_t value)
{
    machine->code.failed |= machine->n == MOST_VALUES;
    if (!machine->code.failed)
        machine->values[machine->n++] = value;
}

static uint64_t pop(struct machine *machine)
{
    machine->code.failed |= machine->n == 0;
    return machine->code.failed ? 0 : machine->values[--machine->n];
}

static uint64_t combine(struct machine *machine, uint8_t operation, uint64_t a, uint64_t b)
{
    switch (operation) {
    case AND:
        return a & b;
    case OR:
        return a | b;
    case PLUS:
        return a + b;
    case MINUS:
        return a - b;
    case MUL:
        return a * b;
    case SHL:
        return b < 64 ? a << b : 0;
    case SHR:
        return b < 64 ? a >> b : 0;
    case EQ:
    case NE:
        return (a == b) == (operation == EQ);
    case GE:
    case LT:
        return ((int64_t)a >= (int64_t)b) == (operation == GE);
    case GT:
    case LE:
        return ((int64_t)a > (int64_t)b) == (operation == GT);
    case OVER:
        push(machine, a);
        push(machine, b);
        return a;
    case SWAP:
        push(machine, b);
        return a;
    default:
        machine->code.failed = true;
        return 0;
    }
}

static void jump(struct machine *machine, bool is_taken)
{
    struct prof_bytes *code = &machine->code;
    int64_t distance = prof_extend_sign(prof_get_fixed(code, 2), 16);
    code->failed |= distance < machine->first - code->at || distance > code->end - code->at;
    code->at += is_taken && !code->failed ? distance : 0;
}

static void step(struct machine *machine, uint8_t operation)
{
    struct prof_bytes *code = &machine->code;
    uint64_t value = 0;
    if (operation >= BREG_0 && operation <= BREG_31) {
        code->failed |= !prof_frame_get(machine->frame, operation - BREG_0, &value);
        push(machine, value + (uint64_t)prof_get_sleb(code));
    } else if (operation >= LIT_0 && operation <= LIT_31) {
        push(machine, operation - LIT_0);
    } else if (operation >= CONST_1U && operation <= CONST_8S) {
        size_t size = (size_t)1 << (operation - CONST_1U) / 2;
        value = prof_get_fixed(code, size);
        push(machine, operation % 2 ? (uint64_t)prof_extend_sign(value, 8 * size) : value);
    } else if (operation == CONST_U || operation == CONST_S) {
        push(machine, operation == CONST_U ? prof_get_varint(code) : (uint64_t)prof_get_sleb(code));
    } else if (operation == DEREF || operation == DEREF_SIZE) {
        size_t size = operation == DEREF ? sizeof value : prof_get_fixed(code, 1);
        uint64_t address = pop(machine);
        code->failed |=
            size > sizeof value || !prof_frame_read(machine->frame, address, size, &value);
        push(machine, value);
    } else if (operation == PLUS_UCONST) {
        value = pop(machine);
        push(machine, value + prof_get_varint(code));
    } else if (operation == DUP) {
        push(machine, value = pop(machine));
        push(machine, value);
    } else if (operation == DROP) {
        pop(machine);
    } else if (operation == BRA || operation == SKIP) {
        jump(machine, operation == SKIP || pop(machine));
    } else {
        value = pop(machine);
        push(machine, combine(machine, operation, pop(machine), value));
    }
}

bool prof_frame_evaluate(const struct prof_frame *frame, struct prof_bytes code,
                         const uint64_t *first, uint64_t *result)
{
    struct machine machine = {frame, code, code.at, {first ? *first : 0}, first != NULL};
    for (int n = 0; n < MOST_STEPS && machine.code.at < code.end && !machine.code.failed; n++)
        step(&machine, *machine.code.at++);
    *result = pop(&machine);
    return !machine.code.failed && machine.code.at == code.end;
}
