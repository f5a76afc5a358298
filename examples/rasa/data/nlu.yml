version: "3.1"

nlu:
  - intent: greet
    examples: |
      - hello
      - good morning
