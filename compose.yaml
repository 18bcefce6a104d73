services:
  shaney:
    build: .
    env_file:
      - path: .env
        format: raw # Or else Compose would take a $ in a password for a variable.
    environment:
      SHANEY_DATA_DIR: /data
    volumes:
      - data:/data
    # Shaney itself holds back after many logins, so Discord never resets its token.
    restart: always
    stop_grace_period: 40s

volumes:
  data:
