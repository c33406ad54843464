# Lambswool on a 5-gauge machine. measurements.csv has the pieces of a plain sweater, in three sizes.
chart:
  image: jersey.png
  size: [20, 20]
yarn:
  count: Nm 2/8
  preset: wool
stitches:
  "#3f7cac": {name: wool, length: 12.5 mm}
