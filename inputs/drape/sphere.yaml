# A square of cloth drops onto a ball, where friction holds it.
drape:
  method: springs
  sheet: {size: [500 mm, 500 mm]}
  centre: [0, 0, 110 mm]
  obstacles:
    - {shape: sphere, radius: 100 mm}
