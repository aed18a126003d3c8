; Foragers step to the neighbouring patch that scores best. Only the order of the scores counts.

patches-own [ grass cover slope wetness shade stones ]
turtles-own [ meal ]

to setup
  clear-all
  ask patches [
    set grass random-float 1
    set cover random-float 1
    set slope random-float 1
    set wetness random-float 1
    set shade (cover + random-float 1) / 2
    set stones (slope + random-float 1) / 2
  ]
  create-turtles agents [ move-to one-of patches ]
  reset-ticks
end

to go
  ask turtles [
    move-to max-one-of neighbors [
      ; @EMD @EvolveNextLine @return-type=score
      food
    ]
    set meal grass
    set grass grass * 0.7
  ]
  ask patches [ set grass grass + 0.2 * (1 - grass) ]
  tick
end


;;; Factors

; 0 = bare, 1 = lush.
; @EMD @Factor @return-type=score
to-report food
  report grass
end

; 0 = open, 1 = hidden.
; @EMD @Factor @return-type=score
to-report shelter
  report cover
end

; 0 = flat, 1 = steep.
; @EMD @Factor @return-type=score
to-report steepness
  report slope
end

; 0 = dry, 1 = wet.
; @EMD @Factor @return-type=score
to-report water
  report wetness
end

; It goes with shelter.
; @EMD @Factor @return-type=score
to-report shadow
  report shade
end

; It goes with steepness.
; @EMD @Factor @return-type=score
to-report rubble
  report stones
end

; 0 = nobody else, 1 = three foragers.
; @EMD @Factor @return-type=score
to-report company
  report count turtles-here / 3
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
-5
5
-5
5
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
