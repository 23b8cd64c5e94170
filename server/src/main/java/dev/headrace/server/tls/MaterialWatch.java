package dev.headrace.server.tls;

import dev.headrace.server.metrics.MetricSource;
import dev.headrace.server.metrics.Samples;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at a node's TLS files every second, and warns of certificates that run out. Without files it has no thread. */
public final class MaterialWatch implements MetricSource, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(MaterialWatch.class);
    private static final long LOOK_INTERVAL_MS = 1_000;
    private static final Duration WARNING_INTERVAL = Duration.ofHours(1);

    /** A share rather than a time, since some authorities issue for a day and others for years. */
    private static final int WARN_IN_LAST_PART_OF = 10;

    private final Clock clock;
    private final List<Watched> watched = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("headrace-tls-files", true));

    public MaterialWatch(Clock clock) {
        this.clock = clock;
    }

    /**
     * Keeps the material up to date from now on.
     *
     * @param use the label of its metrics: "listener:outside"
     * @param own the node's key and certificate, as that material has them now
     */
    public void watch(String use, Supplier<Certified> own, List<Reloading<?>> material) {
        var entry = new Watched(use, own, List.copyOf(material));
        watched.add(entry);
        Future<?> unused = thread.scheduleWithFixedDelay(entry::look, 0, LOOK_INTERVAL_MS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void report(Samples samples) {
        for (Watched each : watched) {
            samples.gauge(
                    "headrace_tls_certificate_expiry_timestamp_seconds",
                    "When the certificate in use expires",
                    each.own.get().expiry().getEpochSecond(),
                    "use",
                    each.use);
            samples.gauge(
                    "headrace_tls_reload_failing",
                    "1 while changed TLS files are refused and older ones stay in use",
                    each.material.stream().anyMatch(part -> part.failure() != null) ? 1 : 0,
                    "use",
                    each.use);
        }
    }

    @Override
    public void close() {
        thread.shutdown();
    }

    /** The watch's thread owns it. */
    private final class Watched {
        private final String use;
        private final Supplier<Certified> own;
        private final List<Reloading<?>> material;
        private Instant nextWarning = Instant.MIN;

        Watched(String use, Supplier<Certified> own, List<Reloading<?>> material) {
            this.use = use;
            this.own = own;
            this.material = material;
        }

        void look() {
            try {
                material.forEach(Reloading::look);
                warnOfExpiry(own.get(), clock.instant());
            } catch (RuntimeException e) {
                // Letting it out would end the looks for good.
                LOG.error("Looking at the TLS files of {} failed. This is a bug; please report it.", use, e);
            }
        }

        private void warnOfExpiry(Certified certified, Instant now) {
            Instant expiry = certified.expiry();
            Duration life =
                    Duration.between(certified.certificate().getNotBefore().toInstant(), expiry);
            if (now.isBefore(nextWarning) || now.isBefore(expiry.minus(life.dividedBy(WARN_IN_LAST_PART_OF)))) {
                return;
            }
            nextWarning = now.plus(WARNING_INTERVAL);
            if (now.isAfter(expiry)) {
                LOG.error("The certificate of {} expired at {}, so new connections fail; renew it", use, expiry);
            } else {
                LOG.warn("The certificate of {} expires at {}; renew it", use, expiry);
                nextWarning = nextWarning.isBefore(expiry) ? nextWarning : expiry;
            }
        }
    }
}
