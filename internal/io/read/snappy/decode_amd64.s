//go:build !purego

#include "textflag.h"

// func decodeShort(out, block []byte, done, at int, table *[256]element) (newDone, newAt int)
//
// SI points to the tag, which is in AX, and DI to the next byte of out. Both stay 80 bytes before their ends.
TEXT ·decodeShort(SB), NOSPLIT, $0-88
	MOVQ out_base+0(FP), R8
	MOVQ out_len+8(FP), R9
	LEAQ -80(R8)(R9*1), R9
	MOVQ block_base+24(FP), SI
	MOVQ block_len+32(FP), R10
	LEAQ -80(SI)(R10*1), R10
	MOVQ done+48(FP), DI
	ADDQ R8, DI
	ADDQ at+56(FP), SI
	MOVQ table+64(FP), R11
	MOVBLZX (SI), AX

	PCALIGN $32
next:
	CMPQ SI, R10
	JGE  stop
	CMPQ DI, R9
	JGE  stop
	MOVWLZX (R11)(AX*8), R12  // length
	MOVWLZX 2(R11)(AX*8), R13
	MOVL    1(SI), DX
	ANDL    4(R11)(AX*8), DX
	ADDL    DX, R13           // distance, or 0 for a literal
	MOVQ    DI, DX
	SUBQ    R13, DX           // where a copy comes from
	CMPQ    DX, R8
	JLT     stop

	// Load the next tag for both kinds, and then choose. Only this depends on the element before.
	MOVL    AX, CX
	SHRL    $2, AX
	MOVBLZX 2(SI)(AX*1), R14
	LEAQ    2(SI)(AX*1), BX
	LEAQ    1(SI), R15
	ANDL    $3, CX
	MOVBLZX 1(SI)(CX*1), AX
	LEAQ    1(SI)(CX*1), SI
	CMOVLEQ R14, AX
	CMOVQEQ BX, SI
	CMOVQEQ R15, DX           // a literal comes from the block
	CMOVQEQ R12, R13          // and never overlaps

	CMPQ  R13, R12
	JLT   overlap
	MOVOU (DX), X0
	CMPQ  R12, $16
	JGT   longer
	MOVOU X0, (DI)
	ADDQ  R12, DI
	JMP   next

longer:
	CMPQ  R12, $64
	JGT   back
	MOVOU 16(DX), X1
	MOVOU 32(DX), X2
	MOVOU 48(DX), X3
	MOVOU X0, (DI)
	MOVOU X1, 16(DI)
	MOVOU X2, 32(DI)
	MOVOU X3, 48(DI)
	ADDQ  R12, DI
	JMP   next

overlap:
	CMPQ  R12, $64
	JGT   back
	TESTQ R13, R13
	JEQ   back
	ADDQ  DI, R12             // the end of the copy
	CMPQ  R13, $8
	JLT   bytes

words:
	MOVQ (DX), CX
	MOVQ CX, (DI)
	ADDQ $8, DX
	ADDQ $8, DI
	CMPQ DI, R12
	JLT  words
	MOVQ R12, DI
	JMP  next

bytes:
	MOVB (DX), CX
	MOVB CX, (DI)
	INCQ DX
	INCQ DI
	CMPQ DI, R12
	JLT  bytes
	JMP  next

back:
	LEAQ -1(R15), SI

stop:
	SUBQ R8, DI
	MOVQ DI, newDone+72(FP)
	SUBQ block_base+24(FP), SI
	MOVQ SI, newAt+80(FP)
	RET
