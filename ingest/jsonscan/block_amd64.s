#include "go_asm.h"
#include "textflag.h"

// A set of bytes is two tables, by low nibble and by high nibble. A byte is in
// the set if its two entries share a bit. Bits 4 to 7 make the set "/\bfnrtu,
// with a bit for each high nibble (2, 5, 6, 7); bits 0 and 1 make 0-9 and A-F, a-f.
DATA byLow<>+0(SB)/8, $0x0143838303d30301
DATA byLow<>+8(SB)/8, $0x1040002000000101
GLOBL byLow<>(SB), RODATA|NOPTR, $16
DATA byHigh<>+0(SB)/8, $0x8042200201100000
DATA byHigh<>+8(SB)/8, $0
GLOBL byHigh<>(SB), RODATA|NOPTR, $16

DATA bytes<>+0(SB)/4, $0x22222222 // "
DATA bytes<>+4(SB)/4, $0x5c5c5c5c // backslash
DATA bytes<>+8(SB)/4, $0x75757575 // u
DATA bytes<>+12(SB)/4, $0x1f1f1f1f // the last control character
DATA bytes<>+16(SB)/4, $0x0f0f0f0f
DATA bytes<>+20(SB)/4, $0x03030303
GLOBL bytes<>(SB), RODATA|NOPTR, $24

// STORE puts the top bit of each byte of Y3 and then Y4 in a field of the classes.
#define STORE(field) \
	VPMOVMSKB Y3, AX \
	VPMOVMSKB Y4, BX \
	SHLQ      $32, BX \
	ORQ       BX, AX \
	MOVQ      AX, field(DI)

#define EQUAL(constant, field) \
	VPBROADCASTD bytes<>+constant(SB), Y2 \
	VPCMPEQB     Y0, Y2, Y3 \
	VPCMPEQB     Y1, Y2, Y4 \
	STORE(field)

// SETS replaces each byte with the bits that its entries share.
#define SETS(half) \
	VPSRLW  $4, half, Y3 \
	VPAND   Y2, Y3, Y3 \
	VPSHUFB Y3, Y6, Y3 \
	VPSHUFB half, Y5, half \
	VPAND   Y3, half, half

// func classify(block *byte, c *classes)
TEXT ·classify(SB), NOSPLIT, $0-16
	MOVQ    block+0(FP), SI
	MOVQ    c+8(FP), DI
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1

	EQUAL(0, classes_quote)
	EQUAL(4, classes_backslash)
	EQUAL(8, classes_u)

	VPBROADCASTD bytes<>+12(SB), Y2
	VPMAXUB      Y0, Y2, Y3
	VPMAXUB      Y1, Y2, Y4
	VPCMPEQB     Y3, Y2, Y3
	VPCMPEQB     Y4, Y2, Y4
	STORE(classes_control)

	VPBROADCASTD   bytes<>+16(SB), Y2
	VBROADCASTI128 byLow<>(SB), Y5
	VBROADCASTI128 byHigh<>(SB), Y6
	SETS(Y0)
	SETS(Y1)

	VPMAXUB  Y0, Y2, Y3
	VPMAXUB  Y1, Y2, Y4
	VPCMPEQB Y3, Y2, Y3
	VPCMPEQB Y4, Y2, Y4
	STORE(classes_unescapable)

	VPBROADCASTD bytes<>+20(SB), Y2
	VPXOR        Y5, Y5, Y5
	VPAND        Y0, Y2, Y3
	VPAND        Y1, Y2, Y4
	VPCMPEQB     Y3, Y5, Y3
	VPCMPEQB     Y4, Y5, Y4
	STORE(classes_notHex)

	VZEROUPPER
	RET
