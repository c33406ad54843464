# A length of cloth falls end first onto a floor, and piles up in folds.
drape:
  method: springs
  sheet: {size: [250 mm, 800 mm], particles: [21, 65], stiffness: 0.02 N/mm, damping: 15 /s}
  start: vertical
  centre: [0, 0, 420 mm]
  tilt: -3 deg
  turn: -30 deg
  obstacles:
    - {shape: plane}
