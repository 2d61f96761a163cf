# Compose reads POSTGRES_PASSWORD and IMAGES from .env for every command. docs/deployment.md has the steps.
services:
  site:
    build:
      context: .
      args:
        IMAGES: ${IMAGES:-false}
    environment:
      SLANTWISE_DATABASE_URL: postgresql://slantwise@database/slantwise
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as in docs/deployment.md}
    env_file:
      - path: slantwise.env
        required: false
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    depends_on:
      database:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 1m

  database:
    # A newer major version cannot open the existing volume.
    image: postgres:17
    environment:
      POSTGRES_USER: slantwise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as in docs/deployment.md}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, slantwise]
      interval: 5s
      retries: 12
    restart: unless-stopped
    shm_size: 512m

volumes:
  data:
  database:
