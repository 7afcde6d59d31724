//go:build !purego

#include "textflag.h"

// func findByteAVX2(masks []uint64, text []byte, c byte)
TEXT ·findByteAVX2(SB), NOSPLIT, $0-49
	MOVQ         masks_base+0(FP), DI
	MOVQ         masks_len+8(FP), CX
	MOVQ         text_base+24(FP), SI
	MOVBLZX      c+48(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	TESTQ        CX, CX
	JZ           done

block:
	VPCMPEQB  (SI), Y0, Y1
	VPCMPEQB  32(SI), Y0, Y2
	VPMOVMSKB Y1, AX
	VPMOVMSKB Y2, BX
	MOVL      AX, (DI)
	MOVL      BX, 4(DI)
	ADDQ      $64, SI
	ADDQ      $8, DI
	DECQ      CX
	JNZ       block

done:
	VZEROUPPER
	RET

// NEXT stores the offset of the lowest bit of AX, and clears that bit.
#define NEXT(at) \
	TZCNTQ AX, BX; \
	BLSRQ  AX, AX; \
	ADDL   DX, BX; \
	MOVL   BX, at(DI)

// Every mask gets at least the given number of pairs of offsets, whether or not it has as many
// bits, because a branch for each would be mispredicted. The next mask overwrites the excess.
//
// func listBitsBMI(offsets []uint32, masks []uint64, pairs int)
TEXT ·listBitsBMI(SB), NOSPLIT, $0-56
	MOVQ  offsets_base+0(FP), DI
	MOVQ  masks_base+24(FP), SI
	MOVQ  masks_len+32(FP), CX
	MOVQ  pairs+48(FP), R10
	XORL  DX, DX
	TESTQ CX, CX
	JZ    done

mask:
	MOVQ    (SI), AX
	POPCNTQ AX, R8
	LEAQ    (DI)(R8*4), R8
	MOVQ    R10, R9

pair:
	NEXT(0)
	NEXT(4)
	ADDQ  $8, DI
	DECQ  R9
	JG    pair
	TESTQ AX, AX
	JNZ   pair

	MOVQ R8, DI
	ADDL $64, DX
	ADDQ $8, SI
	DECQ CX
	JNZ  mask

done:
	RET
