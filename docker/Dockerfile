# From the project's root: docker build -f docker/Dockerfile -t trawl .
FROM debian:12 AS build
# `portable` for a processor without AVX2.
ARG TRAWL_PRESET=release
COPY . /trawl
RUN /trawl/bin/package.sh /package

FROM debian:12-slim
# Every container must be given the cluster's token, so the one that the package makes is not kept.
RUN --mount=from=build,source=/package,target=/package \
    apt-get update && apt-get install -y --no-install-recommends /package/trawl_*.deb curl \
    && rm -rf /var/lib/apt/lists/* /etc/trawl/cluster.token \
    && install -d -m 700 -o trawl -g trawl /var/lib/trawl
COPY docker/add_backends.sh /usr/local/bin/
USER trawl
WORKDIR /var/lib/trawl
VOLUME /var/lib/trawl
EXPOSE 8030 9030
CMD ["trawl-fe", "--help"]
