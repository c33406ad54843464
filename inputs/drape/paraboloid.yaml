# A square of cloth drops over a paraboloid that stands on a floor.
drape:
  method: constraints
  sheet: {size: [500 mm, 500 mm]}
  centre: [0, 0, 220 mm]
  obstacles:
    - {shape: paraboloid, point: [0, 0, 210 mm], radius: 35 mm}
    - {shape: plane}
