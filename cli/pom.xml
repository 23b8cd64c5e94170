<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.headrace</groupId>
    <artifactId>headrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headrace-cli</artifactId>
  <description>The headrace command</description>

  <properties>
    <maven.build.timestamp.format>yyyy-MM-dd'T'HH:mm:ss.SSSXXX</maven.build.timestamp.format>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.headrace</groupId>
      <artifactId>headrace-server</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.headrace</groupId>
      <artifactId>headrace-protocol</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.headrace</groupId>
      <artifactId>headrace-server</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <!-- Gathers the program in target/lib for ./headrace. Jars are deleted first, because a running node may use
           links to them. The stamp comes last, and is dated so that a source edited during the build is newer. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>gather-program</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="lib" location="${project.build.directory}/lib"/>
                <delete dir="${lib}"/>
                <copy todir="${lib}" flatten="true">
                  <restrict>
                    <path refid="maven.runtime.classpath"/>
                    <type type="file"/>
                  </restrict>
                  <file file="${project.build.directory}/${project.build.finalName}.jar"/>
                </copy>
                <touch file="${lib}/started" datetime="${maven.build.timestamp}" pattern="${maven.build.timestamp.format}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
