rest:

socketio:
  user_message_evt: user_uttered
  bot_message_evt: bot_uttered
