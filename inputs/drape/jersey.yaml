# A square of T-shirt jersey drops onto a ball. Both colours of the chart are knit.
chart:
  image: garter.png
  size: [640, 820]
yarn: {count: 20 tex, preset: cotton}
stitches:
  "#c8553d": {name: odd, length: 2.8 mm}
  "#e9c46a": {name: even, length: 2.8 mm}
drape:
  centre: [0, 0, 85 mm]
  obstacles:
    - {shape: sphere, radius: 80 mm}
