package dev.headrace.server;

import static dev.headrace.cluster.settings.Setting.ofInt;
import static dev.headrace.cluster.settings.Setting.ofLong;

import dev.headrace.cluster.settings.Catalogue;
import dev.headrace.cluster.settings.Setting;
import dev.headrace.cluster.settings.Settings;
import dev.headrace.server.http.ExpectedHosts;
import dev.headrace.server.listeners.TlsSettings;
import dev.headrace.server.login.Sessions;
import dev.headrace.server.network.NetworkLimits;
import dev.headrace.server.peer.PeerTlsSettings;
import dev.headrace.server.token.Provider;
import dev.headrace.storage.StoreOptions;
import java.util.ArrayList;
import java.util.List;

/** The settings that each node has for itself, given when it starts. */
public final class NodeSettings {
    private static final int MIB = 1 << 20;
    /** A partition takes from an eighth to a half of this to remember one. */
    private static final int HEAP_BYTES_PER_PRODUCER = 2 * 1024;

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

    public static final Setting<Long> QUEUED_MAX_RESPONSE_BYTES = declare(ofLong(
            "queued.max.response.bytes",
            48L * MIB,
            MIB,
            Long.MAX_VALUE,
            "The memory for replies that clients have yet to read. Beyond it, those that have held the most for the"
                    + " longest are disconnected."));

    public static final Setting<Integer> MAX_CONNECTIONS = declare(
            ofInt(
                    "max.connections",
                    20_000,
                    1,
                    Integer.MAX_VALUE,
                    "The most client connections, Kafka and HTTP, but never more than half of `ulimit -n`. A further one is closed."));

    public static final Setting<Integer> MAX_CONNECTIONS_PER_IP = declare(ofInt(
            "max.connections.per.ip",
            8_000,
            1,
            Integer.MAX_VALUE,
            "The most client connections from one address. A further one is closed."));

    public static final Setting<Long> CONNECTIONS_MAX_IDLE_MS = declare(ofLong(
            "connections.max.idle.ms",
            600_000,
            1_000,
            Integer.MAX_VALUE,
            "A Kafka connection that neither sends requests nor reads replies for this long is closed."));

    public static final Setting<Long> CONNECTIONS_MAX_REAUTH_MS = declare(ofLong(
            "connections.max.reauth.ms",
            0,
            0,
            Sessions.MAX_LIFETIME_MS,
            "A Kafka connection must log in again within this time; with 0, only before its token expires."));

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

    public static final Setting<Integer> METRICS_LAG_MAX_PAIRS = declare(
            ofInt(
                    "metrics.lag.max.pairs",
                    1_000,
                    0,
                    5_000,
                    "For how many pairs of group and topic the metrics show lag, those furthest behind first. With 0 it is not measured."));

    public static final Setting<Boolean> METRICS_LAG_ON_OPS_PORT = declare(Setting.ofBoolean(
            "metrics.lag.without.login",
            false,
            "Whether the ops port shows lag, which names groups and topics, also when the cluster requires logins."));

    public static final Setting<Long> JOURNAL_BYTES = declare(ofLong(
            "journal.bytes",
            StoreOptions.DEFAULTS.journalBytes(),
            MIB,
            64L * 1024 * MIB,
            "The size that the journal grows to, but at most a sixteenth of the disk. A larger one means fewer syncs"
                    + " of segments, and more to replay after a crash."));

    public static final Setting<Long> MAX_UNSYNCED_BYTES = declare(ofLong(
            "log.max.unsynced.bytes",
            StoreOptions.DEFAULTS.maxUnsyncedBytes(),
            MIB,
            Long.MAX_VALUE,
            "How much of the topics with durability=page-cache may be unsynced before their writes wait."));

    public static final Setting<Long> DISK_RESERVE_BYTES = declare(ofLong(
            "disk.reserve.bytes",
            StoreOptions.DEFAULTS.reserveBytes(),
            0,
            Long.MAX_VALUE,
            "The space kept free for metadata and internal topics; the default shrinks to an eighth of a small disk. Records are"
                    + " refused while they would eat into it."));

    public static final Setting<Long> CLEANUP_INTERVAL_MS = declare(ofLong(
            "log.retention.check.interval.ms",
            StoreOptions.DEFAULTS.cleanupIntervalMs(),
            1,
            Integer.MAX_VALUE,
            "How often retention and compaction look for work."));

    public static final Setting<Integer> COMPACTION_MEMORY_BYTES = declare(ofInt(
            "log.cleaner.dedupe.buffer.size",
            StoreOptions.DEFAULTS.compactionMemoryBytes(),
            64 * 1024,
            1024 * MIB,
            "The most memory for compaction's table of keys. With more keys than fit, it takes several passes."));

    public static final Setting<Integer> MAX_OPEN_FILES = declare(ofInt(
            "log.max.open.files",
            StoreOptions.DEFAULTS.maxOpenFiles(),
            1,
            1_000_000,
            "How many segment and index files stay open, beyond those being read or written."));

    static {
        DECLARED.addAll(TlsSettings.CATALOGUE.all());
        DECLARED.addAll(PeerTlsSettings.ALL);
        DECLARED.add(ExpectedHosts.SETTING);
        DECLARED.addAll(Provider.SETTINGS);
    }

    public static final Catalogue CATALOGUE = new Catalogue("node setting", DECLARED);

    private NodeSettings() {}

    static NetworkLimits networkLimits(Settings settings) {
        return new NetworkLimits(
                settings.get(SOCKET_REQUEST_MAX_BYTES),
                settings.get(QUEUED_MAX_REQUEST_BYTES),
                settings.get(QUEUED_MAX_RESPONSE_BYTES),
                settings.get(CONNECTIONS_MAX_IDLE_MS),
                settings.get(MAX_CONNECTIONS),
                settings.get(MAX_CONNECTIONS_PER_IP));
    }

    static StoreOptions storeOptions(Settings settings) {
        return new StoreOptions(
                settings.get(JOURNAL_BYTES),
                settings.get(MAX_UNSYNCED_BYTES),
                settings.get(CLEANUP_INTERVAL_MS),
                settings.get(DISK_RESERVE_BYTES),
                settings.get(MAX_OPEN_FILES),
                settings.get(COMPACTION_MEMORY_BYTES),
                Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_PRODUCER);
    }

    private static <T> Setting<T> declare(Setting<T> setting) {
        DECLARED.add(setting);
        return setting;
    }
}
