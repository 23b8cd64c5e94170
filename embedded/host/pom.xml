<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.headrace</groupId>
    <artifactId>headrace-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>headrace-embedded-host</artifactId>
  <description>What runs beside the server, behind the class loader of headrace-embedded</description>

  <dependencies>
    <dependency>
      <groupId>dev.headrace</groupId>
      <artifactId>headrace-server</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Gathers this jar and all that it needs, and a list of them, as resources for headrace-embedded. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <property name="lib" location="${project.build.directory}/nested/META-INF/headrace/lib"/>
                <resources id="jars">
                  <file file="${project.build.directory}/${project.build.finalName}.jar"/>
                  <restrict>
                    <path refid="maven.runtime.classpath"/>
                    <type type="file"/>
                  </restrict>
                </resources>
                <delete dir="${lib}"/>
                <copy todir="${lib}" flatten="true" preservelastmodified="true">
                  <resources refid="jars"/>
                </copy>
                <pathconvert property="names" refid="jars" pathsep=",">
                  <flattenmapper/>
                </pathconvert>
                <echo file="${lib}/list" message="${names}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
