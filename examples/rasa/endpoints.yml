action_endpoint:
  url: http://127.0.0.1:8000/webhook
  # If the service has a token:
  # token: ${WOM_TOKEN}
