; Farmers take up a new crop, with a chance that rises with their score. The scores' scale counts.

globals [ share ]
turtles-own [ adopted? income years acres miles schooling herd ]

to setup
  clear-all
  create-turtles agents [
    set adopted? false
    set income random-float 2 - 1
    set years random-float 2 - 1
    set miles random-float 2 - 1
    set schooling random-float 2 - 1
    set acres (income + random-float 2 - 1) / 1.4
    set herd (years + random-float 2 - 1) / 1.4
  ]
  reset-ticks
end

to go
  ask turtles with [ not adopted? ] [
    let keenness
    ; @EMD @EvolveNextLine @return-type=score
    peers
    set adopted? random-float 1 < 1 / (1 + exp min list 50 (2.5 - keenness))
  ]
  set share count adopters / agents
  tick
end

to-report adopters
  report turtles with [ adopted? ]
end


;;; Factors

; 0 = nobody has the crop, 1 = all have.
; @EMD @Factor @return-type=score
to-report peers
  report share
end

; -1 = poor, 1 = rich.
; @EMD @Factor @return-type=score
to-report wealth
  report income
end

; -1 = young, 1 = old.
; @EMD @Factor @return-type=score
to-report age
  report years
end

; -1 = near the market, 1 = far from it.
; @EMD @Factor @return-type=score
to-report remoteness
  report miles
end

; -1 = none, 1 = the most.
; @EMD @Factor @return-type=score
to-report education
  report schooling
end

; It goes with wealth.
; @EMD @Factor @return-type=score
to-report land
  report acres
end

; It goes with age.
; @EMD @Factor @return-type=score
to-report cattle
  report herd
end

; @EMD @operator @return-type=score @parameter-type=score @parameter-type=score @infix=+ @collect
to-report plus [ a b ]
  report a + b
end

; @EMD @operator @return-type=score @parameter-type=score @parameter-type=score @structure=+,- @infix=- @collect
to-report minus [ a b ]
  report a - b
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
