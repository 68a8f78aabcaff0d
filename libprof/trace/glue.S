/* The code between a patched function and the tracer's C.
 *
 *   caller --call--> function --jmp--> trampoline --jmp--> prof_trace_entry --jmp--> stub
 *   stub --call--> moved instructions --jmp--> the function's rest --ret--> stub
 *   stub --jmp--> leave --ret--> caller
 *
 * The stub's return address takes the place of the caller's, which waits in the stub's slot. So the
 * stack is laid out as ever, and each return matches a call, as the CPU predicts.
 *
 * A compiler that can see a function knows which registers it leaves alone, and may keep anything in
 * them. So every register is kept, and not only those that the ABI names. */
#include "trace/layout.h"

#define SAVED_BYTES 72

/* DWARF's numbers, for unwind rules that the assembler has no directive for. */
#define RSP 7
#define RIP 16
#define CFA_IS 0x0f
#define SAVED_AT(reg) 0x10, reg
#define VALUE_IS(reg) 0x16, reg
/* The operations of a stack machine, which starts with the CFA in a register's rule. `n` is from
 * -64 to 63. */
#define REGISTER_PLUS(reg, n) (0x70+reg), ((n)&0x7f)
#define NUMBER(n) 0x11, ((n)&0x7f)
#define NUMBER_32(big) 0x0c, (big&0xff), ((big>>8)&0xff), ((big>>16)&0xff), (big>>24)
#define LOAD_64 0x06
#define LOAD_32 0x94, 4
#define DUP 0x12
#define AND 0x1a
#define TIMES 0x1e
#define PLUS 0x22
#define AT_LEAST 0x2a
#define SKIP_IF(n_bytes) 0x28, n_bytes, 0

#define RULE(head, ...) count_bytes .Ln_bytes, __VA_ARGS__; .cfi_escape head, .Ln_bytes, __VA_ARGS__

.macro count_bytes count, bytes:vararg
    .set \count, 0
.irp byte, \bytes
    .set \count, \count + 1
.endr
.endm

/* The stack may be out of line. The C uses no vector register, and aligns it before it calls out. */
.macro save_registers
.irp name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push %\name
    .cfi_adjust_cfa_offset 8
.endr
.endm

.macro restore_registers
.irp name, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\name
    .cfi_adjust_cfa_offset -8
.endr
.endm

    .text

/* On the stack are the function's record, and then its return address. Signals spare the 128 bytes
 * below the stack, where the place to go on to is kept. */
    .globl prof_trace_entry
    .hidden prof_trace_entry
    .type prof_trace_entry, @function
    .p2align 6
prof_trace_entry:
    .cfi_startproc
    .cfi_def_cfa_offset 16
    save_registers
    lea SAVED_BYTES(%rsp), %rdi
    call prof_trace_enter
    test %al, %al
    restore_registers
    jz 1f
    .cfi_remember_state
    add $16, %rsp
    .cfi_def_cfa_offset 0
    jmp *-16(%rsp)
1:  .cfi_restore_state
    add $8, %rsp
    .cfi_def_cfa_offset 8
    jmp *-8(%rsp)
    .cfi_endproc
    .size prof_trace_entry, . - prof_trace_entry

/* On the stack is the slot's number, where the return address is about to be. For as long as it is
 * there, an unwinder is sent to the slot, by way of a distance that lies behind the code. */
#define LEAVE_BYTES 64
#define NUMBER_TO_CALLER LOAD_64, NUMBER_32(PROF_TRACE_SLOT_BYTES), TIMES, \
    REGISTER_PLUS(RIP, 0), NUMBER(-LEAVE_BYTES), AND, NUMBER(LEAVE_BYTES-4), PLUS, \
    DUP, LOAD_32, PLUS, PLUS

    .type leave, @function
    .balign LEAVE_BYTES
leave:
    .cfi_startproc
    count_bytes .Ln_skipped, NUMBER_TO_CALLER
    RULE(SAVED_AT(RIP), NUMBER(-8), PLUS, DUP, LOAD_64, NUMBER_32(PROF_TRACE_SLOTS), AT_LEAST,
         SKIP_IF(.Ln_skipped), NUMBER_TO_CALLER)
    save_registers
    lea SAVED_BYTES(%rsp), %rdi
    call prof_trace_leave
    restore_registers
    ret
    .cfi_endproc
    .size leave, . - leave
    .org leave + LEAVE_BYTES - 4
    .long prof_trace_slots + PROF_TRACE_SLOT_CALLER - .

