# three-densities.yaml by the published method, with its parameters in their own units.
# It stops long before the fabric has settled; docs/model.md compares the widths.
chart:
  image: three-densities.bmp
yarn:
  diameter: 0.12 cm       # printed as a radius, with which the loops would jam
  count: 0.006 g/cm
  stretching: 9000 dyn
  bending: 0.003 dyn cm^2
  set: 0
stitches:
  "#8b5a2b": {name: a, length: 2.51 cm}
  "#ffd700": {name: b, length: 2.03 cm}
  "#2e8b57": {name: c, length: 1.91 cm}
model:
  basis: catmull-rom
  segments: 8
  contact: spheres
  spheres: 11
  contact_stiffness: 6000 dyn/cm
  contact_damping: 0.05 g/s
  stretch: speed
  damping: 0.8 g/cm/s
  grip: 0
solver:
  method: dynamic
  integrator: midpoint
  start: uniform
  start_length: 2.54 cm
  stop: energy-ratio
