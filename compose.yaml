# Untried: these containers have not been started yet. See docs/service.md.
#
#   export WOM_TOKEN=$(openssl rand -hex 24) POSTGRES_PASSWORD=$(openssl rand -hex 24)
#   docker compose run --rm -v "$PWD/reviews.csv:/reviews.csv:ro" wom \
#          import /reviews.csv --into postgresql://wom@db/wom
#   docker compose up -d
services:
  wom:
    build: .
    command: serve postgresql://wom@db/wom --host 0.0.0.0
    environment:
      WOM_TOKEN: ${WOM_TOKEN:?Set WOM_TOKEN to a secret}
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a secret}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - models:/data
    depends_on:
      db:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 65s

  db:
    image: postgres:17
    environment:
      POSTGRES_USER: wom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to a secret}
    volumes:
      - reviews:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username wom
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  models:
  reviews:
