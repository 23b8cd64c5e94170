package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.harness.Cluster;
import dev.headrace.systemtests.harness.HeadraceBroker;
import dev.headrace.systemtests.harness.Health;
import dev.headrace.systemtests.load.History;
import dev.headrace.systemtests.load.Reader;
import dev.headrace.systemtests.load.Remains;
import dev.headrace.systemtests.load.Rest;
import dev.headrace.systemtests.load.Topics;
import dev.headrace.systemtests.load.Writers;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;

/** Keeps clients busy on a cluster under faults, and then checks all that they were told. */
final class ChaosRun implements AutoCloseable {
    private static final int PARTITIONS = 3;
    private static final int REPLICAS = 3;
    /** Two writers then give each partition about 100 KB a second. */
    private static final Duration WRITER_PAUSE = Duration.ofMillis(40);
    /** Keeps every outage well below the time for which producers retry. */
    private static final int MAX_EPISODES_WITHOUT_RECOVERY = 3;

    private final Cluster<HeadraceBroker> cluster;
    private final History history = new History(Topics.OF_EACH_KIND, PARTITIONS);
    private final long seed;
    private final Nemesis nemesis;
    private final Consumer<String> diary;

    ChaosRun(Cluster<HeadraceBroker> cluster, long seed, Consumer<String> diary) {
        this.cluster = cluster;
        this.seed = seed;
        this.diary = diary;
        nemesis = new Nemesis(cluster, seed, history, diary);
    }

    /** Throws at the first sign of an anomaly. */
    void run(Duration time) throws Exception {
        cluster.nodes().forEach(HeadraceBroker::useOwnRack);
        cluster.start();
        Health.awaitWhole(cluster);
        Topics.create(cluster.bootstrap(), history, REPLICAS);
        try (Admin admin = admin()) {
            admin.createTopics(Accounts.topics()).all().get();
        }
        nemesis.awaitRecovery();
        diary.accept("started");
        Ledger ledger = suffer(time);

        diary.accept("check");
        Rest.awaitEven(cluster, history);
        history.checkAgainstLeaders(cluster.bootstrap());
        check(ledger);
        Remains.stopAndCheck(cluster, history);
        history.anomalies().requireNone();

        int records = history.partitions().stream()
                .mapToInt(partition -> history.of(partition).acknowledgedCount())
                .sum();
        diary.accept("Faults: " + nemesis.summary());
        diary.accept("No anomaly in " + records + " records, " + ledger + ".");
    }

    private Ledger suffer(Duration time) throws Exception {
        String bootstrap = cluster.bootstrap();
        try (var first = new Writers(bootstrap, Writers.PERSISTENT, history, 1, WRITER_PAUSE);
                var second = new Writers(bootstrap, Writers.PERSISTENT, history, 2, WRITER_PAUSE);
                var administrator = new Administrator(bootstrap);
                var bank = new Bank(cluster, seed, history.anomalies(), diary)) {
            var steady = new Reader(bootstrap, history);
            long startNanos = System.nanoTime();
            do {
                // Its coming and going makes the group rebalance, and hand partitions on, in the midst of faults.
                var visitor = new Reader(bootstrap, history);
                inflictEpisodes();
                nemesis.awaitRecovery();
                checkGroupOffsets();
                first.awaitAcks(1);
                second.awaitAcks(1);
                steady.awaitCommits(1);
                visitor.close();
                administrator.awaitSuccess();
                bank.awaitProgress();
                Remains.checkLogLines(cluster.logLines(), history.anomalies());
                history.anomalies().requireNone();
                diary.accept("recovered, with " + cluster.nodes().size() + " nodes");
            } while (System.nanoTime() - startNanos < time.toNanos());
            steady.close();
            first.finish();
            second.finish();
            checkGroupOffsets();
            diary.accept("read " + bank.finish());
            return administrator.finish();
        }
    }

    private void inflictEpisodes() {
        for (int count = 0; count < MAX_EPISODES_WITHOUT_RECOVERY; count++) {
            if (nemesis.episode()) {
                return;
            }
        }
    }

    /** Only on a whole cluster: a coordinator that is cut off may rightly answer from what it last knew. */
    private void checkGroupOffsets() throws Exception {
        Map<TopicPartition, Long> floors = new HashMap<>();
        history.partitions().forEach(each -> floors.put(each, history.of(each).committedOffset()));
        try (Admin admin = admin()) {
            history.checkCommitted(floors, offsetsOf(admin, Reader.GROUP));
        }
    }

    private void check(Ledger ledger) throws Exception {
        Map<String, Long> stored = new HashMap<>();
        try (Admin admin = admin()) {
            for (String group : ledger.groups()) {
                OffsetAndMetadata offset = offsetsOf(admin, group).get(Administrator.BOOKMARKED);
                if (offset != null) {
                    stored.put(group, offset.offset());
                }
            }
        }
        ledger.checkOffsets(stored, history.anomalies());
        for (HeadraceBroker node : cluster.nodes()) {
            ledger.checkTopics(node.toString(), topicsOn(node), history.anomalies());
        }
    }

    private Admin admin() {
        return Admin.create(Map.<String, Object>of("bootstrap.servers", cluster.bootstrap()));
    }

    private static Map<TopicPartition, OffsetAndMetadata> offsetsOf(Admin admin, String group) throws Exception {
        return admin.listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get();
    }

    private static Set<String> topicsOn(HeadraceBroker node) {
        return Health.viewOf(node).topics().stream()
                .map(MetadataResponseTopic::name)
                .collect(Collectors.toSet());
    }

    @Override
    public void close() {
        nemesis.close();
    }
}
