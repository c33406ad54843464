# A square of cloth falls from level and hangs by two corners, which are drawn a little together.
drape:
  method: springs
  sheet: {size: [500 mm, 500 mm]}
  pins:
    - {at: top-left, move: [70 mm, 0, 0]}
    - {at: top-right, move: [-70 mm, 0, 0]}
