# From the top of the project: docker build -f docker/Dockerfile -t mcring .
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /mcring
# By itself, so that a change of the source does not install everything again.
COPY scripts/common.sh scripts/
RUN bash -c 'source scripts/common.sh && install_build_packages ca-certificates'
COPY CMakeLists.txt ./
COPY src src
RUN cmake -S . -B build -G Ninja -DMCRING_STATIC=ON \
    && cmake --build build --parallel "$(nproc)" \
    && cmake --install build --prefix /image/usr --component program --strip

FROM scratch
LABEL org.opencontainers.image.title="mcring" \
      org.opencontainers.image.description="A memcached proxy with warm pool changes"
COPY --from=build /image /
COPY --from=build /etc/ssl/certs/ca-certificates.crt /usr/lib/ssl/cert.pem
ENV PATH=/usr/bin
USER 65532:65532
EXPOSE 11211 9150
HEALTHCHECK --interval=10s --timeout=3s --start-period=5s CMD ["mcring", "ready"]
ENTRYPOINT ["mcring"]