/* Unwind rules lead from a stub through its slot to the real caller. They do so in two steps, by
 * way of the slot's unwind point, an address at which nothing ever runs.
 *
 * A stub takes no stack, so its frame begins and ends at the caller's stack pointer, S. But an
 * unwinder finds the frame that catches an exception again by one number, and aborts if another
 * frame has that too. For libgcc it is the CFA of the frame below, and for LLVM's libunwind the
 * stack pointer, in frames with a personality routine. Nor can the CFA simply be moved, since
 * libunwind 1.6 takes it for the stack pointer, whatever the rule for that says.
 *
 * So the stub, which has no personality routine, moves both by different amounts. The unwind point
 * has the routine, and takes back the move of whichever the unwinder has followed:
 *
 *                   where rules for rsp count     where rsp is the CFA below
 *                   rsp       CFA                 rsp       CFA
 *   stub            S         S + 2               S         S + 2
 *   unwind point    S + 6     S + 4               S + 2     S
 *   caller          S                             S
 *
 * Return addresses are given by where they are kept, since libunwind 1.6 takes no value for one. */
#define CFA_MOVE 2
#define RSP_MOVE 6

/* The stub has pushed a word once it is at its last instruction. */
#define PUSHED_BYTES REGISTER_PLUS(RIP, 0), NUMBER(15), AND, NUMBER(11), AT_LEAST, NUMBER(8), TIMES

    .globl prof_trace_stubs
    .hidden prof_trace_stubs
    .type prof_trace_stubs, @function
    .p2align 6
prof_trace_stubs:
    .cfi_startproc
    RULE(CFA_IS, REGISTER_PLUS(RSP, CFA_MOVE), PUSHED_BYTES, PLUS)
    RULE(VALUE_IS(RSP), REGISTER_PLUS(RSP, RSP_MOVE), PUSHED_BYTES, PLUS)
    /* The call's last four bytes are the distance from its end to the slot. */
    RULE(SAVED_AT(RIP), REGISTER_PLUS(RIP, 0), NUMBER(-PROF_TRACE_STUB_BYTES), AND,
         DUP, NUMBER(2), PLUS, LOAD_32, PLUS,
         NUMBER(PROF_TRACE_STUB_RETURN), PLUS, NUMBER(PROF_TRACE_SLOT_UNWIND_POINT), PLUS)
    .set number, 0
.rept PROF_TRACE_SLOTS
    call *prof_trace_slots + number * PROF_TRACE_SLOT_BYTES(%rip)
    .byte 0x68 /* push */
    .long number
    .byte 0xe9 /* jmp */
    .long leave - . - 4
    .set number, number + 1
.endr
    .cfi_endproc
    .size prof_trace_stubs, . - prof_trace_stubs

/* Each holds the distance to where its slot keeps the caller. */
    .globl prof_trace_unwind_points
    .hidden prof_trace_unwind_points
    .type prof_trace_unwind_points, @function
    .balign PROF_TRACE_UNWIND_POINT_BYTES
prof_trace_unwind_points:
    .cfi_startproc
    .cfi_personality 0x1b, prof_trace_unwind
    RULE(CFA_IS, REGISTER_PLUS(RSP, -CFA_MOVE))
    RULE(VALUE_IS(RSP), REGISTER_PLUS(RSP, -RSP_MOVE))
    RULE(SAVED_AT(RIP), REGISTER_PLUS(RIP, 0), NUMBER(-PROF_TRACE_UNWIND_POINT_BYTES), AND,
         DUP, LOAD_32, PLUS)
    .set number, 0
.rept PROF_TRACE_SLOTS
    .long prof_trace_slots + number * PROF_TRACE_SLOT_BYTES + PROF_TRACE_SLOT_CALLER - .
    .set number, number + 1
.endr
    .cfi_endproc
    .size prof_trace_unwind_points, . - prof_trace_unwind_points

    .globl vfork
    .type vfork, @function
vfork:
    .cfi_startproc
    push %rax
    .cfi_adjust_cfa_offset 8
    call prof_trace_before_vfork
    pop %rcx
    .cfi_adjust_cfa_offset -8
    jmp *%rax
    .cfi_endproc
    .size vfork, . - vfork

    .section .note.GNU-stack, "", @progbits
