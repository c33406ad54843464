# Nm 2/30 acrylic on a 15-gauge flat machine, calibrated on eight programs of KnitDB (Carnegie Mellon
# Textiles Lab). docs/validation.md gives the fit and its errors.
#
#   knitsim run inputs/yarns/acrylic-2-30-program.yaml --set program.file=PROGRAM.k -o out
program:
  length: 6.644 mm
yarn:
  preset: acrylic
  count: Nm 2/30
  nesting: 0.04698
  calibration:
    width_error: 0.027
    length_error: 0.026
    state: dry
    fingerprint: "4751512d"
relaxation: dry
machine:
  bed_gap: 1.585 mm
  take_down: 0.6559
  transfer_stretch: 0.2
