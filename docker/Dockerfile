# From the top of the project: docker build -f docker/Dockerfile -t mcring .
ARG BASE=debian:bookworm-slim
ARG MICROMAMBA=mambaorg/micromamba:2

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS build
WORKDIR /mcring
# By itself, so that a change of the source does not install everything again.
COPY scripts/common.sh scripts/
RUN bash -c 'source scripts/common.sh && install_build_packages ca-certificates'
# Debian's GCC and CMake are too old. These are conda-forge's, which build against Debian's libraries.
COPY --from=micromamba /bin/micromamba /usr/local/bin/
RUN micromamba create --yes --quiet --prefix /opt/tools --channel conda-forge gxx=16 cmake=4.4
ENV PATH=$PATH:/opt/tools/bin
COPY CMakeLists.txt ./
COPY src src
RUN cmake -S . -B build -G Ninja -DMCRING_STATIC=ON -DCMAKE_SYSROOT=/ -DCMAKE_IGNORE_PREFIX_PATH=/opt/tools \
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
