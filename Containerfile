# relinfod's Debian package, run unprivileged. See docs/installing.md.
ARG BASE=debian:13-slim

FROM $BASE AS build
WORKDIR /build/relinfod
ENV DEBIAN_FRONTEND=noninteractive DEB_BUILD_OPTIONS="nocheck noautodbgsym" DEB_BUILD_PROFILES=nocheck
# The dependencies alone come first, so that a change to the source reuses their layer.
COPY debian/control debian/
RUN apt-get update && apt-get build-dep -y --no-install-recommends -P nocheck .
COPY . .
RUN dpkg-buildpackage -b --no-sign

FROM $BASE
COPY --from=build /build/*.deb /tmp/
RUN apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/*.deb ca-certificates curl && \
    apt-get clean && rm -r /tmp/*.deb /var/lib/apt/lists/* && \
    useradd --uid 8002 --home-dir /var/lib/relinfod --shell /usr/sbin/nologin relinfod && \
    install -d -o relinfod -g relinfod /var/lib/relinfod

# By number, so that an orchestrator can tell that it is not root.
USER 8002:8002
VOLUME /var/lib/relinfod
EXPOSE 8002
HEALTHCHECK CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8002/healthz"]
ENTRYPOINT ["relinfod", "-d", "/var/lib/relinfod/index.sqlite"]
CMD ["--repository", "/etc/apt/sources.list.d/debian.sources"]
