<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <!-- LeakCheck reports leaks, by failing the test. -->
  <logger name="io.netty.util.ResourceLeakDetector" level="ERROR" additivity="false"/>
  <!-- Tests cut the power on purpose, and assert on the failure that the store reports. -->
  <logger name="dev.headrace.storage.Health" level="OFF"/>
  <root level="${test.log.level:-ERROR}">
    <appender-ref ref="console"/>
  </root>
</configuration>
