package dev.headrace.cli.terminal;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;

/**
 * Ratis logs an error when a peer's request meets a server that is starting or stopping. The peer just tries again, and
 * an ordinary restart should not set off anyone's alerts.
 */
final class RoutineRatisErrors extends Filter<ILoggingEvent> {
    private static final String NOT_READY = "org.apache.ratis.protocol.exceptions.ServerNotReadyException";

    @Override
    public FilterReply decide(ILoggingEvent event) {
        IThrowableProxy cause = event.getThrowableProxy();
        boolean routine = cause != null
                && cause.getClassName().equals(NOT_READY)
                && event.getLoggerName().startsWith("org.apache.ratis.");
        return routine ? FilterReply.DENY : FilterReply.NEUTRAL;
    }
}
