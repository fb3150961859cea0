//go:build !cgo

#include "textflag.h"

// Its only caller is the runtime, which expects no register to be preserved.
TEXT stint_early_mmap(SB), NOSPLIT, $56-0
	MOVQ DI, 0(SP)
	MOVQ SI, 8(SP)
	MOVQ DX, 16(SP)
	MOVQ CX, 24(SP)
	MOVQ R8, 32(SP)
	MOVQ R9, 40(SP)
	CALL ·mmap(SB)
	MOVQ 48(SP), AX
	RET
