# A flag on its left edge, after two seconds of a gusty wind.
drape:
  method: constraints
  sheet: {size: [600 mm, 400 mm], density: 100 g/m^2, damping: 0.5 /s}
  start: vertical
  pins:
    - {at: left}
  wind: [7 m/s, 0, 0]
  gusts: 40%
  duration: 2 s
