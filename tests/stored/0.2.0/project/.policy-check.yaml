format: 1
policies:
  ./recipes.yaml:
    rules: {R3: warning}
