repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff, entry: ruff check, language: system, types: [python]}
