package dev.headrace.bench.rig;

import java.util.Map;
import java.util.function.Supplier;

/** What a topic's producers send, and how they differ from the client's defaults. It is the same for both brokers. */
public final class Workload {
    public static final Workload DEFAULT = new Workload(1, Map.of(), Payloads::new);
    public static final Workload LARGE_BATCHES = new Workload(1, Map.of("batch.size", 256 * 1024), Payloads::new);
    public static final Workload SMALL_COMPRESSED =
            new Workload(1, Map.of("compression.type", "lz4"), Payloads::smallAndCompressible);

    private final int producers;
    private final Map<String, Object> producerSettings;
    private final Supplier<Payloads> payloads;

    private Workload(int producers, Map<String, Object> producerSettings, Supplier<Payloads> payloads) {
        this.producers = producers;
        this.producerSettings = producerSettings;
        this.payloads = payloads;
    }

    /** With the default buffer of 32 MiB each, they would not fit the heap, and a run would be mostly its flush. */
    public static Workload ofProducers(int count) {
        return new Workload(count, Map.of("buffer.memory", 1024 * 1024), Payloads::new);
    }

    int producers() {
        return producers;
    }

    Map<String, Object> producerSettings() {
        return producerSettings;
    }

    Payloads newPayloads() {
        return payloads.get();
    }
}
