package dev.headrace.cli.terminal;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.ConsoleAppender;
import dev.headrace.protocol.Text;
import java.util.Map;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * Sets Logback up in code, which skips its search for files and its XML parser. It is chosen by a system property and
 * not as a service, so a program that merely has this jar on its class path keeps its own logging.
 */
public final class Logging implements SLF4JServiceProvider {
    private static final String LEVEL_PROPERTY = "headrace.log.level";
    private static final String APPENDER = "headrace-stderr";

    /** Libraries report at length what the node reports in a line. */
    private static final Map<String, Level> LIBRARIES = Map.of(
            "org.apache.ratis", Level.ERROR,
            // Their own levels keep org.apache.ratis=debug from dumping Raft's frames, in which credentials travel.
            "org.apache.ratis.thirdparty.io.grpc.netty.NettyClientHandler", Level.ERROR,
            "org.apache.ratis.thirdparty.io.grpc.netty.NettyServerHandler", Level.ERROR,
            "org.apache.kafka", Level.OFF,
            "io.netty", Level.WARN,
            "io.micrometer", Level.ERROR);

    private final LoggerContext context = new LoggerContext();
    private final MDCAdapter mdc = new LogbackMDCAdapter();
    private final IMarkerFactory markers = new BasicMarkerFactory();

    /** Must come before anything logs. Logback's own {@code -Dlogback.configurationFile} takes precedence. */
    public static void install() {
        String level = System.getProperty(LEVEL_PROPERTY);
        if (level != null && Level.toLevel(level, null) == null) {
            throw Failure.usage(
                    LEVEL_PROPERTY + " is " + Text.quote(level) + ". Give error, warn, info, debug or trace.");
        }
        if (System.getProperty("logback.configurationFile") == null) {
            System.setProperty("slf4j.provider", Logging.class.getName());
            System.setProperty("slf4j.internal.verbosity", "WARN");
        }
        if (System.getProperty("java.util.logging.config.file") == null) {
            System.setProperty("java.util.logging.config.class", JdkLogs.class.getName());
        }
    }

    /** From now on each event is a line of JSON. Returns false, and changes nothing, if a Logback file rules. */
    public static boolean useJson() {
        if (!(LoggerFactory.getILoggerFactory() instanceof LoggerContext context)
                || !(context.getLogger(Logger.ROOT_LOGGER_NAME).getAppender(APPENDER)
                        instanceof ConsoleAppender<ILoggingEvent> stderr)) {
            return false;
        }
        var lines = new JsonLogLines();
        lines.setContext(context);
        lines.start();
        stderr.setEncoder(lines);
        return true;
    }

    @Override
    public void initialize() {
        context.setMDCAdapter(mdc);
        var lines = new LogLines();
        lines.setContext(context);
        lines.start();
        var stderr = new ConsoleAppender<ILoggingEvent>();
        stderr.setContext(context);
        stderr.setName(APPENDER);
        stderr.setTarget("System.err");
        stderr.setEncoder(lines);
        stderr.addFilter(new RoutineRatisErrors());
        stderr.start();

        Level level = Level.toLevel(System.getProperty(LEVEL_PROPERTY), Level.INFO);
        context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(level);
        context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(stderr);
        boolean debugging = !level.isGreaterOrEqual(Level.INFO);
        LIBRARIES.forEach((name, quiet) -> context.getLogger(name).setLevel(debugging ? Level.INFO : quiet));
        context.start();
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return context;
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return markers;
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return mdc;
    }

    @Override
    public String getRequestedApiVersion() {
        return "2.0.99";
    }
}
