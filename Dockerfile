FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN mvn -B -q -Dquick -Dmaven.test.skip=true -pl dist -am package \
    && mkdir /opt/headrace \
    && tar -xzf dist/target/headrace-*.tar.gz -C /opt/headrace --strip-components=1

FROM eclipse-temurin:25-jre
COPY --from=build /opt/headrace /opt/headrace
RUN useradd --uid 10092 --user-group --home-dir /var/lib/headrace headrace \
    && install -d -o headrace -g headrace /var/lib/headrace \
    && ln -s /opt/headrace/headrace /usr/local/bin/headrace
USER 10092:10092
# Below the volume's root, which may hold a lost+found.
ENV HEADRACE_DATA_DIR=/var/lib/headrace/data HEADRACE_BIND=0.0.0.0
VOLUME /var/lib/headrace
EXPOSE 9092 10092 11092
ENTRYPOINT ["headrace"]
CMD ["start"]
