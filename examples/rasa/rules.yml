version: "3.1"

rules:
  - rule: Try the reviews on whatever the bot does not understand
    steps:
      - intent: nlu_fallback
      - action: action_answer_from_reviews
    wait_for_user_input: false

  - rule: Ask again when it was not a question for the reviews
    steps:
      - action: action_answer_from_reviews
      - slot_was_set:
          - wom_status: not_needed
      - action: utter_rephrase
