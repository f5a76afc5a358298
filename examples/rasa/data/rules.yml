version: "3.1"

rules:
  - rule: Greet
    steps:
      - intent: greet
      - action: utter_greet

  - rule: Try the reviews on whatever the bot does not understand
    steps:
      - intent: nlu_fallback
      - action: action_answer_from_reviews
    wait_for_user_input: false

  # Without these three, Rasa's own fallback would run and take the question out of the history.
  - rule: Wait after an answer
    steps:
      - action: action_answer_from_reviews
      - slot_was_set:
          - wom_status: answered

  - rule: Wait after finding nothing
    steps:
      - action: action_answer_from_reviews
      - slot_was_set:
          - wom_status: no_evidence

  - rule: Wait after asking which is meant
    steps:
      - action: action_answer_from_reviews
      - slot_was_set:
          - wom_status: clarify

  - rule: Ask again when it was not a question for the reviews
    steps:
      - action: action_answer_from_reviews
      - slot_was_set:
          - wom_status: not_needed
      - action: utter_rephrase
