package dev.headrace.cli.terminal;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import java.nio.file.NoSuchFileException;

/** Errors that Ratis logs in ordinary restarts and joins, and which should not set off anyone's alerts. */
final class RoutineRatisErrors extends Filter<ILoggingEvent> {
    private static final String NOT_READY = "org.apache.ratis.protocol.exceptions.ServerNotReadyException";

    @Override
    public FilterReply decide(ILoggingEvent event) {
        IThrowableProxy cause = event.getThrowableProxy();
        boolean routine = cause != null
                && event.getLoggerName().startsWith("org.apache.ratis.")
                && (isTooEarlyOrLate(cause) || isLostRace(cause));
        return routine ? FilterReply.DENY : FilterReply.NEUTRAL;
    }

    /** A peer's request has met a server that is starting or stopping. The peer just tries again. */
    private static boolean isTooEarlyOrLate(IThrowableProxy cause) {
        return cause.getClassName().equals(NOT_READY);
    }

    /** Two threads wrote the list of voters at once. The node checks that file next, and reports if it cannot mend it. */
    private static boolean isLostRace(IThrowableProxy cause) {
        return cause.getClassName().equals(NoSuchFileException.class.getName())
                && String.valueOf(cause.getMessage()).contains("raft-meta.conf.tmp -> ");
    }
}
