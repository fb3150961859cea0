//go:build !purego

#include "textflag.h"

// func record() unsafe.Pointer
TEXT ·record(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

// func Probe() (number, counter uint64)
TEXT ·Probe(SB), NOSPLIT, $0-16
	MOVQ (TLS), AX
	MOVQ ·numberOffset(SB), BX
	MOVQ (AX)(BX*1), AX
	MOVQ AX, number+0(FP)
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, counter+8(FP)
	RET
