//go:build !purego

#include "textflag.h"

// func record() unsafe.Pointer
TEXT ·record(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET

// func Probe() (number, counter uint64)
TEXT ·Probe(SB), NOSPLIT, $0-16
	MOVD ·numberOffset(SB), R0
	MOVD (g)(R0), R0
	MOVD R0, number+0(FP)
	MRS  CNTVCT_EL0, R0
	MOVD R0, counter+8(FP)
	RET
