# OpenSearch, a frontend and three backends. docs/getting-started.md says how to start them.
name: trawl

x-trawl: &trawl
  build: { context: .., dockerfile: docker/Dockerfile }
  restart: unless-stopped
  ulimits: { nofile: 65536 }

x-backend: &backend
  <<: *trawl
  command:
    - trawl-be
    - --bind_address=0.0.0.0
    - --cluster_token_file=/run/secrets/cluster_token
    - --mem_limit_megabytes=1024
    - --column_cache_megabytes=512
  secrets: [cluster_token]
  healthcheck: { test: [CMD, curl, -fs, "http://127.0.0.1:8040/api/health"], interval: 2s, retries: 30 }

services:
  opensearch:
    image: opensearchproject/opensearch:2.19.1
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["opensearch:/usr/share/opensearch/data"]

  fe:
    <<: *trawl
    command:
      - trawl-fe
      - --bind_address=0.0.0.0
      - --cluster_token_file=/run/secrets/cluster_token
      - --root_password_file=/run/secrets/root_password
    secrets: [cluster_token, root_password]
    healthcheck: { test: [CMD, curl, -fs, "http://127.0.0.1:8030/api/health"], interval: 2s, retries: 30 }
    ports: ["127.0.0.1:9030:9030", "127.0.0.1:8030:8030"]
    volumes: ["fe:/var/lib/trawl"]

  be1: { <<: *backend, volumes: ["be1:/var/lib/trawl"] }
  be2: { <<: *backend, volumes: ["be2:/var/lib/trawl"] }
  be3: { <<: *backend, volumes: ["be3:/var/lib/trawl"] }

  add-backends:
    <<: *trawl
    restart: on-failure
    command: [add_backends.sh, "http://fe:8030", /run/secrets/root_password, "be1:9050", "be2:9050", "be3:9050"]
    secrets: [root_password]
    depends_on:
      fe: { condition: service_healthy }
      be1: { condition: service_healthy }
      be2: { condition: service_healthy }
      be3: { condition: service_healthy }

secrets:
  cluster_token: { environment: TRAWL_CLUSTER_TOKEN }
  root_password: { environment: TRAWL_ROOT_PASSWORD }

volumes: { opensearch: {}, fe: {}, be1: {}, be2: {}, be3: {} }
