# A flag on its left edge, after a second and a half of a gusty wind.
drape:
  method: constraints
  sheet: {size: [600 mm, 400 mm], density: 100 g/m^2, rigidity: 0.02 N mm, damping: 0.5 /s}
  start: vertical
  pins:
    - {at: left}
  wind: [5 m/s, 0, 0]
  gusts: 50%
  duration: 1.5 s
