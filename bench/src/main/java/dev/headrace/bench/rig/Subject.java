package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Broker;
import java.io.File;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;

/** A running broker that scenarios share, so that it is warmed only once. */
public final class Subject implements AutoCloseable {
    private final Contender contender;
    private final Broker broker;
    private final Admin admin;
    private int topicCount;

    Subject(Contender contender) {
        this.contender = contender;
        broker = contender.prepare();
        broker.restart();
        admin = Admin.create(clientSettings());
    }

    public Contender contender() {
        return contender;
    }

    public Usage usage() {
        return new Usage(broker.pid());
    }

    /** A new topic that takes records at once. Closing it deletes it. */
    public Topic createTopic(Map<String, String> settings) {
        return new Topic(this, "bench-" + topicCount++, settings);
    }

    /** The address, and nothing else: every client runs with its defaults. */
    Map<String, Object> clientSettings() {
        return Map.of(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, broker.bootstrap());
    }

    Admin admin() {
        return admin;
    }

    long storedBytes() {
        return sizeOf(broker.dataDirectory().toFile());
    }

    // With java.io.File, a file that the broker deletes meanwhile counts as empty and raises no error.
    private static long sizeOf(File file) {
        File[] children = file.listFiles();
        if (children == null) {
            return file.length();
        }
        long sizeBytes = 0;
        for (File child : children) {
            sizeBytes += sizeOf(child);
        }
        return sizeBytes;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        broker.close();
    }
}
