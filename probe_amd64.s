//go:build !purego && !race

// The hot path of probe.go. Compiled, that makes two calls where this makes one,
// and takes half as long again. Nodes are kept alive by their ledger, so storing
// their addresses needs no write barrier.

#include "go_asm.h"
#include "textflag.h"

// Leaves the caller's slot in SI and the timer's key in DI, as recentSlot would.
#define FIND_SLOT(missing) \
	MOVQ    (TLS), AX                              \
	MOVQ    ·numberOffset(SB), BX                  \
	MOVQ    (AX)(BX*1), AX                         \
	MOVL    AX, BX                                 \
	ANDL    $((1<<const_recentSlotBits)-1), BX     \
	LEAQ    ·recent(SB), SI                        \
	MOVQ    (SI)(BX*8), SI                         \
	TESTQ   SI, SI                                 \
	JEQ     missing                                \
	CMPQ    AX, slot_owner(SI)                     \
	JNE     missing                                \
	MOVL    Timer_key(DI), DI

// Leaves the counter in AX.
#define READ_COUNTER \
	RDTSC       \
	SHLQ $32, DX \
	ORQ  DX, AX

// func startQuickly(t *Timer)
TEXT ·startQuickly(SB), NOSPLIT, $0-8
	MOVQ t+0(FP), DI
	FIND_SLOT(slow)

	// Lane.Find
	MOVQ  const_slotTop(SI), BX
	MOVQ  $const_slotFactor, AX
	IMULQ BX, AX
	SHRQ  $32, AX
	ADDL  DI, AX
	MOVL  const_slotTable+8(SI), CX
	DECL  CX
	ANDL  CX, AX
	MOVQ  const_slotTable(SI), CX
	MOVQ  (CX)(AX*8), CX
	CMPL  DI, const_nodeID(CX)
	JNE   slow
	CMPQ  BX, const_nodeUp(CX)
	JNE   slow

	// Lane.Enter
	MOVQ CX, const_slotTop(SI)
	INCQ const_nodeCalls(CX)
	READ_COUNTER
	MOVQ AX, const_nodeStarted(CX)
	LEAQ -1(AX)(AX*1), AX
	SUBQ AX, const_nodeSpan(CX)
	RET

slow:
	JMP ·startSlowly(SB)

// func stopQuickly(t *Timer)
TEXT ·stopQuickly(SB), NOSPLIT, $0-8
	MOVQ t+0(FP), DI
	CMPL Timer_key(DI), $-1 // noKey
	JEQ  slow

	// Read first, so that the search overlaps with the reading and is no part of the timer's time.
	READ_COUNTER
	LEAQ -1(AX)(AX*1), R8
	FIND_SLOT(slow)

	// Lane.TryStop, unless that would leave a borrowed slot idle
	MOVQ const_slotTop(SI), CX
	CMPL DI, const_nodeID(CX)
	JNE  slow
	MOVQ const_nodeUp(CX), BX
	CMPB slot_kept(SI), $0
	JEQ  borrowed

stop:
	MOVQ BX, const_slotTop(SI)
	ADDQ R8, const_nodeSpan(CX)
	RET

borrowed:
	CMPQ BX, const_slotRoot(SI)
	JNE  stop

slow:
	JMP ·stopSlowly(SB)
