<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <!-- A client's warning means a retry, which whoever reads the figures should see. -->
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
