package dev.headrace.embedded.host;

import dev.headrace.protocol.Text;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/** Lowers each level by as much as keeps a test's output to the node's own warnings. */
final class PlatformLogger extends LegacyAbstractLogger {
    private final transient Logger target;
    private final boolean own;

    PlatformLogger(String name) {
        this.name = name;
        own = name.startsWith("dev.headrace.");
        // Under their own names, the server's libraries would be taken for the test's.
        target = Logger.getLogger(own ? name : "dev.headrace.libraries." + name);
    }

    private @Nullable Level lowered(org.slf4j.event.Level level) {
        return switch (level) {
            case ERROR -> own ? Level.SEVERE : Level.FINE;
            case WARN -> own ? Level.WARNING : Level.FINER;
            case INFO -> own ? Level.FINE : null;
            case DEBUG -> own ? Level.FINER : null;
            case TRACE -> null;
        };
    }

    private boolean shows(org.slf4j.event.Level level) {
        Level lowered = lowered(level);
        return lowered != null && target.isLoggable(lowered);
    }

    @Override
    protected void handleNormalizedLoggingCall(
            org.slf4j.event.Level level,
            @Nullable Marker marker,
            @Nullable String pattern,
            Object @Nullable [] arguments,
            @Nullable Throwable cause) {
        Level lowered = lowered(level);
        if (lowered != null) {
            String message = String.valueOf(MessageFormatter.basicArrayFormat(pattern, arguments));
            target.logp(lowered, name, null, Text.escape(message), cause);
        }
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
        return null;
    }

    @Override
    public boolean isTraceEnabled() {
        return shows(org.slf4j.event.Level.TRACE);
    }

    @Override
    public boolean isDebugEnabled() {
        return shows(org.slf4j.event.Level.DEBUG);
    }

    @Override
    public boolean isInfoEnabled() {
        return shows(org.slf4j.event.Level.INFO);
    }

    @Override
    public boolean isWarnEnabled() {
        return shows(org.slf4j.event.Level.WARN);
    }

    @Override
    public boolean isErrorEnabled() {
        return shows(org.slf4j.event.Level.ERROR);
    }
}
