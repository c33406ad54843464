# A garter-stitch scarf over a rail. The sheet's size, weight and stiffness come from the yarn.
#   knitsim drape inputs/drape/scarf.yaml -o sheet
#   knitsim run inputs/drape/scarf.yaml --start-from sheet -o yarn
chart:
  image: garter.png
  size: [12, 80]
yarn:
  diameter: 1.2 mm
stitches:
  "#c8553d": {name: knit, length: 22 mm}
  "#e9c46a": {name: purl, length: 22 mm, type: purl}
drape:
  centre: [0, 0, 25 mm]
  obstacles:
    - {shape: cylinder, radius: 25 mm}
  pins: # relaxed yarn has no friction to keep it on the rail
    - {at: middle}
