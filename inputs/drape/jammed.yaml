# Ten times its weight rams a cloth into the wedge between a paraboloid and a wall.
drape:
  method: constraints
  sheet: {size: [300 mm, 400 mm], particles: [25, 33], damping: 30 /s, friction: 0.1}
  start: vertical
  centre: [0, 45 mm, 220 mm]
  turn: 10 deg
  gravity: [0, 0, -98 m/s^2]
  obstacles:
    - {shape: paraboloid, radius: 40 mm, friction: 0.1}
    - {shape: plane, point: [0, 90 mm, 0], axis: [0, -1, 0], friction: 0.1}
    - {shape: plane, point: [0, 0, -130 mm]}
  duration: 0.6 s
