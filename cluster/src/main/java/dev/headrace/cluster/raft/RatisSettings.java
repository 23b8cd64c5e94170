package dev.headrace.cluster.raft;

import dev.headrace.cluster.Endpoint;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.ExitUtils;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** How Ratis is set up, and why, wherever that is not its default. */
final class RatisSettings {
    /** A start replays at most about this many entries. */
    static final int ENTRIES_PER_SNAPSHOT = 2048;

    private static final int MAX_ENTRY_BYTES = 1 << 20;

    private RatisSettings() {}

    /**
     * Ratis exits the JVM when it cannot bind. Turning that off installs a handler that would make any thread's uncaught
     * exception Ratis's business, so the previous handler is put back.
     */
    static synchronized void forbidExit() {
        Thread.UncaughtExceptionHandler handler = Thread.getDefaultUncaughtExceptionHandler();
        ExitUtils.disableSystemExit();
        ExitUtils.setTerminateOnUncaughtException(false);
        Thread.setDefaultUncaughtExceptionHandler(handler);
    }

    static RaftProperties of(RaftLayout layout, Endpoint bind, boolean alone) {
        var properties = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(properties, List.of(layout.root().toFile()));
        // Without a host, Ratis listens on every interface.
        GrpcConfigKeys.Server.setHost(properties, bind.host());
        GrpcConfigKeys.Server.setPort(properties, bind.port());
        GrpcConfigKeys.setMessageSizeMax(properties, SizeInBytes.valueOf(4L * MAX_ENTRY_BYTES));
        setFirstElection(properties, alone);
        setTiming(properties);
        setLog(properties);
        setSnapshots(properties);
        return properties;
    }

    /** A lone node has nobody to hear from. Others ask before they stand, so an early try unseats no leader. */
    static void setFirstElection(RaftProperties properties, boolean alone) {
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, millis(alone ? 1 : 200));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, millis(alone ? 2 : 500));
    }

    private static void setTiming(RaftProperties properties) {
        // Heartbeats come at half the minimum. Followers notice a death between one and two timeouts after it.
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(500));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(800));
        // How long a newcomer may be silent while it is being added. No other change is made meanwhile.
        RaftServerConfigKeys.setStagingTimeout(properties, millis(3000));
        // By default, a leader tries a follower that has been away for a while only every five seconds.
        RaftServerConfigKeys.Log.Appender.setRetryPolicy(properties, "1ms,4, 200ms," + Integer.MAX_VALUE / 2);
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(2000));
        // By default, a process that was suspended for a minute wakes up with Ratis closed for good.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(365, TimeUnit.DAYS));
    }

    private static void setLog(RaftProperties properties) {
        // An entry counts towards a commit only once it is synced.
        RaftServerConfigKeys.Log.setUnsafeFlushEnabled(properties, false);
        RaftServerConfigKeys.Log.setAsyncFlushEnabled(properties, false);
        // After a failed append this fails all later ones. Otherwise a repeated entry is acknowledged from memory.
        RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(properties, true);
        RaftServerConfigKeys.Log.setCorruptionPolicy(properties, RaftServerConfigKeys.Log.CorruptionPolicy.EXCEPTION);
        // Metadata is small, and the default buffers would take tens of megabytes.
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(MAX_ENTRY_BYTES));
        RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf(MAX_ENTRY_BYTES + 8L));
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(2L * MAX_ENTRY_BYTES));
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(64L << 10));
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
    }

    private static void setSnapshots(RaftProperties properties) {
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, ENTRIES_PER_SNAPSHOT);
        RaftServerConfigKeys.Snapshot.setRetentionFileNum(properties, 2);
        // The default is larger than a message may be.
        RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.valueOf(MAX_ENTRY_BYTES));
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
    }
}
