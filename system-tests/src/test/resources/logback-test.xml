<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <!-- Clients warn about every retry, and these tests kill brokers on purpose. -->
  <root level="ERROR">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
