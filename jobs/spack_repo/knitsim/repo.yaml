repo:
  namespace: knitsim
  api: v2.0
