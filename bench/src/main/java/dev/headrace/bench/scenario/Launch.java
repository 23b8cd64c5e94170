package dev.headrace.bench.scenario;

import dev.headrace.bench.report.Row;
import dev.headrace.bench.report.Target;
import dev.headrace.bench.rig.Contender;
import dev.headrace.bench.rig.Rig;
import dev.headrace.bench.rig.Waits;
import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;

/** From starting the process on an empty directory until it names a live broker in a Metadata reply. */
final class Launch implements Scenario {
    private static final Duration PROBE_INTERVAL = Duration.ofMillis(10);
    private static final int METADATA_VERSION = 12;

    @Override
    public String name() {
        return "launch";
    }

    @Override
    public List<Row> run(Rig rig) {
        // Brings each broker's jars into the page cache.
        rig.rehearse(contender -> secondsToReady(rig, contender));
        return List.of(rig.alternate(contender -> secondsToReady(rig, contender))
                .row("Launch to ready, s", Double::doubleValue)
                .withTarget(Target.atMost(0.4)));
    }

    private static double secondsToReady(Rig rig, Contender contender) {
        try (Broker broker = contender.prepare()) {
            rig.settle();
            long startNanos = System.nanoTime();
            broker.launch();
            Waits.until(broker + " to answer", PROBE_INTERVAL, () -> answers(broker));
            return (System.nanoTime() - startNanos) / 1e9;
        }
    }

    private static boolean answers(Broker broker) {
        if (!broker.isRunning()) {
            // Fails with the broker's log.
            broker.awaitReady();
        }
        try (var client = new WireClient(broker)) {
            return !client.call(new MetadataRequestData(), METADATA_VERSION, MetadataResponseData.class)
                    .brokers()
                    .isEmpty();
        } catch (UncheckedIOException | WireClient.ClosedException notServingYet) {
            return false;
        }
    }
}
