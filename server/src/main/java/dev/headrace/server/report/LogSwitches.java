package dev.headrace.server.report;

import static dev.headrace.cluster.settings.ClusterSettings.LOGGING_CONNECTION_TRACES;
import static dev.headrace.cluster.settings.ClusterSettings.LOGGING_LEVELS;
import static dev.headrace.cluster.settings.ClusterSettings.LOGGING_REPORT_INTERVAL_MS;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.server.network.ConnectionErrors;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the {@code logging.*} settings into force. The worker owns its state. */
final class LogSwitches implements Cluster.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(LogSwitches.class);
    private static final Logger REPORT_LOG = LoggerFactory.getLogger(NodeReport.class);
    private static final String OWN_LOGGERS = "dev.headrace";

    private final Reports reports;
    private final ScheduledExecutorService worker;
    private @Nullable LogbackLevels logback;
    private Map<String, String> levels = Map.of();
    private long intervalMs;
    private @Nullable Future<?> periodic;

    LogSwitches(Reports reports, ScheduledExecutorService worker) {
        this.reports = reports;
        this.worker = worker;
    }

    @Override
    public void changed(ClusterImage before, ClusterImage after) {
        if (!after.settings().given().equals(before.settings().given())) {
            worker.execute(() -> apply(after.settings()));
        }
    }

    /** Levels belong to the JVM, which may outlive the node. */
    void restore() {
        worker.execute(() -> setLevels(Map.of()));
    }

    private void apply(Settings settings) {
        Map<String, String> wanted = new HashMap<>();
        for (String entry : settings.get(LOGGING_LEVELS)) {
            int equals = entry.indexOf('=');
            wanted.put(equals < 0 ? OWN_LOGGERS : entry.substring(0, equals), entry.substring(equals + 1));
        }
        if (settings.get(LOGGING_CONNECTION_TRACES)) {
            wanted.put(ConnectionErrors.class.getName(), "debug");
        }
        long wantedIntervalMs = settings.get(LOGGING_REPORT_INTERVAL_MS);
        if (wantedIntervalMs > 0) {
            wanted.put(REPORT_LOG.getName(), "info");
        }
        setLevels(wanted);
        reportEvery(wantedIntervalMs);
    }

    private void setLevels(Map<String, String> wanted) {
        if (wanted.equals(levels)) {
            return;
        }
        levels = wanted;
        // By name, since a program that embeds a node need not have Logback at all.
        if (!LoggerFactory.getILoggerFactory().getClass().getName().equals("ch.qos.logback.classic.LoggerContext")) {
            LOG.warn("The log levels {} need Logback; set them in this program's own logging instead", wanted);
            return;
        }
        if (logback == null) {
            logback = new LogbackLevels();
        }
        logback.set(wanted);
    }

    private void reportEvery(long wantedMs) {
        if (wantedMs == intervalMs) {
            return;
        }
        intervalMs = wantedMs;
        if (periodic != null) {
            periodic.cancel(false);
        }
        periodic =
                wantedMs == 0 ? null : worker.scheduleWithFixedDelay(this::report, 0, wantedMs, TimeUnit.MILLISECONDS);
    }

    private void report() {
        var unused = reports.admit(reports::ownReportJson).whenComplete((json, failure) -> {
            if (failure == null) {
                REPORT_LOG.info("{}", json);
            } else {
                REPORT_LOG.warn("No report this time: {}", failure.getMessage());
            }
        });
    }
}
