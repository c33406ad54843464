# A square of cloth sags between its four corners.
drape:
  method: springs
  sheet: {size: [500 mm, 500 mm]}
  pins:
    - {at: top-left, move: [50 mm, -50 mm, 0]}
    - {at: top-right, move: [-50 mm, -50 mm, 0]}
    - {at: bottom-left, move: [50 mm, 50 mm, 0]}
    - {at: bottom-right, move: [-50 mm, 50 mm, 0]}
