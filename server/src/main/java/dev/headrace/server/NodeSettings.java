package dev.headrace.server;

import static dev.headrace.cluster.settings.Setting.ofInt;
import static dev.headrace.cluster.settings.Setting.ofLong;

import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.Setting;
import java.util.ArrayList;
import java.util.List;

/** The settings that each node has for itself, given when it starts. */
public final class NodeSettings {
    private static final int MIB = 1 << 20;
    private static final List<Setting<?>> DECLARED = new ArrayList<>();

    public static final Setting<Integer> NUM_NETWORK_THREADS = declare(ofInt(
            "num.network.threads", 0, 0, 256, "The event loops that serve connections; 0 for one per two cores."));

    public static final Setting<Integer> NUM_IO_THREADS =
            declare(ofInt("num.io.threads", 4, 1, 256, "The threads that read records that may not be in memory."));

    // Below a gigabyte, or the first byte of a frame could be mistaken for that of an HTTP request.
    public static final Setting<Integer> SOCKET_REQUEST_MAX_BYTES = declare(
            ofInt("socket.request.max.bytes", 100 * MIB, 1024, 1023 * MIB, "A larger request closes its connection."));

    public static final Setting<Long> QUEUED_MAX_REQUEST_BYTES = declare(ofLong(
            "queued.max.request.bytes",
            64L * MIB,
            MIB,
            Long.MAX_VALUE,
            "The memory for requests that are arriving or await a sync; when it is used up, reading pauses. Requests"
                    + " of up to 2 KiB have a further eighth of it, and those over 4 MiB a further half."));

    public static final Setting<Long> CONNECTIONS_MAX_IDLE_MS = declare(ofLong(
            "connections.max.idle.ms",
            600_000,
            1_000,
            Integer.MAX_VALUE,
            "A Kafka connection that neither sends requests nor reads replies for this long is closed."));

    public static final Setting<Integer> MAX_DECOMPRESSED_BATCH_BYTES = declare(ofInt(
            "max.decompressed.batch.bytes",
            32 * MIB,
            1024,
            Integer.MAX_VALUE,
            "A batch that decompresses to more is refused with MESSAGE_TOO_LARGE."));

    public static final Setting<Integer> FETCH_MAX_BYTES = declare(ofInt(
            "fetch.max.bytes",
            55 * MIB,
            1024,
            1024 * MIB,
            "The most bytes of records in one reply, unless its first batch alone is larger."));

    public static final Setting<Integer> MAX_FETCH_SESSIONS = declare(ofInt(
            "max.incremental.fetch.session.cache.slots",
            1_000,
            0,
            1_000_000,
            "The most fetch sessions. Further readers name all their partitions in every request."));

    public static final Catalogue CATALOGUE = new Catalogue("node setting", DECLARED);

    private NodeSettings() {}

    private static <T> Setting<T> declare(Setting<T> setting) {
        DECLARED.add(setting);
        return setting;
    }
}
