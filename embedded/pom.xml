<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.headrace</groupId>
    <artifactId>headrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headrace-embedded</artifactId>
  <description>A Headrace node or cluster inside a test's JVM</description>

  <!-- Nothing here reaches a user's class path. The server and its libraries travel as jars inside this one. -->
  <dependencies>
    <dependency>
      <groupId>dev.headrace</groupId>
      <artifactId>headrace-embedded-host</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>host/target/nested</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <java classname="dev.headrace.embedded.JarIndex" fork="true" failonerror="true">
                  <classpath location="${project.build.outputDirectory}"/>
                  <arg file="${project.build.outputDirectory}/META-INF/headrace/lib"/>
                </java>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <!-- Jars are compressed already, and each is copied out on first use. -->
            <compress>false</compress>
            <manifestEntries>
              <Automatic-Module-Name>dev.headrace.embedded</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
      <!-- The tests need the nested jars. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
            <configuration>
              <!-- A directory of their own, in which they can count what is left. -->
              <argLine>-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "-Djava.io.tmpdir=${project.build.directory}"</argLine>
              <forkCount>1</forkCount>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
