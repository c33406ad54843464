# Weil's method: a cloth hung from five points, with no dynamics.
drape:
  method: catenary
  sheet: {size: [500 mm, 500 mm]}
  pins:
    - {at: top-left, move: [50 mm, -50 mm, 0]}
    - {at: top-right, move: [-50 mm, -50 mm, 0]}
    - {at: bottom-left, move: [50 mm, 50 mm, 0]}
    - {at: bottom-right, move: [-50 mm, 50 mm, 0]}
    - {at: centre middle, move: [0, 0, 90 mm]}
