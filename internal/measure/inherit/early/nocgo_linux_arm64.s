//go:build !cgo

#include "textflag.h"

// Its only caller is the runtime, which expects no register to be preserved.
TEXT stint_early_mmap(SB), NOSPLIT, $56-0
	MOVD R0, 8(RSP)
	MOVD R1, 16(RSP)
	MOVD R2, 24(RSP)
	MOVD R3, 32(RSP)
	MOVD R4, 40(RSP)
	MOVD R5, 48(RSP)
	CALL ·mmap(SB)
	MOVD 56(RSP), R0
	RET
