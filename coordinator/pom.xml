<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.headrace</groupId>
    <artifactId>headrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headrace-coordinator</artifactId>
  <description>Group state machines and the offset store</description>

  <dependencies>
    <dependency>
      <groupId>dev.headrace</groupId>
      <artifactId>headrace-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.headrace</groupId>
      <artifactId>headrace-cluster</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.re2j</groupId>
      <artifactId>re2j</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.headrace</groupId>
      <artifactId>headrace-protocol</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
