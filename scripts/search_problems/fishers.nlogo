; Boats sail when their score beats their own doubts, and so deplete the stock. Rules have products.

globals [ fish out ]

to setup
  clear-all
  set fish 1
  create-turtles agents
  reset-ticks
end

to go
  let keenness
  ; @EMD @EvolveNextLine @return-type=score
  stock
  set out count turtles with [ keenness > random-normal 0 1 ] / agents
  let growth 0.5 * fish * (1 - fish) + random-normal 0 (0.2 / sqrt agents)
  set fish median (list 0.05 1.2 (fish + growth - 0.45 * out * fish))
  tick
end


;;; Factors

; -1 = no fish, 1 = as many as the sea can feed.
; @EMD @Factor @return-type=score
to-report stock
  report 2 * fish - 1
end

; -1 = the lowest, 1 = the highest.
; @EMD @Factor @return-type=score
to-report price
  report sin (47 * ticks)
end

; -1 = calm, 1 = a gale.
; @EMD @Factor @return-type=score
to-report storm
  report sin (113 * ticks + 40)
end

; -1 = cheap, 1 = dear.
; @EMD @Factor @return-type=score
to-report fuel-cost
  report cos (29 * ticks)
end

; -1 = new, 1 = full.
; @EMD @Factor @return-type=score
to-report moon
  report cos (83 * ticks)
end

; -1 = no boat sailed last time, 1 = all did.
; @EMD @Factor @return-type=score
to-report habit
  report 2 * out - 1
end

; @EMD @operator @return-type=score @parameter-type=score @parameter-type=score @infix=+ @collect
to-report plus [ a b ]
  report a + b
end

; @EMD @operator @return-type=score @parameter-type=score @parameter-type=score @structure=+,- @infix=- @collect
to-report minus [ a b ]
  report a - b
end

; @EMD @operator @return-type=score @parameter-type=score @parameter-type=score @infix=* @interaction @collect
to-report times [ a b ]
  report a * b
end
@#$#@#$#@
GRAPHICS-WINDOW
210
10
510
310
-1
-1
26.0
1
10
1
1
1
0
1
1
1
0
0
0
0
1
1
1
ticks
30.0

SLIDER
10
10
190
43
agents
agents
1
200
20.0
1
1
NIL
HORIZONTAL

@#$#@#$#@
@#$#@#$#@
default
true
0
Circle -7500403 true true 0 0 300
@#$#@#$#@
NetLogo 6.4.0
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
@#$#@#$#@
default
0.0
-0.2 0 0.0 1.0
0.0 1 1.0 0.0
0.2 0 0.0 1.0
link direction
true
0
@#$#@#$#@
0
@#$#@#$#@
