package dev.headrace.server.report;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Overrides Logback's levels, and puts back what was configured when an override ends. */
final class LogbackLevels {
    private record Overridden(Optional<Level> configured, int nodes) {}

    /** Shared as the levels are: the second node in a JVM must not take the first one's override for the original. */
    private static final Map<String, Overridden> OVERRIDDEN = new HashMap<>();

    private Map<String, String> own = Map.of();

    /** Replaces this node's overrides, which are levels by logger name. */
    void set(Map<String, String> levels) {
        var context = (LoggerContext) LoggerFactory.getILoggerFactory();
        synchronized (OVERRIDDEN) {
            levels.forEach((name, level) -> {
                Logger logger = context.getLogger(name);
                OVERRIDDEN.merge(
                        logger.getName(),
                        new Overridden(Optional.ofNullable(logger.getLevel()), 1),
                        (first, next) -> new Overridden(first.configured(), first.nodes() + 1));
                logger.setLevel(Level.toLevel(level));
            });
            own.keySet().forEach(name -> release(context.getLogger(name)));
            own = levels;
        }
    }

    private static void release(Logger logger) {
        Overridden held = OVERRIDDEN.remove(logger.getName());
        if (held != null && held.nodes() > 1) {
            OVERRIDDEN.put(logger.getName(), new Overridden(held.configured(), held.nodes() - 1));
        } else if (held != null) {
            logger.setLevel(held.configured().orElse(null));
        }
    }
}
