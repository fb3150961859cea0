/* An entry point leaves all arguments and results as they are, whatever their
 * types, which C cannot say. So a function of some other library that happens to
 * be called shmem_init comes to no harm.
 *
 * It puts the address of its struct entry into the register that the ABI leaves
 * to linkers' stubs, and jumps to the target or, if there is none yet, to bind. */

#if defined(__x86_64__)

.macro jump entry
    lea     \entry(%rip), %r11
    cmpq    $0, (%r11)
    je      bind
    jmp     *(%r11)
.endm

.macro each_argument move
    .set    offset, 0
    .irp    register, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    \move   movaps, \register, 16
    .endr
    .irp    register, rdi, rsi, rdx, rcx, r8, r9, rax
    \move   movq, \register, 8
    .endr
.endm

.macro save instruction, register, size
    \instruction %\register, offset(%rsp)
    .set    offset, offset + \size
.endm

.macro restore instruction, register, size
    \instruction offset(%rsp), %\register
    .set    offset, offset + \size
.endm

#define FRAME (8 * 16 + 7 * 8) /* which, with the return address, aligns the stack */

    .text
    .type   bind, %function
bind:
    .cfi_startproc
    sub     $FRAME, %rsp
    .cfi_adjust_cfa_offset FRAME
    each_argument save
    mov     %r11, %rdi
    mov     FRAME(%rsp), %rsi
    call    bind_entry
    mov     %rax, %r11
    each_argument restore
    add     $FRAME, %rsp
    .cfi_adjust_cfa_offset -FRAME
    jmp     *%r11
    .cfi_endproc
    .size   bind, . - bind

/* dlsym goes by its return address, so it too is reached by a jump. */
    .type   dlsym, %function
dlsym:
    .cfi_startproc
    sub     $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov     %rdi, (%rsp)
    mov     %rsi, 8(%rsp)
    mov     %rsi, %rdi
    call    route_dlsym
    mov     (%rsp), %rdi
    mov     8(%rsp), %rsi
    add     $24, %rsp
    .cfi_adjust_cfa_offset -24
    jmp     *%rax
    .cfi_endproc
    .size   dlsym, . - dlsym

#elif defined(__aarch64__)

.macro jump entry
    adrp    x16, \entry
    add     x16, x16, :lo12:\entry
    ldar    x17, [x16]
    cbz     x17, bind
    br      x17
.endm

.macro each_argument move
    \move   x8, x30, [sp]
    \move   x0, x1, [sp, 16]
    \move   x2, x3, [sp, 32]
    \move   x4, x5, [sp, 48]
    \move   x6, x7, [sp, 64]
    \move   q0, q1, [sp, 80]
    \move   q2, q3, [sp, 112]
    \move   q4, q5, [sp, 144]
    \move   q6, q7, [sp, 176]
.endm

#define FRAME 208

    .text
    .balign 4
    .type   bind, %function
bind:
    .cfi_startproc
    sub     sp, sp, FRAME
    .cfi_adjust_cfa_offset FRAME
    each_argument stp
    .cfi_rel_offset x30, 8
    mov     x0, x16
    mov     x1, x30
    bl      bind_entry
    mov     x17, x0
    each_argument ldp
    .cfi_restore x30
    add     sp, sp, FRAME
    .cfi_adjust_cfa_offset -FRAME
    br      x17
    .cfi_endproc
    .size   bind, . - bind

    .type   dlsym, %function
dlsym:
    .cfi_startproc
    stp     x0, x1, [sp, -32]!
    .cfi_adjust_cfa_offset 32
    str     x30, [sp, 16]
    .cfi_rel_offset x30, 16
    mov     x0, x1
    bl      route_dlsym
    mov     x17, x0
    ldr     x30, [sp, 16]
    .cfi_restore x30
    ldp     x0, x1, [sp], 32
    .cfi_adjust_cfa_offset -32
    br      x17
    .cfi_endproc
    .size   dlsym, . - dlsym

#else
#error "the shim needs an x86-64 or 64-bit Arm machine"
#endif

.macro entry symbol, family, index
    .data
    .balign 8
.L\symbol:
    .quad   0
    .long   \family, \index
    .asciz  "\symbol"

    .text
    .balign 32
    .globl  \symbol
    .type   \symbol, %function
\symbol:
    .cfi_startproc
    jump    .L\symbol
    .cfi_endproc
    .size   \symbol, . - \symbol
.endm

#include <features.h>
#ifdef __GLIBC__
    .globl  dlsym
#endif

    .section .note.GNU-stack, "", %progbits
