;!knitout-2
;;Gauge: 15
;;Carriers: 1 2 3 4 5 6
; A 1x1 rib tube at half gauge. The front is on even needles, and the back on odd ones.
inhook 1
tuck - f24 1
tuck - f20 1
tuck - f16 1
tuck - f12 1
tuck - f8 1
tuck - f4 1
tuck + b1 1
tuck + b5 1
tuck + b9 1
tuck + b13 1
tuck + b17 1
tuck + b21 1
tuck - f22 1
tuck - f18 1
tuck - f14 1
tuck - f10 1
tuck - f6 1
tuck - f2 1
tuck + b3 1
tuck + b7 1
tuck + b11 1
tuck + b15 1
tuck + b19 1
tuck + b23 1
releasehook 1
knit - f24 1
knit - f22 1
knit - f20 1
knit - f18 1
knit - f16 1
knit - f14 1
knit - f12 1
knit - f10 1
knit - f8 1
knit - f6 1
knit - f4 1
knit - f2 1
knit + b1 1
knit + b3 1
knit + b5 1
knit + b7 1
knit + b9 1
knit + b11 1
knit + b13 1
knit + b15 1
knit + b17 1
knit + b19 1
knit + b21 1
knit + b23 1
; a side's purls visit the other bed while that side is knitted
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
xfer f2 b2
xfer f6 b6
xfer f10 b10
xfer f14 b14
xfer f18 b18
xfer f22 b22
knit - f24 1
knit - b22 1
knit - f20 1
knit - b18 1
knit - f16 1
knit - b14 1
knit - f12 1
knit - b10 1
knit - f8 1
knit - b6 1
knit - f4 1
knit - b2 1
xfer b2 f2
xfer b6 f6
xfer b10 f10
xfer b14 f14
xfer b18 f18
xfer b22 f22
xfer b3 f3
xfer b7 f7
xfer b11 f11
xfer b15 f15
xfer b19 f19
xfer b23 f23
knit + b1 1
knit + f3 1
knit + b5 1
knit + f7 1
knit + b9 1
knit + f11 1
knit + b13 1
knit + f15 1
knit + b17 1
knit + f19 1
knit + b21 1
knit + f23 1
xfer f3 b3
xfer f7 b7
xfer f11 b11
xfer f15 b15
xfer f19 b19
xfer f23 b23
outhook 1
