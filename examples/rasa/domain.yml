version: "3.1"

intents:
  - greet
  - nlu_fallback

actions:
  - action_answer_from_reviews

slots:
  # Set this when the bot knows which place or product is meant.
  wom_entity:
    type: text
    influence_conversation: false
    mappings:
      - type: custom
  # The action sets this.
  wom_status:
    type: categorical
    values: [answered, no_evidence, clarify, not_needed]
    mappings:
      - type: custom

responses:
  utter_greet:
    - text: Hello. Ask me what guests say about a hotel or a restaurant.
  utter_rephrase:
    - text: Sorry, I did not catch that. Could you put it another way?
