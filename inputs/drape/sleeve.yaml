# Agui's method: a sleeve on an arm that is bent at a right angle.
drape:
  method: sleeve
  sheet: {size: [300 mm, 550 mm]} # around, and along
  turn: -90 deg
  sleeve: {angle: 90 deg, arm_radius: 38 mm}
