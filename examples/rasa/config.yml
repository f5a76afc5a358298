# The least that runs. A bot with its own pipeline needs only the FallbackClassifier and RulePolicy.
recipe: default.v1
assistant_id: reviews
language: en

pipeline:
  - name: KeywordIntentClassifier
    case_sensitive: false
  - name: FallbackClassifier

policies:
  - name: RulePolicy
